import csv
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from baxter_drl.config.loading import load_config
from baxter_drl.policy.runtime import Policy
from baxter_drl.report.runs import read_scalars
from baxter_drl.task.own_rewards import import_own_terms
from harness.bags import generate_expert_episode
from support import EXAMPLES, TINY_TRAINING, get_error_line, read_episode_rows, run_cli

MINE = """
from baxter_drl.task.own_rewards import RewardTerm

tick = RewardTerm(lambda task, before, now: 1)
unmarked = lambda task, before, now: open("called", "w")
broken = RewardTerm(lambda task, before, now: now.colour)
endless = RewardTerm(lambda task, before, now: float("inf"))
"""
BOTH_FORMS = """
from baxter_drl.task.own_rewards import RewardTerm

scalar = RewardTerm(lambda task, before, now: 0 if any(now.held) else max(now.reaches))
batched = RewardTerm(lambda task, before, now: now.reaches.max(-1), is_batched=True)
"""


def write_config(function, text="task: {max_steps: 20}"):
    Path("mine.py").write_text(MINE)
    own = f"own_rewards: [{{function: '{function}', weight: -2}}]"
    Path("mine.yaml").write_text(text.replace("max_steps: 20", f"max_steps: 20, {own}"))
    return "mine.yaml"


def test_the_example_is_paid_only_while_the_peg_goes_in():
    steps = list(generate_expert_episode(load_config(EXAMPLES / "gentle.yaml").task, seed=3))
    assert not any(step.progress["totals"][-1] for step in steps if not step.situation.in_bore)
    assert steps[-1].progress["totals"][-1] < -1


def test_a_scalar_term_and_a_batched_one_pay_the_same():
    Path("both.py").write_text(BOTH_FORMS)
    own_rewards = [{"function": f"both:{name}", "weight": 2} for name in ("scalar", "batched")]
    options = {"observation_mode": "state", "config": {"task": {"own_rewards": own_rewards}}}
    envs = gymnasium.make_vec("baxter_drl:BaxterAssembly-v0", 3, **options)
    envs.reset(seed=0)
    terms = envs.step(np.full((3, 16), 0.1))[4]["reward_terms"]
    assert len(set(terms["own_scalar"])) == 3
    assert (terms["own_scalar"] == terms["own_batched"]).all()


def test_import_restores_the_module_search_path():
    expected_path = list(sys.path)
    assert list(import_own_terms(load_config(write_config("mine:tick")).task)) == ["own_tick"]
    assert sys.path == expected_path


def test_training_learns_from_it_and_the_policy_keeps_it():
    process = run_cli("train", "--config", write_config("mine:tick", TINY_TRAINING), "--out", "run")
    assert process.returncode == 0, process.stderr
    assert read_scalars(Path("run"))["rollouts/reward"][0, 1] == pytest.approx(-40, abs=2)
    assert Policy("run").trained_task.weights["own_tick"] == -2
    assert Policy("run").task.own_rewards == ()


@pytest.mark.ros
def test_the_monitor_the_bag_and_the_report_all_have_it():
    words = "sim:=mujoco", "episodes:=1", "record:=true", "video:=false", "out:=run"
    process = run_cli("launch", "sim_policy", f"config:={write_config('mine:tick')}", *words)
    assert process.returncode == 0, process.stderr
    [row] = read_episode_rows("run")
    assert float(row["own_tick"]) == pytest.approx(-40, abs=2)
    Path("mine.py").unlink()
    [bag] = Path("run").glob("evaluations/*/bags/*")
    assert run_cli("report", bag).returncode == 0
    table = bag / f"report/{bag.name}.csv"
    rewards = [float(tick["own_tick"]) for tick in csv.DictReader(table.read_text().splitlines())]
    assert sum(rewards) == float(row["own_tick"])
    assert set(rewards[1:]) == {-2}


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        ("mine.tick", "package.module:name"),
        ("pip.__main__:main", "package.module:name"),
        ("yours:tick", "No module named 'yours'"),
        ("mine:unmarked", "@RewardTerm"),
        ("mine:broken", "no attribute 'colour'"),
        ("mine:endless", "finite"),
    ],
)
def test_a_bad_term_is_refused_in_one_line(function, cause):
    assert cause in get_error_line(
        "evaluate", "--policy", "expert", "--config", write_config(function)
    )
    assert not Path("called").exists()
