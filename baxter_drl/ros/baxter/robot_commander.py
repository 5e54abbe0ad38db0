"""Turns the guard's commands into Baxter's messages."""

import json
import time

import numpy as np
from baxter_core_msgs.msg import EndEffectorCommand, JointCommand
from rclpy.publisher import Publisher
from std_msgs.msg import Bool, Float64

from baxter_drl.arrays import Array
from baxter_drl.robot import conventions
from baxter_drl.robot.command import GripperCommand, RobotCommand
from baxter_drl.robot.constants import JOINT_COUNT, JOINT_NAMES, TICK_NS
from baxter_drl.robot.readings import Readings
from baxter_drl.robot.response import Response
from baxter_drl.robot.safety.guard import MAX_PAUSE
from baxter_drl.ros.common.base import BaseNode
from baxter_drl.ros.common.topics import LATEST


def create_joint_commands(velocities: Array) -> list[JointCommand]:
    """Return the left and the right message for 14 `velocities` in rad/s."""
    return [
        JointCommand(
            mode=JointCommand.VELOCITY_MODE,
            names=JOINT_NAMES[arm],
            command=velocities[arm].tolist(),
        )
        for arm in (slice(0, 7), slice(7, 14))
    ]


def create_gripper_command(
    gripper_command: GripperCommand, gripper_id: int, sequence: int
) -> EndEffectorCommand:
    """Return the message for the gripper with `gripper_id`."""
    arguments = json.dumps(gripper_command.arguments) if gripper_command.arguments else ""
    return EndEffectorCommand(
        id=gripper_id,
        command=gripper_command.command,
        args=arguments,
        sender="baxter_drl",
        sequence=sequence,
    )


class RobotCommander:
    """The publishers of Baxter's command topics."""

    def __init__(self, node: BaseNode, readings: Readings, period: float) -> None:
        """`period` is the longest time between two commands, in seconds."""
        self._period = period
        self._pulse_residuals: Array = np.zeros(JOINT_COUNT)
        self._pulse_surplus: Array = np.zeros(JOINT_COUNT)  # rad/s over the last velocities
        self._command_time = 0
        self._readings = readings
        self._arms = node.create_sided_publishers(JointCommand, conventions.JOINT_COMMAND, 1)
        self._grippers = node.create_sided_publishers(
            EndEffectorCommand, conventions.GRIPPER_COMMAND, 1
        )
        self._timeouts = node.create_sided_publishers(Float64, conventions.COMMAND_TIMEOUT, LATEST)
        self._enable = node.create_publisher(Bool, conventions.ENABLE, 1)
        # Each gripper's last command, its sequence number, and when it was sent.
        self._last_gripper_commands: list[tuple[GripperCommand | None, int, int]] = [
            (None, 0, 0)
        ] * 2
        self._timeout_send_time = 0

    def send_command(self, command: RobotCommand, now: int) -> None:
        """Publish `command`, which the guard computed at `now` in ns."""
        if command.velocities is not None:
            if now - self._timeout_send_time > 2 * TICK_NS:
                self._timeout_send_time = now
                for publisher in self._timeouts:
                    publisher.publish(Float64(data=conventions.TIMEOUT))
            velocities = self._shape_velocities(command.velocities, command.response, now)
            messages = create_joint_commands(velocities)
            for publisher, message in zip(self._arms, messages, strict=True):
                _publish_if_fresh(publisher, message, now)
        if command.enable:
            self._enable.publish(Bool(data=True))
        for arm, gripper_command in enumerate(command.grippers):
            self._send_gripper(arm, gripper_command, now)

    def _shape_velocities(self, velocities: Array, response: Response, now: int) -> Array:
        """A new action is sent between two cycles, so the last pulses may have been cut short."""
        shortfall = max(self._period - (now - self._command_time) / 1e9, 0)
        residuals = self._pulse_residuals + self._pulse_surplus * shortfall
        pulses, self._pulse_residuals = response.shape_velocities(
            velocities, residuals, self._period
        )
        self._pulse_surplus = pulses - velocities / response.gains
        self._command_time = now
        return pulses

    def _send_gripper(self, arm: int, gripper_command: GripperCommand | None, now: int) -> None:
        """Send a new command at once, and again each tick until the gripper acknowledges it."""
        last, sequence, send_time = self._last_gripper_commands[arm]
        gripper = self._readings.grippers[arm]
        if gripper_command != last:
            sequence = max(sequence, gripper.sequence) % 2**31 + 1
        elif gripper.sequence == sequence or now - send_time < TICK_NS:
            return
        self._last_gripper_commands[arm] = gripper_command, sequence, now
        if gripper_command:
            command = create_gripper_command(gripper_command, gripper.id, sequence)
            _publish_if_fresh(self._grippers[arm], command, now)


def _publish_if_fresh(publisher: Publisher, command: object, decision_time: int) -> None:
    """This process may have been paused since it decided on the command."""
    if time.monotonic_ns() - decision_time < MAX_PAUSE:
        publisher.publish(command)
