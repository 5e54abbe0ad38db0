"""Records the images that the condition `blind` shows in place of an episode's own."""

import contextlib

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.envs.batched import BatchedEnv
from baxter_drl.envs.rollout import ExpertAgent, run_rollout
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.task.expert import Expert

_SEEDS = range(2**62, 2**62 + 8)
_MAX_STEPS = 79


class _RecordingExpert(ExpertAgent):
    def __init__(self, task: Task) -> None:
        super().__init__(Expert(task))
        self.episodes: list[list[Array]] = []

    def start_episodes(self, env: BatchedEnv, indices: Array, seeds: list[int]) -> None:
        super().start_episodes(env, indices, seeds)
        self.episodes.append([env.workcell.simulator.render_images(0)])


def record_substitute_episodes(task: Task, sim: str, conditions: Conditions) -> list[Array] | None:
    """Return (ticks, 2, H, W, 3) images of the expert's episodes, if `conditions` are blind."""
    if not conditions.blind:
        return None
    short_task = task.model_copy(update={"max_steps": _MAX_STEPS, "own_rewards": ()})
    env = BatchedEnv(short_task, sim, conditions=Conditions(rough=conditions.rough))
    agent = _RecordingExpert(task)
    with contextlib.closing(env):
        for _ in run_rollout(env, agent, iter(_SEEDS)):
            agent.episodes[-1].append(env.workcell.simulator.render_images(0))
    return [np.array(frames) for frames in agent.episodes]
