"""Whole launches, as users start them."""

import json
import os
import signal
from pathlib import Path

import cv2
import numpy as np
import pytest
from rclpy.experimental import EventsExecutor

from baxter_drl.envs.single import AssemblyEnv
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import create_client_node
from baxter_drl.ros.common.messages import convert_from_image_message
from harness.rig import wait_until
from support import (
    TINY_TRAINING,
    find_processes,
    get_error_line,
    read_episode_rows,
    real_time,
    run_cli,
    start_launch,
)


def test_sim_training_trains_then_scores_in_gazebo(tmp_path):
    Path("tiny.yaml").write_text(TINY_TRAINING)
    options = ["config:=tiny.yaml", "out:=my 'run' é", "minutes:=0.05", "episodes:=2"]
    process = run_cli("launch", "sim_training", *options)
    assert process.returncode == 0, process.stderr
    printed = dict(line.split(": ", 1) for line in process.stdout.splitlines() if ": " in line)
    assert printed["Policy"] == str(tmp_path / "my 'run' é/policy.onnx")
    result = json.loads(Path(printed["Result"]).read_text())
    assert (result["sim"], result["episodes"], result["graph"]) == ("gazebo", 2, True)
    assert cv2.VideoCapture(printed["Video"]).read()[1].std() > 10
    page = Path(printed["Report"]).read_text()
    assert all(part in page for part in ("<h2>Learning", "0 of 2 assembled", "played again"))
    assert not find_processes(tmp_path)


def test_the_shipped_policy_assembles_in_gazebo(tmp_path):
    process = run_cli("launch", "sim_policy", "episodes:=2", "seed:=10", "video:=false")
    assert "Assembled 2 of 2 (gazebo, standard)" in process.stdout, process.stderr
    assert not find_processes(tmp_path)


def test_two_graphs_give_the_rows_of_one_in_the_order_of_the_seeds(tmp_path):
    for count in (1, 2):
        options = ["sim:=mujoco", "episodes:=4", f"graphs:={count}", f"out:={count}"]
        process = run_cli("launch", "sim_policy", *options, f"video:={count == 2}")
        assert ("Video:" in process.stdout) == (count == 2), process.stderr
    assert read_episode_rows("1") == read_episode_rows("2")
    assert not find_processes(tmp_path)
    assert "leave out graphs" in get_error_line("launch", "sim_policy", "graphs:=2", "web:=true")


@real_time
def test_the_simulator_can_run_free():
    process = run_cli(
        "launch", "sim_policy", "sim:=mujoco", "realtime:=true", "episodes:=2", "seed:=10"
    )
    assert "Assembled 2 of 2" in process.stdout, process.stderr


def test_policy_server_sees_what_the_environment_shows():
    received = {topic: {} for topic in (topics.IMAGES, topics.JOINTS, topics.ACTION)}
    with (
        create_client_node("test", "/sim") as node,
        start_launch(
            "sim_policy", "sim:=mujoco", "rough:=true", "episodes:=1", "seed:=7", "video:=false"
        ) as launch,
    ):
        for topic, by_time in received.items():
            node.create_subscription(
                topic.type,
                topic.name,
                lambda m, messages_by_time=by_time: messages_by_time.update({m.time: m}),
                100,
            )
        executor = EventsExecutor()
        executor.add_node(node)
        while launch.poll() is None:
            executor.spin_once(0.1)
    images, joints, actions = received.values()
    env = AssemblyEnv(rough=True)
    observation, _ = env.reset(seed=7)
    # Until the grasp, whose contacts amplify the rounding of the messages to float32.
    for time in sorted(actions)[:28]:
        assert np.allclose(joints[time].frames, observation["joints"].ravel(), atol=1e-4)
        for side in ("left", "right"):
            differing = (
                convert_from_image_message(getattr(images[time], side))
                != observation[f"{side}_image"]
            )
            assert differing.mean() < 0.001
        observation, *_ = env.step(np.append(actions[time].velocities, actions[time].grippers))
    assert env.batch.ticks[0] > 25


def test_two_simulations_do_not_receive_each_others_messages():
    common = "sim_policy", "sim:=mujoco", "episodes:=3", "video:=false"
    with (
        start_launch(*common, "out:=a", "seed:=1") as a,
        start_launch(*common, "out:=b", "seed:=2") as b,
    ):
        assert (a.wait(200), b.wait(200)) == (0, 0)
    rows_a, rows_b = ([row | {"episode": 0} for row in read_episode_rows(out)] for out in "ab")
    assert rows_a[1:] == rows_b[:2]
    assert {row["ending"] for row in read_episode_rows("a")} == {"assembled"}


@pytest.mark.parametrize(
    ("target", "number"),
    [("nodes.monitor", signal.SIGKILL), ("launch", signal.SIGINT), ("launch", signal.SIGKILL)],
)
def test_however_a_launch_ends_it_fails_keeps_its_results_and_leaves_nothing(
    tmp_path, target, number
):
    with start_launch(
        "sim_policy", "sim:=mujoco", "episodes:=999", "out:=out", "video:=false"
    ) as launch:
        assert any("Episode 1 of" in line for line in launch.stderr)
        [pid] = [pid for pid, words in find_processes(tmp_path).items() if f"{target}\0" in words]
        os.kill(pid, number)
        messages = launch.communicate(timeout=60)[1]
    assert launch.returncode != 0
    assert target == "launch" or "monitor ended with status -9" in messages
    wait_until(lambda: not find_processes(tmp_path))
    assert read_episode_rows("out")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["sim_train"], "use sim_training, sim_policy"),
        (["sim_policy", "episodes=3"], "write NAME:=VALUE"),
        (["sim_policy", "episodes:=many"], "use an integer"),
        (["sim_policy", "episodes:=0"], "choose from 1"),
        (["sim_policy", "policy:=missing.onnx"], "cannot be read"),
        (["real_robot_policy", "standin:=true"], "no argument 'standin'"),
        (["real_robot_policy", "stand_in:=yes please"], "use true or false"),
        (["real_robot_policy", "speed:=2"], "at most 1"),
    ],
)
def test_a_mistake_is_refused_before_anything_starts(tmp_path, words, message):
    assert message in get_error_line("launch", *words)
    assert not list(tmp_path.iterdir())
