"""A script misses a part or jams the peg, and then the policy takes over."""

import argparse
from collections.abc import Sequence

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.fingers import Fingers
from baxter_drl.config.task import Task
from baxter_drl.config.training import FIRST_EVALUATION_SEED
from baxter_drl.envs.batched import BatchedEnv
from baxter_drl.evaluation.agents import PolicyAgent
from baxter_drl.evaluation.episodes import play_episodes
from baxter_drl.policy.choice import PolicyChoice
from baxter_drl.policy.runtime import PRETRAINED
from baxter_drl.task.expert import Expert, displace_parts
from baxter_drl.task.terminations import Ending
from benchmarks.scoring import format_score

MISTAKES = ("miss", "jam")
_MAX_SCRIPTED_TICKS = 140
_JAM_TICKS = 5


class _RecoveringAgent(PolicyAgent):
    """For a batch of one.

    In a miss, one gripper closes behind or beside its part. In a jam, the peg presses on the rim.
    """

    def __init__(self, task: Task, policy: PolicyChoice, mistake: str) -> None:
        super().__init__(policy)
        self._expert = Expert(task)
        self._is_jam = mistake == "jam"
        self.handover_ticks: dict[int, int] = {}  # by seed

    def start_episodes(self, env: BatchedEnv, indices: Array, seeds: list[int]) -> None:
        super().start_episodes(env, indices, seeds)
        [self._seed] = seeds
        rng, level = np.random.default_rng(self._seed), env.task.difficulty
        self._errors = np.zeros((1, 2, 3))
        self._contact_ticks = 0
        if self._is_jam:
            angle = rng.integers(4) * np.pi / 2
            offset = level.clearance + level.chamfer + 0.002
            self._errors[0, 1, 1:] = offset * np.cos(angle), offset * np.sin(angle)
        else:
            self._arm = rng.integers(2)
            self._errors[0, self._arm, :2] = rng.choice([(-0.055, 0), (0, 0.06), (0, -0.06)])

    def compute_actions(self, env: BatchedEnv) -> Array:
        if self._seed in self.handover_ticks or self._detect_mistake(env):
            self.handover_ticks.setdefault(self._seed, int(env.ticks[0]))
            return super().compute_actions(env)
        if env.ticks[0] >= _MAX_SCRIPTED_TICKS:
            raise RuntimeError(f"the script made no mistake in {_MAX_SCRIPTED_TICKS} ticks")
        situation = env.situation
        if not self._is_jam or situation.carried[0]:
            situation = displace_parts(env.task, situation, self._errors)
        return self._expert.compute_actions(situation, env.joint_history)

    def _detect_mistake(self, env: BatchedEnv) -> bool:
        situation = env.situation[0]
        if not self._is_jam:
            return bool(situation.state.gaps[self._arm] < Fingers().gap_range[0] + 0.006)
        self._contact_ticks += bool(situation.carried and situation.depth > -0.001)
        return self._contact_ticks == _JAM_TICKS


def measure_recoveries(
    task: Task, policy: PolicyChoice, mistake: str, seeds: Sequence[int]
) -> list[int]:
    """Return the ticks that the policy took in each episode that it assembled."""
    agent = _RecoveringAgent(task, policy, mistake)
    outcomes = zip(seeds, play_episodes(BatchedEnv(task), agent, seeds), strict=True)
    return [
        outcome.ticks - agent.handover_ticks[seed]
        for seed, outcome in outcomes
        if outcome.ending is Ending.ASSEMBLED
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy", default=PRETRAINED)
    parser.add_argument("--level")
    parser.add_argument("--episodes", type=int, default=100)
    parser.add_argument("--seed", type=int, default=FIRST_EVALUATION_SEED)
    arguments = parser.parse_args()
    policy = PolicyChoice(arguments.policy, level=arguments.level)
    task = policy.create_config(level=arguments.level).task
    seeds = range(arguments.seed, arguments.seed + arguments.episodes)
    for mistake in MISTAKES:
        ticks = measure_recoveries(task, policy, mistake, seeds)
        print(f"{mistake}: {format_score(ticks, len(seeds))}", flush=True)


if __name__ == "__main__":
    main()
