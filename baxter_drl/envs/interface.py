"""What the single and the vector Gymnasium environment share: options, spaces and conversions."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from baxter_drl.arrays import Array
from baxter_drl.config.loading import load_config
from baxter_drl.config.task import Task
from baxter_drl.envs.batched import BatchedEnv, EpisodeLog
from baxter_drl.envs.blind import record_substitute_episodes
from baxter_drl.envs.state_observation import compute_state_observations, create_state_space
from baxter_drl.errors import UserError
from baxter_drl.robot.constants import CLOSED, JOINT_COUNT
from baxter_drl.sim.protocol import Views
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.task.spaces import ACTION_HIGH, ACTION_LOW, ACTION_SIZE, HISTORY, Observation
from baxter_drl.task.terminations import TIMED_OUT

METADATA = {"render_modes": ["rgb_array"], "render_fps": 10}
_OBSERVATION_MODES = ("cameras", "state")


@dataclass(frozen=True)
class EnvOptions:
    """The keyword arguments of `gymnasium.make` and `make_vec`. docs/task.md explains them."""

    sim: str = "mujoco"
    level: str | None = None
    rough: bool = False
    randomize: bool = False
    config: Path | str | Mapping[str, Any] | Task | None = None
    nudge: bool = False
    unfamiliar: bool = False
    colours: bool = False
    blind: bool = False
    observation_mode: str = "cameras"
    normalize_actions: bool = False
    render_mode: str | None = None

    def load_task(self) -> Task:
        """Return the task of `config` and `level`."""
        if isinstance(self.config, Task):
            return load_config(base=self.config, level=self.level).task
        return load_config(self.config, level=self.level).task


class GymnasiumAdapter:
    """A `BatchedEnv` with the spaces that `EnvOptions` choose.

    A copy, by `deepcopy` or `pickle`, opens a simulator of its own and replays each episode.
    """

    def __init__(self, options: EnvOptions, batch_size: int, thread_count: int = 1) -> None:
        mode = options.observation_mode.lower()
        if mode not in _OBSERVATION_MODES:
            raise UserError(f"observation_mode is '{mode}': use {' or '.join(_OBSERVATION_MODES)}")
        self._has_cameras = mode == "cameras"
        if options.blind and not self._has_cameras:
            raise UserError("blind replaces the images: use observation_mode='cameras'")
        task, sim = options.load_task(), options.sim.lower()
        self._arguments = dataclasses.replace(options, config=task), batch_size, thread_count
        self._normalizes_actions = options.normalize_actions
        conditions = Conditions(
            options.rough,
            options.randomize,
            options.nudge,
            options.unfamiliar,
            options.blind,
            options.colours,
        )
        views = Views(self._has_cameras, overview=options.render_mode is not None)
        substitutes = record_substitute_episodes(task, sim, conditions)
        self.env = BatchedEnv(task, sim, batch_size, conditions, views, thread_count, substitutes)

    def __reduce__(self) -> tuple[Any, ...]:
        return GymnasiumAdapter, self._arguments, {"logs": self.env.logs}

    def __setstate__(self, state: dict[str, dict[int, EpisodeLog]]) -> None:
        self.env.replay_logs(state["logs"])

    def create_observation_space(self) -> spaces.Space[Any]:
        """Return the observation space of one environment."""
        if not self._has_cameras:
            return create_state_space()
        image = spaces.Box(0, 255, self.env.workcell.images.shape[2:], np.uint8)
        low = np.array([[-np.pi] * JOINT_COUNT + [0] * 2] * HISTORY, np.float32)
        high = np.array([[np.pi] * JOINT_COUNT + [CLOSED] * 2] * HISTORY, np.float32)
        return spaces.Dict(left_image=image, right_image=image, joints=spaces.Box(low, high))

    def create_action_space(self) -> spaces.Box:
        """Return the action space of one environment."""
        if self._normalizes_actions:
            return spaces.Box(-1, 1, (ACTION_SIZE,), np.float32)
        return spaces.Box(ACTION_LOW, ACTION_HIGH)

    def convert_actions(self, actions: ArrayLike, expected_shape: tuple[int, ...]) -> Array:
        """Return the user's `actions` as (N, 16) velocities in rad/s and gripper positions."""
        values = np.asarray(actions, float)
        if values.shape != expected_shape or not np.isfinite(values).all():
            problem = (
                "is not finite" if values.shape == expected_shape else f"has shape {values.shape}"
            )
            raise UserError(
                f"the action {problem}: give shape {expected_shape},"
                f" with {ACTION_SIZE} finite numbers for each environment"
            )
        if len(self.env.logs) < self.env.batch_size:
            raise UserError("step was called before reset: call reset first")
        if self._normalizes_actions:
            values = (ACTION_HIGH + ACTION_LOW) / 2 + values * (ACTION_HIGH - ACTION_LOW) / 2
        return values.reshape(-1, ACTION_SIZE)

    def get_observations(self, indices: int | slice = slice(None)) -> Observation | Array:
        """Return the observations at `indices`. An integer removes the batch axis."""
        if self._has_cameras:
            return self.env.get_observations(indices)
        return compute_state_observations(self.env)[indices]

    def get_true_state(self, indices: int | slice = slice(None)) -> dict[str, Array]:
        """Return a copy of `info["state"]` at `indices`."""
        workcell = self.env.workcell
        return {
            "joint_angles": workcell.state.angles[indices].copy(),
            "gripper_widths": workcell.state.gaps[indices].copy(),
            "part_poses": workcell.state.parts[indices].copy(),
            "hand_forces": workcell.peak_forces[indices].copy(),
        }

    def get_end_flags(self) -> tuple[Array, Array]:
        """Return the (N,) flags `terminated` and `truncated`."""
        truncated = self.env.tracker.endings == TIMED_OUT
        return self.env.has_ended & ~truncated, truncated
