"""Compares the monitor's verdict without ground truth with the simulator's.

Successes are the policy's own. Failures are staged by a misled expert while the network watches.
An episode ends when the monitor says so, as on a robot.
"""

import argparse
import itertools
from collections import Counter, deque

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.envs.batched import BatchedEnv
from baxter_drl.envs.rollout import Agent, run_rollout
from baxter_drl.policy.runtime import Policy
from baxter_drl.robot.constants import JOINT_COUNT
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.task.estimate import SituationEstimator
from baxter_drl.task.expert import Expert, displace_parts
from baxter_drl.task.terminations import Ending
from baxter_drl.task.tracker import EpisodeTracker

NEAR_MISSES = ("on the rim", "alongside", "not deep enough")
FAILURES = (*NEAR_MISSES, *NEAR_MISSES, "dropped", "never grasped")
_MAX_TICKS = 150


class MonitoredAgent(Agent):
    """Drives one episode, whose estimated ending is in `tracker`.

    The expert stages the `failure`, one of `FAILURES`. For None, the policy drives.
    """

    def __init__(self, env: BatchedEnv, policy: Policy, seed: int, failure: str | None) -> None:
        rng = np.random.default_rng([seed, 2])
        self._policy = policy
        self._failure = failure
        self._expert = Expert(env.task)
        self._estimator = SituationEstimator(env.task)
        self._errors = np.array([[np.zeros(3), _sample_peg_error(failure, rng)]])
        self._arm = rng.integers(2)
        self._carry_ticks = rng.integers(12)  # until the drop
        self.tracker = EpisodeTracker(env.task)

    def start_episodes(self, env: BatchedEnv, indices: Array, seeds: list[int]) -> None:
        super().start_episodes(env, indices, seeds)
        self._update_estimate(env)

    def compute_actions(self, env: BatchedEnv) -> Array:
        if not self._failure:
            return self._policy_action[None]
        situation = env.situation
        if situation.carried[0]:
            situation = displace_parts(env.task, situation, self._errors)
            self._carry_ticks -= 1
        actions = self._expert.compute_actions(situation, env.joint_history)
        is_dropped = self._failure == "dropped" and self._carry_ticks < 0
        if is_dropped or self._failure == "never grasped":
            actions[0, JOINT_COUNT + self._arm] = 0
        return actions

    def find_finished(self, env: BatchedEnv) -> Array:
        self._update_estimate(env)
        return (env.ticks >= _MAX_TICKS) | bool(self.tracker.get_ending())

    def _update_estimate(self, env: BatchedEnv) -> None:
        self._policy_action, poses = self._policy(env.get_observations(0))
        estimate = self._estimator.estimate_situation(env.joint_history[0, -1], poses)
        if env.ticks[0] == 0:
            self.tracker.reset(estimate)
        self.tracker.update_episodes(estimate, env.ticks)


def play_episode(
    env: BatchedEnv, policy: Policy, seed: int, failure: str | None
) -> tuple[bool, bool]:
    """Return whether the simulator, and whether the monitor, reported an assembly."""
    agent = MonitoredAgent(env, policy, seed, failure)
    deque(run_rollout(env, agent, iter([seed])), maxlen=0)
    return (
        env.tracker.get_ending() is Ending.ASSEMBLED,
        agent.tracker.get_ending() is Ending.ASSEMBLED,
    )


def _sample_peg_error(failure: str | None, rng: np.random.Generator) -> Array:
    """Return the (3,) error of the expert's view of the peg. It aims for a depth of 38 mm."""
    if failure == "not deep enough":
        return np.array([0.038 - rng.uniform(0.01, 0.025), 0, 0])
    angle = rng.uniform(0, 2 * np.pi)
    direction = np.array([0, np.cos(angle), np.sin(angle)])
    ranges = {"on the rim": (0.006, 0.02), "alongside": (0.028, 0.04)}
    return direction / abs(direction).max() * rng.uniform(*ranges.get(failure or "", (0, 0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=300, help="successes, and as many failures")
    parser.add_argument("--seed", type=int, default=1_000_000)
    parser.add_argument("--policy", default="pretrained")
    parser.add_argument("--level")
    parser.add_argument("--rough", action="store_true")
    arguments = parser.parse_args()
    policy = Policy(arguments.policy, level=arguments.level)
    task = policy.create_config(level=arguments.level).task
    env = BatchedEnv(task, conditions=Conditions(rough=arguments.rough))
    seeds = itertools.count(arguments.seed)
    totals: Counter[str] = Counter()
    agreements: Counter[str] = Counter()
    for failures, expects_success in (([None], True), (FAILURES, False)):
        count = 0
        for failure in itertools.cycle(failures):
            is_success, verdict = play_episode(env, policy, next(seeds), failure)
            # The policy's own failures count too, beyond the staged ones.
            if is_success == expects_success or not failure:
                name = failure or ("success" if is_success else "policy's own failure")
                totals[name] += 1
                agreements[name] += verdict == is_success
            count += is_success == expects_success
            if count == arguments.each:
                break
    for name, total in totals.items():
        print(f"{name}: {agreements[name]} of {total} agree")
    errors = totals - agreements
    false_count = errors.total() - errors["success"]
    print(f"In all, {agreements.total()} of {totals.total()} agree. False successes: {false_count}")


if __name__ == "__main__":
    main()
