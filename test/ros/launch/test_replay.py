import os
import time
from pathlib import Path

import numpy as np
import pytest
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from rclpy.qos import DurabilityPolicy, QoSProfile

from baxter_drl.bags.bag import Bag
from baxter_drl.bags.ticks import read_ticks
from baxter_drl.policy.runtime import Policy
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.messages import import_type
from baxter_drl.task.spaces import create_observation
from harness.bags import write_own_bag, write_robot_bag
from harness.rig import spin_client_node, wait_until
from support import (
    get_error_line,
    read_raw_messages,
    real_time,
    replay_bag,
    run_cli,
    start_launch,
)


@pytest.fixture(scope="module")
def bags(tmp_path_factory):
    out = tmp_path_factory.mktemp("recorded")
    options = ["sim:=mujoco", "rough:=true", "episodes:=2", "seed:=20", "record:=true"]
    assert run_cli("launch", "sim_policy", *options, "video:=false", f"out:={out}").returncode == 0
    return sorted(out.glob("evaluations/*/bags/*"))


def test_every_message_decodes_with_the_mcap_library(bags):
    assert [bag.name for bag in bags] == ["episode_0001", "episode_0002"]
    for bag in bags:
        with open(next(bag.glob("*.mcap")), "rb") as file:
            reader = make_reader(file, decoder_factories=[DecoderFactory()])
            decoded = [message.channel.topic for message in reader.iter_decoded_messages()]
            assert len(decoded) == reader.get_summary().statistics.message_count
        assert all(topic.startswith("/replay/") for topic in decoded)
        ticks = list(read_ticks(Bag(bag)))
        assert [tick.messages["action"].tick for tick in ticks] == list(range(len(ticks)))
        assert ticks[-1].messages["progress"].ending == "assembled"
        assert Bag(bag).about["policy_sha256"] == Policy("pretrained").sha256


def test_the_same_policy_gives_the_same_actions_and_ending(bags):
    result = replay_bag(bags[1])
    assert result["ticks"] == result["compared"] > 25
    assert max(result["max_velocity_difference"], result["max_gripper_difference"]) < 1e-4
    assert result["endings"] == [{"recorded": "assembled", "replayed": "assembled"}]


def test_another_driver_differs_and_a_cut_bag_plays_from_its_start_second(task, steps):
    bag = write_own_bag(Path("by the expert"), task, steps)
    (bag / "metadata.yaml").unlink()
    os.truncate(file := next(bag.glob("*.mcap")), file.stat().st_size * 3 // 4)
    result = replay_bag(bag, "policy:=pretrained", "start:=1", "rate:=5")
    assert result["ticks"] == len(list(read_ticks(Bag(bag)))) - 10 < len(steps) - 10
    assert 1e-3 < result["mean_velocity_difference"] < 0.1
    assert len(result["notes"]) == 2


def test_a_robots_bag_plays_in_a_loop(task, steps):
    bag = write_robot_bag(Path("bag"), task, steps[:8], "sqlite3")
    with spin_client_node("test", "/replay") as node:
        actions = []
        node.create_subscription(topics.ACTION.type, topics.ACTION.name, actions.append, 100)
        with start_launch("replay", f"bag:={bag}", "loop:=true", "rate:=4"):
            wait_until(lambda: actions and actions[-1].episode > 2, 60)
    policy = Policy("pretrained")
    expected = [policy(create_observation(step.images, step.joints))[0][:14] for step in steps[:8]]
    assert np.allclose([a.velocities for a in actions if a.episode == 2], expected, atol=1e-4)


@real_time
def test_the_nodes_follow_a_plain_player_through_jumps_in_time(bags):
    """As `ros2 bag play` does: the stored bytes, on the stored topics, waiting for nobody."""
    stored = read_raw_messages(next(bags[0].glob("*.mcap")))
    ticks = list(read_ticks(Bag(bags[0])))
    latched = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    with spin_client_node("test", "/replay") as node, start_launch("replay") as launch:
        actions, progress = [], topics.LatestMessage(node, topics.PROGRESS)
        node.create_subscription(topics.ACTION.type, topics.ACTION.name, actions.append, 100)
        message_types = {topic: import_type(type_name) for topic, type_name, *_ in stored}
        publishers = {
            name: node.create_publisher(k, name, latched) for name, k in message_types.items()
        }
        assert any("Ready for ros2 bag play" in line for line in launch.stderr)
        time.sleep(1)
        for first, last in ((0, 0.3), (0.6, 0.9), (0.1, 0.4)):
            actions.clear()
            for topic, *_, data in stored[int(first * len(stored)) : int(last * len(stored))]:
                publishers[topic].publish(data)
                time.sleep(0.003)
            time.sleep(0.3)
            assert len(actions) >= 0.3 * len(ticks) - 3
            assert progress.message.tick == actions[-1].tick
            for action in actions:
                assert np.allclose(action.velocities, ticks[action.tick].action[:14], atol=1e-4)


@real_time
def test_the_nodes_follow_a_plain_player_of_baxters_own_topics(task, steps):
    stored = read_raw_messages(write_robot_bag(Path("bag"), task, steps[:15], "mcap") / "bag.mcap")
    expected, _ = Policy("pretrained")(create_observation(steps[14].images, steps[14].joints))
    with (
        spin_client_node("test", "/replay") as node,
        start_launch("replay", "realtime:=true") as launch,
    ):
        actions = []
        node.create_subscription(topics.ACTION.type, topics.ACTION.name, actions.append, 100)
        message_types = {topic: import_type(type_name) for topic, type_name, *_ in stored}
        publishers = {
            name: node.create_publisher(k, name[1:], 10) for name, k in message_types.items()
        }
        assert any("Ready for ros2 bag play" in line for line in launch.stderr)
        time.sleep(1)
        for _ in range(2):  # the second time, the stamps jump back
            actions.clear()
            start_time = time.monotonic()
            for topic, _, log_time, data in stored:
                time.sleep(max(start_time + (log_time - stored[0][2]) / 1e9 - time.monotonic(), 0))
                publishers[topic].publish(data)
            assert len(actions) >= 12
            assert np.allclose(actions[-1].velocities, expected[:14], atol=0.2)


def test_mistakes_are_refused_before_anything_starts(task, steps):
    write_robot_bag(Path("blind"), task, steps[:2], "mcap", "cameras/left_hand_camera/image")
    write_own_bag(Path("orphan"), task, steps[:2], policy="gone.onnx", policy_sha256="0")
    assert "lacks /cameras/left_hand_camera/image" in get_error_line(
        "launch", "replay", "bag:=blind"
    )
    assert "gone.onnx, is gone or changed" in get_error_line("launch", "replay", "bag:=orphan")
    assert "0 or more" in get_error_line("launch", "replay", "bag:=orphan", "rate:=nan")
    assert not Path("runs").exists()
