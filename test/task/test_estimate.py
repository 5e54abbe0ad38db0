import pytest

from baxter_drl.envs.batched import BatchedEnv
from baxter_drl.envs.rollout import ExpertAgent, run_rollout
from baxter_drl.evaluation.episodes import play_episodes
from baxter_drl.policy.runtime import Policy
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.task.estimate import SituationEstimator
from baxter_drl.task.expert import Expert
from baxter_drl.task.terminations import Ending
from benchmarks.monitor import FAILURES, MonitoredAgent, play_episode
from support import update_task


@pytest.fixture(scope="module")
def env(task):
    return BatchedEnv(task)


@pytest.mark.parametrize("failure", [None, *dict.fromkeys(FAILURES)])
def test_the_verdict_without_ground_truth_is_the_simulators(env, failure):
    verdicts = [play_episode(env, Policy("pretrained"), seed, failure) for seed in range(3)]
    assert all(truth == verdict for truth, verdict in verdicts)
    assert (failure is None, failure is None) in verdicts


def estimate_assembly(env, mating_positions):
    """Return whether the network's `mating_positions` count as an assembly, with joined arms."""
    next(play_episodes(env, ExpertAgent(Expert(env.task)), [0]))
    estimator, poses = SituationEstimator(env.task), env.situation.part_poses[0].copy()
    for position in mating_positions:
        poses[2, :3] = position
        situation = estimator.estimate_situation(env.joint_history[0, -1], poses)
    return situation.assembled[0]


def test_an_estimate_that_runs_ahead_of_a_quick_peg_is_no_finish(env):
    assert not estimate_assembly(env, [(-0.02, 0, 0), *[(-0.031, 0, 0)] * 3])
    assert estimate_assembly(env, [(-0.02, 0, 0), *[(-0.031, 0, 0)] * 4])


def test_a_peg_that_passed_beside_the_mouth_and_then_looks_inserted_is_no_finish(env):
    assert not estimate_assembly(env, [(-0.015, 0, -0.02), *[(-0.031, 0, 0)] * 4])


def test_a_peg_beside_the_socket_is_no_finish_on_a_rough_robot(task):
    env = BatchedEnv(update_task(task, level="loose"), conditions=Conditions(rough=True))
    for seed in range(900_000, 900_004):
        assert play_episode(env, Policy("pretrained"), seed, "alongside") == (False, False)


@pytest.mark.parametrize(
    ("failure", "ending"), [(None, Ending.ASSEMBLED), ("dropped", Ending.DROPPED)]
)
def test_the_estimate_earns_the_same_rewards(env, failure, ending):
    agent = MonitoredAgent(env, Policy("pretrained"), 3, failure)
    assert list(run_rollout(env, agent, iter([3])))[-1].is_finished
    assert agent.tracker.get_ending() is env.tracker.get_ending() is ending
    assert agent.tracker.get_totals() == pytest.approx(env.tracker.get_totals(), abs=0.15)
