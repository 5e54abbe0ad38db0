"""The one rollout loop, for training, validation, evaluation and the benchmarks."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.envs.batched import BatchedEnv
from baxter_drl.task.expert import Expert


class Agent:
    """Drives a `BatchedEnv` of N environments. A subclass supplies at least the actions."""

    def start_episodes(self, env: BatchedEnv, indices: Array, seeds: list[int]) -> None:
        """Reset the environments at `indices`."""
        env.reset(indices, seeds)

    def compute_actions(self, env: BatchedEnv) -> Array:
        """Return (N, 16) actions. Those of inactive environments are ignored."""
        raise NotImplementedError

    def find_finished(self, env: BatchedEnv) -> Array:
        """Return (N,) flags of the episodes that take no further step. It is called once a step."""
        return env.has_ended


class ExpertAgent(Agent):
    """The scripted expert."""

    def __init__(self, expert: Expert) -> None:
        self._expert = expert

    def compute_actions(self, env: BatchedEnv) -> Array:
        return self._expert.compute_actions(env.situation, env.joint_history)


@dataclass(frozen=True)
class Step:
    """One step of N environments."""

    actions: Array  # (N, 16)
    rewards: Array  # (N, T) by term
    is_finished: Array  # (N,) whether it was an episode's last step


def run_rollout(env: BatchedEnv, agent: Agent, seeds: Iterator[int]) -> Iterator[Step]:
    """Yield each step, until `seeds` are used up and every episode has finished.

    An inactive environment starts the next seed's episode. At each yield, `env` holds the state
    after the step, also for finished episodes. Active episodes continue in a later call.
    """
    while True:
        idle_indices = np.flatnonzero(~env.is_active)
        new_seeds = list(itertools.islice(seeds, len(idle_indices)))
        if new_seeds:
            agent.start_episodes(env, idle_indices[: len(new_seeds)], new_seeds)
        if not env.is_active.any():
            return
        actions = agent.compute_actions(env)
        rewards = env.step(actions)
        is_finished = env.is_active & agent.find_finished(env)
        env.is_active &= ~is_finished
        yield Step(actions, rewards, is_finished)
