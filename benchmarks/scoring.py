"""Plays and summarises a series of episodes."""

import contextlib
import statistics
from collections.abc import Iterable, Sequence

from baxter_drl.config.task import Task
from baxter_drl.envs.rollout import Agent
from baxter_drl.evaluation.episodes import create_evaluation_env, play_episodes
from baxter_drl.evaluation.results import Outcome, compute_wilson_interval
from baxter_drl.robot.constants import TICK
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.task.terminations import Ending


def get_success_ticks(outcomes: Iterable[Outcome]) -> list[int]:
    """Return the tick counts of the assembled episodes."""
    return [outcome.ticks for outcome in outcomes if outcome.ending is Ending.ASSEMBLED]


def measure_success_ticks(
    task: Task, agent: Agent, seeds: Sequence[int], sim: str = "mujoco", rough: bool = False
) -> list[int]:
    """Return the tick counts of the assembled episodes, for an `agent` that needs no camera."""
    batch_size = min(len(seeds), 32) if sim == "mujoco" else 1
    env = create_evaluation_env(task, sim, Conditions(rough=rough), batch_size, has_cameras=False)
    with contextlib.closing(env):
        return get_success_ticks(play_episodes(env, agent, seeds))


def format_score(success_ticks: list[int], episode_count: int) -> str:
    """Return the success count, its 95% interval and the median time."""
    low, high = compute_wilson_interval(len(success_ticks), episode_count)
    median = f", median {statistics.median(success_ticks) * TICK:.2f} s" if success_ticks else ""
    return f"{len(success_ticks)} of {episode_count} ({low:.1%} to {high:.1%}){median}"
