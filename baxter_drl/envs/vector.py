"""The native Gymnasium vector environment of BaxterAssembly-v0."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from baxter_drl.arrays import Array
from baxter_drl.config.training import FIRST_EVALUATION_SEED
from baxter_drl.envs.batched import BatchedEnv
from baxter_drl.envs.interface import METADATA, EnvOptions, GymnasiumAdapter
from baxter_drl.errors import UserError
from baxter_drl.processes import count_cores
from baxter_drl.task.spaces import ACTION_SIZE, Observation
from baxter_drl.task.terminations import ASSEMBLED, ENDINGS

# Each Gazebo environment is a process of about 500 MB.
MAX_ENV_COUNTS = {"mujoco": 4096, "gazebo": 64}


class AssemblyVectorEnv(VectorEnv[Observation | Array, ArrayLike, Array]):
    """`num_envs` environments in one batch. They give what as many single environments would."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        """`options` are the fields of `EnvOptions`."""
        env_options = EnvOptions(**options)
        max_count = MAX_ENV_COUNTS.get(env_options.sim.lower(), max(MAX_ENV_COUNTS.values()))
        if not 1 <= num_envs <= max_count:
            raise UserError(f"num_envs is {num_envs}: choose from 1 to {max_count}")
        self.num_envs = num_envs
        self._autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self._autoreset_mode}
        self._adapter = GymnasiumAdapter(env_options, num_envs, count_cores())
        self.render_mode = env_options.render_mode
        self.single_observation_space = self._adapter.create_observation_space()
        self.single_action_space = self._adapter.create_action_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._seed_generators = [np.random.default_rng() for _ in range(num_envs)]

    @property
    def batch(self) -> BatchedEnv:
        """The underlying batch."""
        return self._adapter.env

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation | Array, dict[str, Any]]:
        """An integer `seed` gives environment i the seed `seed` + i.

        `options` may hold Gymnasium's `reset_mask`, and a start as for the single environment.
        """
        overrides = dict(options or {})
        mask = np.asarray(overrides.pop("reset_mask", np.ones(self.num_envs)), bool)
        seeds: Sequence[int | None] = [None] * self.num_envs
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seeds = range(seed, seed + self.num_envs)
        elif seed is not None:
            seeds = seed
        if len(seeds) != self.num_envs or mask.shape != (self.num_envs,):
            raise UserError(f"seed and reset_mask need {self.num_envs} values, one an environment")
        self._reset_episodes(mask, seeds, overrides)
        return self._adapter.get_observations(), _add_masks(self._get_reset_info(), mask)

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observation | Array, Array, Array, Array, dict[str, Any]]:
        batch, adapter = self.batch, self._adapter
        values = adapter.convert_actions(actions, (self.num_envs, ACTION_SIZE))
        needs_reset = batch.has_ended & (self._autoreset_mode is AutoresetMode.NEXT_STEP)
        batch.is_active[:] = ~needs_reset
        rewards = batch.step(values)
        self._reset_episodes(needs_reset)
        terminated, truncated = adapter.get_end_flags()
        step_info = {
            "is_success": batch.tracker.endings == ASSEMBLED,
            "ending": np.array(ENDINGS, object)[batch.tracker.endings],
            "reward_terms": dict(zip(batch.tracker.term_names, rewards.T, strict=True)),
        }
        all_rows = np.ones(self.num_envs, bool)
        info = _add_masks(step_info, ~needs_reset) | _add_masks(self._get_reset_info(), all_rows)
        has_ended = batch.has_ended
        if self._autoreset_mode is AutoresetMode.SAME_STEP and has_ended.any():
            final_observations = np.full(self.num_envs, None)
            for index in np.flatnonzero(has_ended).tolist():
                final_observations[index] = adapter.get_observations(index)
            final = {
                "final_obs": final_observations,
                "final_info": step_info | self._get_reset_info(),
            }
            self._reset_episodes(has_ended)
            info = _add_masks(step_info, ~has_ended) | _add_masks(final, has_ended)
            info |= _add_masks(self._get_reset_info(), all_rows)
        return adapter.get_observations(), rewards.sum(1), terminated, truncated, info

    def render(self) -> Any:
        if not self.render_mode:
            return None
        return tuple(map(self.batch.workcell.simulator.render_overview, range(self.num_envs)))

    def close_extras(self, **kwargs: Any) -> None:
        self.batch.close()

    def _get_reset_info(self) -> dict[str, Any]:
        return {"state": self._adapter.get_true_state()}

    def _reset_episodes(
        self,
        mask: Array,
        seeds: Sequence[int | None] | None = None,
        overrides: dict[str, Any] | None = None,
    ) -> None:
        indices = np.flatnonzero(mask).tolist()
        episode_seeds = []
        for index in indices:
            seed = None if seeds is None else seeds[index]
            if seed is None:
                seed = self._seed_generators[index].integers(FIRST_EVALUATION_SEED).item()
            else:
                self._seed_generators[index], _ = seeding.np_random(int(seed))
            episode_seeds.append(int(seed))
        if indices:
            self.batch.reset(indices, episode_seeds, overrides or {})


def _add_masks(info: dict[str, Any], mask: Array) -> dict[str, Any]:
    """Return `info` with Gymnasium's `_key` beside each key, which marks the valid rows."""
    result = {}
    for key, value in info.items():
        result[key] = _add_masks(value, mask) if isinstance(value, dict) else value
        result[f"_{key}"] = mask.copy()
    return result
