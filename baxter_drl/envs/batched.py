"""N assembly environments that step together. Every other environment is built on this one."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.robot.constants import CLOSED, JOINT_COUNT, READING_COUNT, get_joint_angles
from baxter_drl.robot.limiter import ArmMotion, Limiter
from baxter_drl.sim.protocol import Views
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.sim.workcell import NO_OVERRIDES, Overrides, SimulatedWorkcell
from baxter_drl.task.feasibility import check_feasibility
from baxter_drl.task.situation import Situation
from baxter_drl.task.spaces import ACTION_SIZE, HISTORY, Observation, create_observation
from baxter_drl.task.terminations import RUNNING
from baxter_drl.task.tracker import EpisodeTracker


@dataclass
class EpisodeLog:
    """All that determines one environment's state. Replaying it restores that state."""

    seed: int
    overrides: Overrides = field(default_factory=dict)
    actions: list[Array] = field(default_factory=list)


class BatchedEnv:
    """The limiter, the simulated workcell and the rewards, at 10 Hz.

    Nothing resets by itself. An environment is active from its reset until a caller clears its flag
    in `is_active`, and only active ones advance.
    """

    situation: Situation  # replaced by each reset and step

    def __init__(
        self,
        task: Task,
        sim: str = "mujoco",
        batch_size: int = 1,
        conditions: Conditions = Conditions(),
        views: Views = Views(),
        thread_count: int = 1,
        substitute_episodes: list[Array] | None = None,
    ) -> None:
        """The arguments are those of `SimulatedWorkcell`."""
        check_feasibility(task)
        self.task = task
        self.batch_size = batch_size
        self.tracker = EpisodeTracker(task, batch_size)
        self.workcell = SimulatedWorkcell(
            task, sim, batch_size, conditions, views, thread_count, substitute_episodes
        )
        self.is_active = np.zeros(batch_size, bool)
        self.ticks = np.zeros(batch_size, int)
        self.joint_history = np.zeros((batch_size, HISTORY, READING_COUNT), np.float32)
        self.logs: dict[int, EpisodeLog] = {}  # by the environment's index
        self._limiter = Limiter(task)
        self.motion = ArmMotion.create_standing(batch_size)  # the limiter's last output

    @property
    def joint_angles(self) -> Array:
        """The (N, 2, 7) angles that the robot reports, in rad."""
        return get_joint_angles(self.joint_history[:, -1]).astype(float)

    @property
    def has_ended(self) -> Array:
        """(N,) flags of the episodes that have an ending."""
        return self.tracker.endings != RUNNING

    def reset(
        self, indices: ArrayLike, seeds: Sequence[int], overrides: Overrides = NO_OVERRIDES
    ) -> None:
        """Start the episodes of `seeds` at `indices`. `overrides` replace what they sample."""
        rows = np.asarray(indices)
        self.workcell.reset(rows, seeds, overrides)
        for index, seed in zip(rows.tolist(), seeds, strict=True):
            values = {
                name: getattr(self.workcell.parameters, name)[index].copy() for name in overrides
            }
            self.logs[index] = EpisodeLog(seed, values)
        self.is_active[rows] = True
        self.ticks[rows] = 0
        self.motion.set_rows(rows, ArmMotion.create_standing(len(rows)))
        self.joint_history = self.joint_history.copy()
        self.joint_history[rows] = self.workcell.get_readings()[rows, None]
        self.situation = self.workcell.compute_situation()
        self.tracker.reset(self.situation, rows)

    def step(self, actions: Array) -> Array:
        """Run finite (N, 16) `actions` for one tick, and return the (N, T) rewards by term."""
        is_active, actions = self.is_active, np.array(actions, float)
        for index in np.flatnonzero(is_active).tolist():
            self.logs[index].actions.append(actions[index].copy())
        targets = get_joint_angles(actions)
        table_offsets = self.workcell.parameters.table_offset
        motion = self._limiter.limit_velocities(
            targets, self.motion, self.joint_angles, table_offsets=table_offsets
        )
        self.motion.set_rows(is_active, motion[is_active])
        grippers = actions[:, JOINT_COUNT:].clip(0, CLOSED)
        self.workcell.step(motion.velocities.reshape(-1, JOINT_COUNT), grippers, is_active)

        self.ticks += is_active
        frames = [self.joint_history[:, 1:], self.workcell.get_readings()[:, None]]
        history = np.concatenate(frames, 1, dtype=np.float32)
        self.joint_history = np.where(is_active[:, None, None], history, self.joint_history)
        self.situation = self.workcell.compute_situation()
        return self.tracker.update_episodes(self.situation, self.ticks, is_active)

    def get_observations(self, indices: int | slice = slice(None)) -> Observation:
        """Return a copy of the observations at `indices`. An integer removes the batch axis."""
        images = [self.workcell.images[indices, arm].copy() for arm in range(2)]
        return create_observation(images, self.joint_history[indices].copy())

    def replay_logs(self, logs: dict[int, EpisodeLog]) -> None:
        """Restore the state that `logs` describe. Only their environments are active afterwards."""
        for index, log in logs.items():
            self.reset([index], [log.seed], log.overrides)
        for tick in range(max((len(log.actions) for log in logs.values()), default=0)):
            actions = np.zeros((self.batch_size, ACTION_SIZE))
            self.is_active[:] = False
            for index, log in logs.items():
                if tick < len(log.actions):
                    actions[index] = log.actions[tick]
                    self.is_active[index] = True
            self.step(actions)
        self.is_active[:] = np.isin(np.arange(self.batch_size), list(logs))

    def close(self) -> None:
        """Close the simulator."""
        self.workcell.close()
