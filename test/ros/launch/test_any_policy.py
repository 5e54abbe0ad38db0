"""Policies that are not ours, through the graph."""

import contextlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from baxter_drl_msgs.msg import Action

from baxter_drl.ros.common import topics
from harness.rig import open_rig, spin_client_node
from plain_onnx import write_stripped_policy
from support import EXAMPLES, read_episode_rows, real_time, replay_bag, run_cli

LAUNCH = "launch", "sim_policy", "sim:=mujoco", "episodes:=2", "seed:=10", "out:=out"
LAUNCH += ("video:=false",)


@contextlib.contextmanager
def start_own_node():
    command = [sys.executable, EXAMPLES / "own_node.py", "--ros-args", "-r", "__ns:=/sim"]
    with subprocess.Popen(command) as node:
        try:
            yield
        finally:
            node.terminate()


def test_the_expert_assembles_and_its_bag_replays():
    process = run_cli(*LAUNCH, "policy:=Expert", "record:=true")
    assert "Assembled 2 of 2" in process.stdout, process.stderr
    replay = replay_bag(next(Path().glob("out/evaluations/*/bags/episode_0002")))
    assert replay["policy"] == "expert"
    assert replay["ticks"] > 50
    assert replay["max_velocity_difference"] < 1e-4


def test_a_node_of_ones_own_assembles():
    with start_own_node():
        process = run_cli(*LAUNCH, "policy:=external")
    assert "Assembled 2 of 2" in process.stdout, process.stderr
    assert "Policy: external" in process.stdout


def test_a_python_objects_chunks_go_through_the_guard():
    shutil.copy(EXAMPLES / "python_policy.py", "mine.py")
    Path("short.yaml").write_text("task: {max_steps: 15}")
    assert not run_cli(*LAUNCH, "policy:=python:mine:Wave", "config:=short.yaml").returncode
    assert [row["ending"] for row in read_episode_rows("out")] == ["timed_out"] * 2


@pytest.mark.parametrize(
    ("policy", "qos", "message"),
    [
        ("pretrained", topics.LATEST, "each publish /sim/action"),
        ("external", 10, "make it reliable and transient-local"),
    ],
)
def test_a_second_or_an_unheard_publisher_of_actions_is_named(policy, qos, message):
    with spin_client_node("mine", "/sim") as node:
        node.create_publisher(Action, "action", qos)
        process = run_cli(*LAUNCH, f"policy:={policy}")
    assert process.returncode
    assert message in process.stderr


@real_time
def test_on_a_robot_the_monitor_judges_a_policy_without_part_poses(tmp_path):
    with open_rig(tmp_path, policy=write_stripped_policy("plain.onnx"), seed=10) as rig:
        rig.launch_nodes()
        rig.call_checked("prepare")
        assert "assembled" in rig.call_service("start").message
        assert rig.count_assemblies() == 1
