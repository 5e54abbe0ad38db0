"""What the shipped policies can do, on a few episodes each."""

import pytest

from baxter_drl.evaluation.episodes import evaluate_policy
from baxter_drl.policy.choice import PolicyChoice
from baxter_drl.policy.runtime import Policy
from baxter_drl.sim.randomization.conditions import Conditions
from benchmarks.recovery import MISTAKES, measure_recoveries
from benchmarks.scoring import get_success_ticks


@pytest.mark.parametrize(
    ("level", "condition"),
    [("loose", "rough"), ("standard", "nudge"), ("standard", "unfamiliar"), ("tight", "rough")],
)
def test_the_policy_assembles(level, condition):
    policy = Policy("pretrained", level=level)
    task, conditions = policy.create_config(level=level).task, Conditions(**{condition: True})
    outcomes = evaluate_policy(task, str(policy.path), "mujoco", conditions, range(3))
    assert len(get_success_ticks(outcomes)) >= 2


@pytest.mark.parametrize("mistake", MISTAKES)
def test_the_policy_recovers(task, mistake):
    assert len(measure_recoveries(task, PolicyChoice("pretrained"), mistake, range(6))) >= 3
