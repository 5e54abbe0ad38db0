"""Plays whole episodes with any policy that needs no ROS, on every core."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from baxter_drl.config.task import Task
from baxter_drl.envs.batched import BatchedEnv
from baxter_drl.envs.blind import record_substitute_episodes
from baxter_drl.envs.rollout import Agent, run_rollout
from baxter_drl.evaluation.agents import create_agent
from baxter_drl.evaluation.recording import Recording, RecordingAgent
from baxter_drl.evaluation.results import Outcome
from baxter_drl.policy.choice import EXPERT, PolicyChoice
from baxter_drl.policy.outside import PYTHON_PREFIX
from baxter_drl.processes import ONE_THREAD, count_cores, reuse_memory
from baxter_drl.remote import Remote
from baxter_drl.sim.protocol import Views
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.task.terminations import Ending

_MIN_EPISODES_PER_PROCESS = 10  # fewer do not repay a process's start
_BATCH_SIZES = {"mujoco": 16, "gazebo": 1}
_QUEUED_CALL_COUNT = 64  # for each process, so that a long episode does not stall the others


def create_evaluation_env(
    task: Task, sim: str, conditions: Conditions, batch_size: int, has_cameras: bool
) -> BatchedEnv:
    """Return `batch_size` environments under `conditions`."""
    substitutes = record_substitute_episodes(task, sim, conditions)
    views = Views(cameras=has_cameras)
    return BatchedEnv(task, sim, batch_size, conditions, views, substitute_episodes=substitutes)


def play_episodes(env: BatchedEnv, agent: Agent, seeds: Sequence[int]) -> Iterator[Outcome]:
    """Yield the outcomes of distinct `seeds`, in their order. It abandons any active episode."""
    env.is_active[:] = False
    outcomes: dict[int, Outcome] = {}
    rollout = run_rollout(env, agent, iter(seeds))
    for seed in seeds:
        while seed not in outcomes:
            for index in np.flatnonzero(next(rollout).is_finished).tolist():
                outcomes[env.logs[index].seed] = _get_outcome(env, index)
        yield outcomes.pop(seed)


def _get_outcome(env: BatchedEnv, index: int) -> Outcome:
    return Outcome(
        seed=env.logs[index].seed,
        parts=env.workcell.parameters.parts[index].copy(),
        ending=env.tracker.get_ending(index) or Ending.TIMED_OUT,
        ticks=int(env.ticks[index]),
        rewards=env.tracker.get_totals(index),
    )


class EvaluationWorker:
    """Plays its share of an evaluation, in a process of its own."""

    def __init__(
        self,
        task: Task,
        policy: str,
        sim: str,
        conditions: Conditions,
        recording: Recording | None,
        seeds: range,
    ) -> None:
        reuse_memory()
        choice = PolicyChoice(policy)
        # Each environment would need a copy of a Python object, which may be a large model.
        is_python = choice.name.startswith(PYTHON_PREFIX)
        batch_size = 1 if is_python else min(_BATCH_SIZES[sim], len(seeds))
        has_cameras = choice.name != EXPERT or bool(recording)
        env = create_evaluation_env(task, sim, conditions, batch_size, has_cameras)
        agent = create_agent(task, choice)
        if recording:
            agent = RecordingAgent(agent, recording)
        self._outcomes = play_episodes(env, agent, seeds)

    def play_next_episode(self) -> Outcome:
        """Return the outcome of the next seed."""
        return next(self._outcomes)


def evaluate_policy(
    task: Task,
    policy: str,
    sim: str,
    conditions: Conditions,
    seeds: range,
    recording: Recording | None = None,
) -> Iterator[Outcome]:
    """Yield the outcomes of `seeds` in their order. `policy` is a `PolicyChoice.name`."""
    count = max(1, min(count_cores(), len(seeds) // _MIN_EPISODES_PER_PROCESS))
    factory = f"{__name__}:{EvaluationWorker.__name__}"
    with contextlib.ExitStack() as stack:
        workers = []
        for index in range(count):
            arguments = task, policy, sim, conditions, recording, seeds[index::count]
            remote = Remote(factory, *arguments, environment=ONE_THREAD)
            workers.append(stack.enter_context(contextlib.closing(remote)))
        assignments = list(itertools.islice(itertools.cycle(workers), len(seeds)))
        queue_length = _QUEUED_CALL_COUNT * count
        for worker in assignments[:queue_length]:
            worker.send_call("play_next_episode")
        for index, worker in enumerate(assignments):
            yield worker.receive_result()
            if index + queue_length < len(seeds):
                worker.send_call("play_next_episode")
