"""The link against Debian's genuine rosmaster and rospy, on loopback."""

import contextlib
import signal
import socket
import time
from multiprocessing import Pipe

import psutil
import pytest
from baxter_core_msgs.msg import AssemblyState, JointCommand
from rclpy.serialization import deserialize_message, serialize_message

from baxter_drl.robot import conventions
from baxter_drl.ros1 import messages
from baxter_drl.ros1.link import Link
from harness import ros1_master
from harness.rig import wait_until
from support import needs_ros1, real_time

pytestmark = [real_time, needs_ros1]

COMMANDS = {
    t: conventions.COMMAND_TYPES[t] for t in conventions.list_sides(conventions.JOINT_COMMAND)
}
LEFT_COMMAND = next(iter(COMMANDS))
STATE = {conventions.ROBOT_STATE: conventions.STATE_TYPES[conventions.ROBOT_STATE]}
CLOSED_URI = "http://127.0.0.1:1/"


class RospyNode:
    def __init__(self, master, name, published, subscribed):
        self.connection, remote = Pipe()
        with remote:
            self.process = ros1_master.start_ros1_node(remote, master.uri)
        self.connection.send((name, published, subscribed, {}))
        self.connection.recv()

    def publish_message(self, topic, message, type_name):
        self.connection.send(topic)
        self.connection.send_bytes(messages.convert_to_ros1(serialize_message(message), type_name))

    def receive_speeds(self):
        """Return the first velocity of each command, until none comes for 0.3 s."""
        speeds = []
        while self.connection.poll(0.3):
            data = messages.convert_to_cdr(self.connection.recv()[1], COMMANDS[LEFT_COMMAND])
            speeds.append(deserialize_message(data, JointCommand).command[0])
        return speeds


def describe_types(types):
    return {topic: ros1_master.describe_type(name) for topic, name in types.items()}


def send_speed(link, speed):
    link.send_message(LEFT_COMMAND, serialize_message(JointCommand(command=[speed], names=["a"])))


@pytest.fixture
def master(task):
    with ros1_master.run_master(task) as master:
        yield master


@pytest.fixture
def start_node(master):
    with contextlib.ExitStack() as stack:

        def start_node(name="robot", published=None, subscribed=COMMANDS):
            published = published or describe_types(STATE)
            node = RospyNode(master, name, published, describe_types(subscribed))
            stack.callback(node.process.wait)
            stack.callback(node.connection.close)
            return node

        yield start_node


@pytest.fixture
def received():
    return []


@pytest.fixture
def link(master, received):
    def receive_message(_, data):
        received.append(deserialize_message(data, AssemblyState).estop_source)
        time.sleep(0.05)

    with contextlib.closing(Link(master.uri, receive_message, lambda _: None)) as link:
        yield link


def wait_for_problem(link, text):
    wait_until(lambda: text in link.problem if text else not link.problem, 10)


def test_only_the_newest_of_a_backlog_is_delivered(start_node, link, received):
    robot = start_node()
    wait_for_problem(link, "")
    time.sleep(0.3)
    for number in range(1, 41):
        robot.publish_message(*STATE, AssemblyState(estop_source=number), *STATE.values())
        time.sleep(0.004)
    wait_until(lambda: 40 in received)
    assert received == sorted(received)
    assert len(received) < 15


def test_no_command_is_replayed_after_a_reconnect(master, start_node, link):
    robot = start_node()
    wait_for_problem(link, "")
    send_speed(link, 0.1)
    assert robot.receive_speeds() == [0.1]
    master.process.send_signal(signal.SIGSTOP)
    wait_for_problem(link, "does not answer")
    time.sleep(0.6)
    send_speed(link, 0.2)
    master.process.send_signal(signal.SIGCONT)
    wait_for_problem(link, "")
    send_speed(link, 0.3)
    assert robot.receive_speeds() == [0.3]


def test_a_second_commander_is_named_once_it_sends(start_node, link):
    start_node()
    other = start_node("wobbler", describe_types(COMMANDS), {})
    wait_for_problem(link, "")
    time.sleep(0.5)
    assert not link.problem
    other.publish_message(LEFT_COMMAND, JointCommand(command=[1.0]), COMMANDS[LEFT_COMMAND])
    wait_for_problem(link, "second commander, /wobbler")
    wait_for_problem(link, "")


def test_a_robot_that_does_not_connect_back_is_told_from_one_that_has_not_booted(master, link):
    wait_for_problem(link, "wait until the robot has booted")
    for topic in COMMANDS:
        master.peer.call_method("registerSubscriber", f"/{topic}", "*", CLOSED_URI)
    wait_for_problem(link, "has not connected back to 127.0.0.1")


def test_a_host_name_that_does_not_resolve_is_named(master, start_node, link, monkeypatch):
    def resolve_numeric_host(host):
        return socket.getaddrinfo(host, 0, socket.AF_INET, flags=socket.AI_NUMERICHOST)[0][4][0]

    monkeypatch.setattr(socket, "gethostbyname", resolve_numeric_host)
    start_node()
    uri = "http://011603p0009.local:1/"
    master.peer.call_method("registerPublisher", "/robot/joint_states", "*", uri)
    wait_for_problem(link, "'011603p0009.local' does not resolve")


def test_a_robot_with_older_messages_is_named(start_node, link):
    start_node(published={"robot/state": ("baxter_core_msgs/AssemblyState", "bool enabled")})
    wait_for_problem(link, "needs software 1.2.0")


def test_it_listens_only_on_the_robots_interface_and_leaves_no_registration(
    master, start_node, link
):
    start_node()
    wait_for_problem(link, "")
    sockets = psutil.Process().net_connections("tcp")
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    link.close()
    assert "baxter_drl" not in str(master.peer.call_method("getSystemState"))
