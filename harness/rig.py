"""The processes of `real_robot_policy stand_in:=true`, started one by one and watched by topic.

A launch stops everything when one node dies. Here the stand-in lives on, as a robot would.
"""

import contextlib
import dataclasses
import functools
import posixpath
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from baxter_core_msgs.msg import EndEffectorCommand, EndpointState, JointCommand
from baxter_drl_msgs.srv import Fault
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.client import Client
from rclpy.experimental import EventsExecutor
from rclpy.qos import QoSProfile
from rclpy.task import Future
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from baxter_drl.arrays import Array
from baxter_drl.bags.contents import convert_from_pose_message
from baxter_drl.robot import conventions
from baxter_drl.robot.constants import JOINT_NAMES, SIDES
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode, create_client_node
from baxter_drl.ros.common.threads import spin_in_thread
from baxter_drl.ros.launch.launches import LAUNCHES
from baxter_drl.ros.launch.plan import Process, Stage
from baxter_drl.ros.launch.starter import Child, start_process, stop_processes

T = TypeVar("T")


def wait_until(condition: Callable[[], T | None], timeout: float = 30) -> T:
    """Return the first true value of `condition`. Raises `TimeoutError` after `timeout` s."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition} did not come true within {timeout} s")
        time.sleep(0.005)
    return result


def subscribe_with_queue(
    node: BaseNode, topic: topics.Topic, callback: Callable[[Any], None]
) -> None:
    """Subscribe so that no message is lost while this process waits for a core."""
    qos = QoSProfile(depth=50, durability=topics.LATEST.durability)
    node.create_subscription(topic.type, topic.name, callback, qos)


def _call_with_retries(client: Client, request: object) -> Any:
    """Repeat the request, because DDS takes a killed server for a live one for 20 s."""
    wait_until(client.service_is_ready)
    for _ in range(5):
        with contextlib.suppress(TimeoutError):
            return wait_until(client.call_async(request).result, 2)
    raise TimeoutError(f"{client.srv_name} does not answer")


class Trace:
    """Values, each with the steady time at which it arrived."""

    def __init__(self) -> None:
        self._entries: list[tuple[float, Any]] = []

    def add_value(self, value: Any) -> None:
        """Append `value` at the present time."""
        self._entries.append((time.monotonic(), value))

    def get_entries(self, start: float, end: float = np.inf) -> list[tuple[float, Any]]:
        """Return the times and the values from `start` to `end`."""
        return [entry for entry in self._entries[:] if start <= entry[0] <= end]

    def get_values(self, start: float = 0, end: float = np.inf) -> Array:
        """Return the values from `start` to `end`."""
        return np.array([value for _, value in self.get_entries(start, end)])

    def clear_entries(self) -> None:
        """Drop all but the newest value."""
        del self._entries[:-1]

    @property
    def last(self) -> Any:
        """The newest value, or None."""
        return self._entries[-1][1] if self._entries else None


class Rig:
    """The launch's processes by name, and traces of the stand-in's topics."""

    def __init__(
        self, node: BaseNode, stage: Stage, directory: Path, robot_namespace: str = ""
    ) -> None:
        """`robot_namespace` is the stand-in's, if that is not the one of `node`."""
        self.robot_namespace = robot_namespace or node.get_namespace()
        self.node = node
        self._stage = stage
        self.directory = directory
        self.processes: dict[str, Child] = {}
        self.diagnostics: dict[str, DiagnosticStatus] = {}
        self.speeds, self.gripper_commands = Trace(), Trace()  # each command's largest velocity
        self.angles, self.hands, self.guard = Trace(), [Trace(), Trace()], Trace()
        self._subscriptions: list[Any] = []

        def add_subscription(
            message_type: type, topic: str, callback: Callable[[Any], None]
        ) -> None:
            name = posixpath.join(self.robot_namespace, topic)
            self._subscriptions.append(node.create_subscription(message_type, name, callback, 50))

        add_subscription(JointState, conventions.JOINT_STATES, self._receive_joints)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._receive_diagnostics, 50)
        for side, hand in zip(SIDES, self.hands, strict=True):
            add_subscription(
                JointCommand, conventions.JOINT_COMMAND.format(side), self._receive_command
            )
            gripper = conventions.GRIPPER_COMMAND.format(side)
            add_subscription(EndEffectorCommand, gripper, self.gripper_commands.add_value)
            endpoint = conventions.ENDPOINT_STATE.format(side)
            add_subscription(
                EndpointState, endpoint, functools.partial(self._receive_endpoint, hand)
            )
        subscribe_with_queue(node, topics.GUARD_STATE, self.guard.add_value)
        self._fault = node.create_client(Fault, f"{self.robot_namespace}/{topics.FAULT}")
        self._clients = {
            name: node.create_client(Trigger, topics.OPERATOR.format(name))
            for name in ("prepare", "start", "stop", "release", "untuck")
        }

    def unsubscribe_robot_topics(self, keeps_commands: bool = False) -> None:
        """Follow only the guard and the diagnostics, which leaves the processor to the nodes."""
        for subscription in self._subscriptions:
            if not (keeps_commands and subscription.msg_type is JointCommand):
                self.node.destroy_subscription(subscription)

    def get_planned_process(self, name: str) -> Process:
        """Return the launch's process `name`."""
        [process] = [process for process in self._stage.processes if process.name == name]
        return process

    def spawn_node(self, name: str, alias: str = "", script: str = "", **parameters: str) -> None:
        """Start the node `name`. A Python `script` replaces its module."""
        process = self.get_planned_process(name)
        arguments = list(process.arguments)
        for key, value in parameters.items():
            arguments += ["-p", f"{key}:={value}"]
        program = [sys.executable, "-P", "-c", script] if script else process.program
        self.spawn_process(
            dataclasses.replace(process, name=alias or name, program=program, arguments=arguments)
        )

    def spawn_process(self, process: Process) -> None:
        """Start `process` in the launch's environment."""
        with open(self.directory / "log.txt", "ab") as log:
            self.processes[process.name] = start_process(self._stage, process, log)

    def launch_nodes(self, **parameters: str) -> None:
        """Start each process that is not running."""
        for process in self._stage.processes:
            if process.name not in self.processes:
                self.spawn_node(process.name, **parameters)

    def end_nodes(self, *names: str) -> None:
        """Stop the processes `names`."""
        stop_processes([self.processes.pop(name) for name in names])

    def call_async(self, command: str) -> Future:
        """Send the operator's `command`, and return the future of its reply."""
        wait_until(self._clients[command].service_is_ready)
        return self._clients[command].call_async(Trigger.Request())

    def call_service(self, command: str) -> Trigger.Response:
        """Return the reply to `command`, once the runner has started."""

        def get_final_reply() -> Trigger.Response | None:
            reply = wait_until(self.call_async(command).result, 90)
            return None if "starting up" in reply.message else reply

        return wait_until(get_final_reply)

    def call_checked(self, *commands: str) -> None:
        """Send each of `commands`. Raises `RuntimeError` if one fails."""
        for command in commands:
            if not (reply := self.call_service(command)).success:
                raise RuntimeError(f"{command}: {reply.message}")

    def inject_fault(self, name: str) -> None:
        """Start the stand-in's fault `name`."""
        if not _call_with_retries(self._fault, Fault.Request(name=name)).success:
            raise ValueError(name)

    def reset_and_prepare(self) -> None:
        """Leave a prepared robot, new parts and empty traces."""
        _call_with_retries(self._clients["stop"], Trigger.Request())
        self.inject_fault("home")
        time.sleep(0.15)  # for the grippers' next report
        self.call_checked("prepare")
        self.clear_traces()

    def start_episode(self) -> Future:
        """Start an episode, and return its reply's future once the arms are commanded."""
        reply = self.call_async("start")
        wait_until(lambda: self.is_moving() or reply.done())
        if reply.done():
            raise RuntimeError(f"start: {reply.result().message}")
        return reply

    def is_moving(self) -> bool:
        """Return whether a joint was commanded over 0.1 rad/s in the last 50 ms."""
        return bool(self.speeds.get_values(time.monotonic() - 0.05).max(initial=0) > 0.1)

    def count_assemblies(self) -> int:
        """Return the simulator's own count, from its next diagnostics."""
        self.diagnostics.pop("simulator", None)
        status = wait_until(lambda: self.diagnostics.get("simulator"))
        return int({pair.key: pair.value for pair in status.values}["assemblies"])

    def clear_traces(self) -> None:
        """Clear every trace."""
        for trace in (self.speeds, self.gripper_commands, self.angles, self.guard, *self.hands):
            trace.clear_entries()

    def _receive_joints(self, state: JointState) -> None:
        if len(state.name) > 1:
            angles = dict(zip(state.name, state.position, strict=True))
            self.angles.add_value([angles[name] for name in JOINT_NAMES])

    def _receive_command(self, command: JointCommand) -> None:
        self.speeds.add_value(max(map(abs, command.command)))

    def _receive_endpoint(self, trace: Trace, state: EndpointState) -> None:
        trace.add_value(convert_from_pose_message(state.pose)[:3, 3])

    def _receive_diagnostics(self, report: DiagnosticArray) -> None:
        for status in report.status:
            namespace, _, name = status.name.rpartition("/")
            if (namespace or "/") in (self.robot_namespace, self.node.get_namespace()):
                self.diagnostics[name] = status


@contextlib.contextmanager
def open_rig(directory: Path, **arguments: object) -> Iterator[Rig]:
    """Yield a rig for the launch's `arguments`. No process runs yet."""
    given = {key: str(value) for key, value in arguments.items()}
    stages = LAUNCHES["real_robot_policy"].plan_stages(
        given | {"stand_in": "true", "out": str(directory)}
    )
    stage = next(stages)
    namespace = stage.processes[0].arguments[2].removeprefix("__ns:=")
    with spin_client_node("rig", namespace) as node:
        rig = Rig(node, stage, directory)
        try:
            yield rig
        finally:
            rig.end_nodes(*rig.processes)
            next(stages, None)


@contextlib.contextmanager
def spin_client_node(name: str, namespace: str) -> Iterator[BaseNode]:
    """Yield a node whose callbacks run in a thread."""
    with create_client_node(name, namespace) as node, spin_in_thread(node, EventsExecutor()):
        yield node
