"""rviz and robot_state_publisher cannot be installed here. This checks all that they are given."""

import os
import sys
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from ruamel.yaml import YAML
from sensor_msgs.msg import Image, JointState
from visualization_msgs.msg import Marker, MarkerArray

from baxter_drl.config.loading import load_config
from baxter_drl.files import get_resource_path
from baxter_drl.ros.launch.launches import LAUNCHES
from baxter_drl.ros.launch.rviz import create_robot_description
from harness.rig import spin_client_node, wait_until
from support import TINY_TRAINING, find_processes, get_error_line, start_launch

VIEW = YAML(typ="safe").load(get_resource_path("config/monitor.rviz"))["Visualization Manager"]
ROBOT = ElementTree.fromstring(create_robot_description(load_config().task))
LINKS = {link.get("name") for link in ROBOT.findall("link")}


@pytest.fixture
def programs(tmp_path_factory, monkeypatch):
    """Empty programs in the place of the two, which end at once as a closed window would."""
    prefix = tmp_path_factory.mktemp("prefix")
    for name in ("rviz2", "robot_state_publisher"):
        (prefix / "lib" / name).mkdir(parents=True)
        (prefix / "lib" / name / name).write_text(f"#!{sys.executable}\n")
        (prefix / "lib" / name / name).chmod(0o755)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(prefix), prepend=os.pathsep)
    monkeypatch.setenv("DISPLAY", ":99")


def test_every_mesh_exists_and_every_frame_hangs_from_the_fixed_one():
    addresses = [mesh.get("filename") for mesh in ROBOT.iter("mesh")]
    assert len(addresses) > 20
    assert all(Path(unquote(a).removeprefix("file://")).is_file() for a in addresses)
    parents = {
        j.find("child").get("link"): j.find("parent").get("link") for j in ROBOT.findall("joint")
    }
    for link in LINKS:
        while link in parents:
            link = parents[link]
        assert link == VIEW["Global Options"]["Fixed Frame"]


def test_on_a_robot_our_transforms_stay_off_the_bridges_topics(programs):
    stages = LAUNCHES["monitor"].plan_stages({"namespace": "/"})
    _, publisher, rviz = next(stages).processes
    for process in (publisher, rviz):
        assert {"__ns:=/view", "/tf:=/view/tf", "/tf_static:=/view/tf_static"} < {*process.command}
    parameters = YAML(typ="safe").load(Path(publisher.command[-1]))["/**"]["ros__parameters"]
    assert parameters["robot_description"] == create_robot_description(load_config().task)


def test_each_display_gets_its_topic_while_the_newest_checkpoint_plays(programs, tmp_path):
    variants = {"MarkerArray": MarkerArray, "Image": Image}
    received = {"joint_states": []}
    # PPO from the cameras has a policy to show after its first round.
    settings = TINY_TRAINING.replace("share: 0.25", "share: 1, observation: cameras")
    settings += "    ends_in_state_policy: false  # or it would start with no motion to draw\n"
    Path("tiny.yaml").write_text(settings.replace("workers: 2", "workers: 1"))
    with (
        spin_client_node("test", "/sim/view") as node,
        start_launch("sim_training", "rviz:=true", "config:=tiny.yaml", "minutes:=5") as launch,
    ):
        node.create_subscription(JointState, "joint_states", received["joint_states"].append, 1)
        for display in VIEW["Displays"][1:]:  # the first is fed by robot_state_publisher
            topic = display["Topic"]
            qos = QoSProfile(
                depth=topic["Depth"],
                reliability=ReliabilityPolicy[topic["Reliability Policy"].upper()],
                durability=DurabilityPolicy[topic["Durability Policy"].upper()],
            )
            variant, kept = (
                variants[display["Class"].split("/")[1]],
                received.setdefault(topic["Value"], []),
            )
            node.create_subscription(variant, topic["Value"], kept.append, qos)
        for _ in range(2):
            assert any("The newest checkpoint" in line for line in launch.stderr)
    wait_until(lambda: not find_processes(tmp_path))
    assert all(received.values())
    driven = [j for j in ROBOT.findall("joint[limit]") if j.find("mimic") is None]
    assert set(received["joint_states"][-1].name) == {joint.get("name") for joint in driven}
    image = received["left/image"][-1]
    assert (image.width, image.encoding, image.header.frame_id in LINKS) == (32, "rgb8", True)
    drawn = [m for array in received["markers"] for m in array.markers if m.action == Marker.ADD]
    assert {m.ns for m in drawn} == {"table", "workspace", "socket", "peg", "motion", "status"}
    assert {m.header.frame_id for m in drawn} <= LINKS
    assert all(m.lifetime.sec for m in drawn)  # or rviz keeps them when the parts change
    [label, *_] = (m.pose.position for m in drawn if m.text)
    assert label.x > load_config().task.workspace.high[0]  # white is unreadable on the torso
    assert any("phase: reach" in m.text and "guard: running" in m.text for m in drawn)


def test_a_missing_program_or_display_is_named(monkeypatch):
    monkeypatch.setenv("AMENT_PREFIX_PATH", "")
    monkeypatch.setenv("DISPLAY", "")
    monkeypatch.setenv("WAYLAND_DISPLAY", "")
    assert "is not installed" in get_error_line("launch", "monitor")
    assert "no display" in get_error_line("launch", "sim_training", "gui:=true")
    assert not list(Path().iterdir())
