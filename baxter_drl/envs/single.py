"""The Gymnasium environment, BaxterAssembly-v0: a batch of one."""

from typing import Any

import gymnasium
from numpy.typing import ArrayLike

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.config.training import FIRST_EVALUATION_SEED
from baxter_drl.envs.batched import BatchedEnv
from baxter_drl.envs.interface import METADATA, EnvOptions, GymnasiumAdapter
from baxter_drl.task.spaces import ACTION_SIZE, Observation
from baxter_drl.task.terminations import Ending


class AssemblyEnv(gymnasium.Env[Observation | Array, ArrayLike]):
    """Two-arm assembly at 10 Hz."""

    metadata = METADATA

    def __init__(self, **options: Any) -> None:
        """`options` are the fields of `EnvOptions`."""
        env_options = EnvOptions(**options)
        self._adapter = GymnasiumAdapter(env_options, batch_size=1)
        self.render_mode = env_options.render_mode
        self.observation_space = self._adapter.create_observation_space()
        self.action_space = self._adapter.create_action_space()

    @property
    def batch(self) -> BatchedEnv:
        """The underlying batch of one."""
        return self._adapter.env

    @property
    def task(self) -> Task:
        """The task, with `config` and `level` applied."""
        return self.batch.task

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation | Array, dict[str, Any]]:
        """A seed gives the same episode here as in an evaluation, and in either simulator.

        `options` may give the start: (2, 7) `angles`, and the (2, 4, 4) poses of the `parts`.
        """
        super().reset(seed=seed)
        if seed is None:
            seed = int(self.np_random.integers(FIRST_EVALUATION_SEED))
        self.batch.reset([0], [seed], options or {})
        return self._adapter.get_observations(0), {"state": self._adapter.get_true_state(0)}

    def step(
        self, action: ArrayLike
    ) -> tuple[Observation | Array, float, bool, bool, dict[str, Any]]:
        adapter, tracker = self._adapter, self.batch.tracker
        rewards = self.batch.step(adapter.convert_actions(action, (ACTION_SIZE,)))[0].tolist()
        info = {
            "is_success": tracker.get_ending() is Ending.ASSEMBLED,
            "ending": tracker.get_ending(),
            "reward_terms": dict(zip(tracker.term_names, rewards, strict=True)),
            "state": adapter.get_true_state(0),
        }
        terminated, truncated = adapter.get_end_flags()
        return adapter.get_observations(0), sum(rewards), terminated.item(), truncated.item(), info

    def render(self) -> Any:
        return self.batch.workcell.simulator.render_overview(0) if self.render_mode else None

    def close(self) -> None:
        self.batch.close()
