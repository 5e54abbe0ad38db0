"""One rollout worker: a batch of environments for each of its tasks, and the networks."""

from collections import Counter

import numpy as np
import torch

from baxter_drl.arrays import select_by_prefix
from baxter_drl.config.loading import Config
from baxter_drl.config.task import Task
from baxter_drl.config.training import Network
from baxter_drl.envs.batched import BatchedEnv
from baxter_drl.evaluation.episodes import play_episodes
from baxter_drl.evaluation.results import Outcome
from baxter_drl.policy.models.factory import create_actor
from baxter_drl.processes import reuse_memory
from baxter_drl.sim.protocol import Views
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.train.networks import Networks, Weights, create_networks
from baxter_drl.train.rollouts.agents import ActorAgent
from baxter_drl.train.rollouts.behavior import ExplorationConfig
from baxter_drl.train.rollouts.collector import Collector, RolloutState, Steps


def merge_rollouts(rollouts: list[tuple[Steps, RolloutState]]) -> tuple[Steps, RolloutState]:
    """Concatenate the steps, and prefix each state's names with its index and a slash."""
    all_steps = [steps for steps, _ in rollouts]
    states = {
        f"{index}/{name}": values
        for index, (_, state) in enumerate(rollouts)
        for name, values in state.items()
    }
    return {
        name: np.concatenate([steps[name] for steps in all_steps]) for name in all_steps[0]
    }, states


class RolloutWorker:
    """Every call depends on its arguments alone. Environments open when they are first used."""

    def __init__(
        self, config: Config, camera_tasks: list[Task], state_env_count: int, validation_task: Task
    ) -> None:
        """`camera_tasks` has one task for each environment with cameras."""
        reuse_memory()
        torch.set_num_threads(1)
        self._settings = config.training
        self._networks = create_networks(config)
        self._validation_task = validation_task
        # By whether they have cameras, and then by task.
        self._batch_sizes = {True: Counter(camera_tasks), False: {config.task: state_env_count}}
        self._envs: dict[tuple[Task, bool], BatchedEnv] = {}

    def collect_steps(
        self,
        weights: Weights,
        config: ExplorationConfig,
        tick_count: int,
        seed: list[int],
        state: RolloutState,
    ) -> tuple[Steps, RolloutState]:
        """Continue the episodes in `state` for `tick_count` ticks, as `Collector` does."""
        self._networks.load_weights(weights)
        rng, rollouts = np.random.default_rng(seed), []
        for index, task in enumerate(self._batch_sizes[config.uses_cameras]):
            env = self._open_env(task, config.uses_cameras)
            collector = Collector(env, self._networks, self._settings.episode_steps)
            env_state = select_by_prefix(state, f"{index}/")
            rollouts.append(collector.collect_steps(config, tick_count, rng, env_state))
        return merge_rollouts(rollouts)

    def validate_weights(self, sizes: Network, weights: Weights, seeds: list[int]) -> list[Outcome]:
        """Return the outcomes of the validation task's episodes for `seeds`."""
        networks = Networks(create_actor(self._networks.actor.task, sizes))
        networks.load_weights(weights)
        agent = ActorAgent(networks.actor, self._settings.episode_steps)
        return list(play_episodes(self._open_env(self._validation_task, True), agent, seeds))

    def _open_env(self, task: Task, has_cameras: bool) -> BatchedEnv:
        if (task, has_cameras) not in self._envs:
            batch_sizes = self._batch_sizes[has_cameras]
            conditions = Conditions(
                randomize=self._settings.randomize,
                colours=self._settings.any_colours,
                coarse_physics=not has_cameras,
            )
            self._envs[task, has_cameras] = BatchedEnv(
                task,
                self._settings.sim,
                batch_sizes.get(task, max(batch_sizes.values())),
                conditions,
                Views(cameras=has_cameras),
            )
        return self._envs[task, has_cameras]
