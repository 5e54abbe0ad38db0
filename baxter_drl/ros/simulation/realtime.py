"""The simulator running free on the wall clock, commanded on Baxter's topics."""

import contextlib
import functools
import time
from typing import NamedTuple

import numpy as np
from baxter_core_msgs.msg import AssemblyState, EndEffectorCommand, JointCommand
from baxter_drl_msgs.srv import Fault
from builtin_interfaces.msg import Time
from rclpy.experimental import EventsExecutor
from rclpy.publisher import Publisher
from std_msgs.msg import Bool, Float64

from baxter_drl.arrays import Array
from baxter_drl.robot import conventions
from baxter_drl.robot.constants import JOINT_COUNT, SIDES
from baxter_drl.ros.baxter.robot_publishers import RobotPublishers
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode, Diagnostics
from baxter_drl.ros.common.messages import convert_to_stamp
from baxter_drl.ros.common.threads import create_side_node, spin_in_thread
from baxter_drl.sim.protocol import COMMAND_PERIOD
from baxter_drl.sim.stand_in.backlog import DelayLine
from baxter_drl.sim.stand_in.free_running import FAULTS, FreeRunningRobot


class _Sample(NamedTuple):
    readings: Array  # (16,)
    forces: Array  # (2, 3) in N
    stamp: Time


class RealTimeSimulation:
    """The arms and grippers. Subclasses add the cameras."""

    clock_error = 0  # ns
    force_bias: Array = np.zeros((2, 3))

    def __init__(
        self, node: BaseNode, robot: FreeRunningRobot, publishers: RobotPublishers
    ) -> None:
        self._node = node
        self.robot = robot
        self.publishers = publishers
        self._send_times: dict[str, float] = {}
        self._second_state_publisher: Publisher | None = None
        self._samples: DelayLine[_Sample] = DelayLine()
        # Joint commands take effect when they arrive, even while an image is being rendered.
        receiver = create_side_node(node, "commands")
        for arm, side in enumerate(SIDES):
            receiver.create_subscription(
                JointCommand,
                conventions.JOINT_COMMAND.format(side),
                functools.partial(self._receive_joint_command, arm),
                1,
            )
            for message_type, topic, callback in (
                (EndEffectorCommand, conventions.GRIPPER_COMMAND, self._receive_gripper_command),
                (Float64, conventions.COMMAND_TIMEOUT, self._receive_timeout),
            ):
                node.create_subscription(
                    message_type, topic.format(side), functools.partial(callback, arm), 1
                )
        node.create_subscription(Bool, conventions.ENABLE, self._receive_enable, 1)
        node.create_service(Fault, topics.FAULT, self._handle_fault)
        node.create_steady_timer(COMMAND_PERIOD, self._run_cycle)
        self._threads = contextlib.ExitStack()
        self._threads.enter_context(spin_in_thread(receiver, EventsExecutor()))

    def get_diagnostics(self) -> Diagnostics:
        return None, {"seed": self.robot.seed, "assemblies": self.robot.assembly_count}

    def close(self) -> None:
        self._threads.close()
        self.robot.workcell.close()

    def create_stamp(self, age: float = 0.0) -> Time:
        """Return the time of `age` seconds ago on the robot's clock."""
        return convert_to_stamp(time.time_ns() + self.clock_error - round(age * 1e9))

    def handle_tick(self) -> None:
        """Called after each 0.1 s of simulated time."""

    def _run_cycle(self) -> None:
        robot, publishers, now = self.robot, self.publishers, time.monotonic()
        has_ticked = robot.step_until(now)
        if robot.is_frozen(now):
            return
        forces = robot.workcell.forces[0] + self.force_bias
        forces[0, 0] += 20 * ("force" in robot.faults)
        stamp = self.create_stamp(robot.get_state_age(time.monotonic()))
        self._samples.add_value(now, _Sample(robot.workcell.get_readings()[0], forces, stamp))

        def get_sample(topic_group: str) -> _Sample:
            return self._samples.get_value(robot.get_delay(topic_group, now))

        if "no_joints" not in robot.faults:
            readings, _, stamp = get_sample("joints")
            publishers.publish_joints(
                readings[:JOINT_COUNT] + (np.nan if "nan" in robot.faults else 0), stamp
            )
        if self._is_due("endpoints", 0.02, now):
            readings, forces, stamp = get_sample("endpoints")
            publishers.publish_endpoints(readings[:JOINT_COUNT], forces, stamp)
            publishers.publish_state(robot.firmware)
        if self._is_due("grippers", 0.04, now):
            readings, _, stamp = get_sample("grippers")
            publishers.publish_grippers(
                readings[JOINT_COUNT:], robot.firmware, stamp, "gripper_error" in robot.faults
            )
        if self._is_due("switches", 0.03, now):
            if "no_cuffs" not in robot.faults:
                publishers.publish_cuffs("cuff" in robot.faults)
            controller, stamp = robot.workcell.controller, get_sample("collisions").stamp
            if "no_collisions" not in robot.faults:
                is_paused = controller.is_paused[0] | (False, "impact" in robot.faults)
                publishers.publish_collisions(stamp, is_paused)
            if "no_avoidance" not in robot.faults:
                is_avoiding_arm = controller.is_avoiding_arm[0] | ("avoidance" in robot.faults)
                publishers.publish_avoidance(
                    stamp, is_avoiding_arm, controller.is_avoiding_torso[0]
                )
        if has_ticked:
            self.handle_tick()

    def _is_due(self, topic_group: str, period: float, now: float) -> bool:
        """Go by the clock, because a busy machine runs fewer cycles."""
        if now - self._send_times.get(topic_group, -np.inf) < period - COMMAND_PERIOD / 2:
            return False
        self._send_times[topic_group] = now
        return True

    def _receive_joint_command(self, arm: int, command: JointCommand) -> None:
        if not self.robot.is_frozen(now := time.monotonic()):
            self.robot.pending_commands.append((arm, command, now))

    def _receive_gripper_command(self, arm: int, command: EndEffectorCommand) -> None:
        if (
            not self.robot.is_frozen(now := time.monotonic())
            and "deaf_grippers" not in self.robot.faults
        ):
            self.robot.firmware.grippers[arm].handle_command(command, now)

    def _receive_timeout(self, arm: int, timeout: Float64) -> None:
        self.robot.firmware.timeouts[arm] = timeout.data

    def _receive_enable(self, request: Bool) -> None:
        self.robot.firmware.enabled = request.data and not self.robot.firmware.stopped

    def _handle_fault(self, request: Fault.Request, response: Fault.Response) -> Fault.Response:
        if request.name not in FAULTS:
            response.message = f"there is no fault '{request.name}': use {', '.join(FAULTS)}"
            return response
        self.robot.set_fault(request.name, time.monotonic())
        if self._second_state_publisher:
            self._node.destroy_publisher(self._second_state_publisher)
            self._second_state_publisher = None
        if "second_robot" in self.robot.faults:
            self._second_state_publisher = self._node.create_publisher(
                AssemblyState, conventions.ROBOT_STATE, 1
            )
        response.success, response.message = True, FAULTS[request.name]
        return response
