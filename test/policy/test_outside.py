"""Policies that are not ours, without ROS."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto

from baxter_drl.bags.bag import Bag
from baxter_drl.bags.ticks import read_ticks
from baxter_drl.config.loading import load_config
from baxter_drl.errors import UserError
from baxter_drl.policy.choice import PolicyChoice, find_recorded_policy
from baxter_drl.policy.outside import ActionQueue
from baxter_drl.policy.session import PolicySession
from baxter_drl.task.spaces import create_observation
from plain_onnx import write_constant_policy, write_stripped_policy
from support import EXAMPLES, get_error_line, read_episode_rows, run_cli, update_task

IMAGE = "left_image", TensorProto.UINT8, ["batch", 64, 64, 3]


def run_evaluation(policy, *words):
    process = run_cli("evaluate", "--json", "--policy", policy, "--seed=0", *words)
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)


def test_a_plain_file_plays_the_episodes_of_the_network_that_it_holds():
    result = run_evaluation(write_stripped_policy("my net.onnx"), "--episodes=2", "--out=plain")
    run_evaluation("pretrained", "--episodes=2", "--out=ours")
    assert result["successes"] == 2
    assert read_episode_rows("plain") == read_episode_rows("ours")


def test_a_plain_file_sets_the_size_of_the_images():
    choice = PolicyChoice(write_constant_policy("a.onnx", np.zeros((1, 16)), [IMAGE]))
    assert choice.create_config().task.camera.pixels == 64
    with pytest.raises(UserError, match=r"64 pixels, and task\.camera\.pixels is 96"):
        choice.create_config({"task": {"camera": {"pixels": 96}}})


@pytest.mark.parametrize(
    ("inputs", "output", "message"),
    [
        ([("state", TensorProto.FLOAT, [1, 136])], "action", "the input 'state'"),
        ([("left_image", TensorProto.FLOAT, [1, 64, 64, 3])], "action", r"tensor\(float\)"),
        ([("left_image", TensorProto.UINT8, [1, 3, 64, 64])], "action", r"\[1, 3, 64, 64\]"),
        ([("left_image", TensorProto.UINT8, [1, 48, 64, 3])], "action", r"sides of \[48, 64\]"),
        ([("left_image", TensorProto.UINT8, [1, 84, 84, 3])], "action", "multiple of 16"),
        ([IMAGE], "output", r"the outputs \['output'\]"),
    ],
)
def test_a_plain_file_with_another_interface_is_refused_with_the_difference(
    inputs, output, message
):
    with pytest.raises(UserError, match=message):
        PolicyChoice(write_constant_policy("a.onnx", np.zeros(16), inputs, output)).create_config()


def test_a_chunk_is_played_tick_by_tick_and_dropped_with_its_episode():
    calls = []

    class Chunks:
        def reset(self):
            calls.append("reset")

        def __call__(self, observation):
            calls.append("call")
            return np.arange(3)[:, None] + np.zeros(16)

    queue = ActionQueue(Chunks(), "chunks")
    assert [queue.pop_action({})[0] for _ in range(4)] == [0, 1, 2, 0]
    queue.start_episode()
    assert queue.pop_action({})[0] == 0
    assert calls == ["reset", "call", "call", "reset", "call"]


@pytest.mark.parametrize("shape", [(), (14,), (0, 16), (16, 1), (2, 3, 16)])
def test_another_shape_of_action_is_named(shape):
    with pytest.raises(UserError, match="gave the shape"):
        ActionQueue(lambda _: np.zeros(shape), "mine").pop_action({})


def test_a_python_object_is_scored_and_no_stored_name_imports_it_again():
    shutil.copy(EXAMPLES / "python_policy.py", "mine.py")
    Path("short.yaml").write_text("task: {max_steps: 12}")
    options = "--episodes=2", "--config=short.yaml", "--out=run"
    assert run_evaluation("Python:mine:Wave", "--record", *options)["policy"] == "python:mine:Wave"
    for path in Path().glob("run/evaluations/*/bags/*"):
        *ticks, last_tick = read_ticks(Bag(path))
        assert [tick.action[6] for tick in ticks] == pytest.approx([-0.3] * 10 + [0.3] * 2)
        assert last_tick.messages["progress"].ending == "timed_out"
    with pytest.raises(UserError, match="only a command may start"):
        find_recorded_policy(Bag(path).about, path)
    shutil.rmtree(path.parent)
    Path("mine.py").write_text("open('imported', 'w')")
    assert run_cli("report", "run").returncode == 0
    assert "only a command may start" in Path("run/report/report.html").read_text()
    assert not Path("imported").exists()


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("python:mine", "write python:MODULE:FACTORY"),
        ("python:mine:missing", "has no attribute 'missing'"),
        ("python:mine:failing", "failed with KeyError('state')"),
        ("python:mine:undefined", "not finite, at tick 0 of seed 1000000"),
        ("external", "needs the graph"),
    ],
)
def test_a_python_policys_mistake_ends_with_one_line(policy, message):
    Path("mine.py").write_text(
        "failing = lambda: lambda observation: observation['state']\n"
        "undefined = lambda: lambda observation: [float('nan')] * 16\n"
    )
    assert message in get_error_line("evaluate", "--policy", policy, "--episodes=1")


def test_the_estimator_gives_the_poses_at_another_image_size(task, steps):
    large_task = update_task(task, camera={"pixels": 192, "view_degrees": 51})
    choice = PolicyChoice("external")
    session = PolicySession(
        choice, large_task, choice.load_estimator("pretrained", large_task, True)
    )
    step = steps[-5]
    images = step.images.repeat(2, 1).repeat(2, 2)
    action, poses = session.compute_outputs(create_observation(images, step.joints))
    assert action is None
    assert poses[:, :3] == pytest.approx(step.situation.part_poses[:, :3], abs=0.01)


def test_an_estimator_for_other_parts_is_refused_on_a_robot():
    task = load_config(EXAMPLES / "round_peg.yaml").task
    with pytest.raises(UserError, match="estimator:=pretrained cannot judge this workcell"):
        PolicyChoice("expert").load_estimator("pretrained", task, is_robot=True)


def test_the_stable_baselines3_example_writes_a_policy_that_runs():
    subprocess.run([sys.executable, EXAMPLES / "sb3_ppo.py", "1", "sb3.onnx"], check=True)
    Path("short.yaml").write_text("task: {max_steps: 5}")
    assert run_evaluation("sb3.onnx", "--episodes=1", "--config=short.yaml")["endings"]["timed_out"]
