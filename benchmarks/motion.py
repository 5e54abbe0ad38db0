"""How policies move: their speed, smoothness and force, and where they join the parts."""

import argparse
import contextlib
from collections import defaultdict

import numpy as np

from baxter_drl.config.training import FIRST_EVALUATION_SEED
from baxter_drl.envs.batched import BatchedEnv
from baxter_drl.envs.rollout import Agent, run_rollout
from baxter_drl.evaluation.agents import create_agent
from baxter_drl.evaluation.episodes import create_evaluation_env
from baxter_drl.geometry.transforms import compute_norm
from baxter_drl.policy.choice import EXPERT, PolicyChoice
from baxter_drl.robot.constants import TICK
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.task.terminations import ASSEMBLED
from benchmarks.scoring import format_score

_BATCH_SIZE = 16
_COLUMNS = (
    "Assembled",
    "Joint acceleration (rad/s², rms)",
    "Peak force (N)",
    "Top speed in the bore (mm/s)",
    "Joining point x (mm)",
    "y (mm)",
)


def measure_motion(agent: Agent, env: BatchedEnv, seeds: range) -> str:
    """Return the cells of one row. The means are over the assembled episodes."""
    traces: dict[int, list[list[float]]] = defaultdict(list)  # by seed
    success_ticks, figures = [], []
    for step in run_rollout(env, agent, iter(seeds)):
        situation, forces = env.situation, compute_norm(env.workcell.peak_forces).max(1)
        for index in np.flatnonzero(env.is_active | step.is_finished).tolist():
            trace = traces[env.logs[index].seed]
            state = forces[index], situation.depth[index], situation.in_bore[index]
            trace.append([*state, *env.motion.velocities[index].flat])
            if step.is_finished[index] and env.tracker.endings[index] == ASSEMBLED:
                values = np.array(trace)
                acceleration = np.sqrt(np.mean(np.diff(values[:, 3:], axis=0) ** 2)) / TICK
                speed = (np.diff(values[:, 1]) * values[1:, 2]).max() / TICK
                point = situation.mates[index, :, :2, 3].mean(0)
                figures.append((acceleration, values[:, 0].max(), 1e3 * speed, *(1e3 * point)))
                success_ticks.append(len(trace))
    cells = [format_score(success_ticks, len(seeds))]
    if figures:
        margins = 1.96 * np.std(figures, 0) / np.sqrt(len(figures))
        cells += [f"{m:.3g} ± {e:.1g}" for m, e in zip(np.mean(figures, 0), margins, strict=True)]
    return " | ".join(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policies", nargs="+", help="policy files, runs, pretrained or expert")
    parser.add_argument("--episodes", type=int, default=200)
    parser.add_argument("--rough", action="store_true")
    arguments = parser.parse_args()
    seeds = range(FIRST_EVALUATION_SEED, FIRST_EVALUATION_SEED + arguments.episodes)
    print(f"| Policy | {' | '.join(_COLUMNS)} |\n{'|---' * (1 + len(_COLUMNS))}|")
    for name in arguments.policies:
        choice = PolicyChoice(name)
        task, conditions = choice.create_config().task, Conditions(rough=arguments.rough)
        agent = create_agent(task, choice)
        env = create_evaluation_env(task, "mujoco", conditions, _BATCH_SIZE, choice.name != EXPERT)
        with contextlib.closing(env):
            print(f"| {name} | {measure_motion(agent, env, seeds)} |", flush=True)


if __name__ == "__main__":
    main()
