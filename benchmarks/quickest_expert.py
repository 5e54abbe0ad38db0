"""Finds the expert's quickest pace that is reliable under `rough` too, and then scores it."""

import argparse

import numpy as np
from scipy.optimize import differential_evolution

from baxter_drl.arrays import Array
from baxter_drl.config.loading import load_config
from baxter_drl.config.task import Pace, Task
from baxter_drl.config.training import FIRST_EVALUATION_SEED, FIRST_VALIDATION_SEED
from baxter_drl.envs.rollout import ExpertAgent
from baxter_drl.evaluation.episodes import create_evaluation_env, play_episodes
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.task.expert import Expert
from benchmarks.scoring import format_score, get_success_ticks, measure_success_ticks

_SEARCH_SEEDS = range(FIRST_VALIDATION_SEED, FIRST_VALIDATION_SEED + 32)
_CHECK_SEEDS = range(_SEARCH_SEEDS.stop, _SEARCH_SEEDS.stop + 150)
_MIN_SUCCESS_RATE = 0.98
_MAX_SEARCH_TICKS = 140
_BOUNDS = {
    **dict.fromkeys(("reach", "descent", "turn", "carry"), (2, 12)),
    "damping": (0.0, 0.6),
    "table": (0.6, 1.5),
    "closing_height": (0.004, 0.06),
    "closing_offset": (0.3, 1.0),
    "clear": (0.0, 0.02),
    "waiting": (0.02, 0.2),
    "stride": (0.01, 0.08),
}


def _create_pace(values: Array) -> Pace:
    return Pace(**dict(zip(_BOUNDS, np.round(values, 4).tolist(), strict=True)))


def _create_agent(task: Task, pace: Pace) -> ExpertAgent:
    return ExpertAgent(Expert(task.model_copy(update={"pace": pace})))


def search_pace(task: Task) -> Pace:
    """Return the quickest pace that differential evolution finds, and that is reliable."""
    short_task = task.model_copy(update={"max_steps": _MAX_SEARCH_TICKS})
    env = create_evaluation_env(
        short_task, "mujoco", Conditions(rough=True), len(_SEARCH_SEEDS), False
    )

    def compute_cost(values: Array) -> float:
        agent = _create_agent(task, _create_pace(values))
        ticks = get_success_ticks(play_episodes(env, agent, _SEARCH_SEEDS))
        failure_count = len(_SEARCH_SEEDS) - len(ticks)
        return (sum(ticks) + 3 * _MAX_SEARCH_TICKS * failure_count) / len(_SEARCH_SEEDS)

    start = np.array([getattr(task.pace, name) for name in _BOUNDS])
    rng, bounds = np.random.default_rng(0), np.array(list(_BOUNDS.values()))
    population = (start * rng.lognormal(0, 0.25, (14, len(start)))).clip(*bounds.T)
    result = differential_evolution(
        compute_cost, bounds, init=population, x0=start, maxiter=12, tol=0, polish=False, rng=rng
    )
    for pace in map(_create_pace, result.population[np.argsort(result.population_energies)]):
        ticks = measure_success_ticks(task, _create_agent(task, pace), _CHECK_SEEDS, rough=True)
        if len(ticks) >= _MIN_SUCCESS_RATE * len(_CHECK_SEEDS):
            return pace
    raise RuntimeError(f"no pace of the last population has {_MIN_SUCCESS_RATE:.0%} success")


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    task = load_config().task
    print(pace := search_pace(task), flush=True)
    for name, episode_count in {"mujoco": 200, "mujoco rough": 200, "gazebo": 100}.items():
        sim, _, rough = name.partition(" ")
        seeds = range(FIRST_EVALUATION_SEED, FIRST_EVALUATION_SEED + episode_count)
        ticks = measure_success_ticks(task, _create_agent(task, pace), seeds, sim, bool(rough))
        print(f"{name}: {format_score(ticks, episode_count)}", flush=True)


if __name__ == "__main__":
    main()
