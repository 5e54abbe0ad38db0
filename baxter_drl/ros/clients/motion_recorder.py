"""Records the commands, the joints and the images while the guard excites the joints."""

import functools
import time
from collections.abc import Mapping

import numpy as np
from baxter_core_msgs.msg import EndEffectorState, JointCommand
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image, JointState

from baxter_drl.calibration.dynamics import Recording
from baxter_drl.robot import conventions
from baxter_drl.robot.constants import SIDES
from baxter_drl.robot.images import decode_image
from baxter_drl.robot.readings import Readings
from baxter_drl.robot.safety.latency import create_thumbnail
from baxter_drl.ros.baxter.camera_listener import ImageSubscription
from baxter_drl.ros.common.base import BaseNode
from baxter_drl.ros.common.messages import convert_from_stamp

_DEEP_QUEUE = QoSProfile(depth=500, reliability=ReliabilityPolicy.BEST_EFFORT)
_THUMBNAIL_STRIDE = 4  # pixels

_Info = Mapping[str, int]


class MotionRecorder:
    """It only subscribes. Times are DDS's own, so that a busy executor does not shift them."""

    def __init__(self, node: BaseNode) -> None:
        self.recording = Recording()
        self._readings = Readings()
        node.create_subscription(
            JointState, conventions.JOINT_STATES, self._receive_joints, _DEEP_QUEUE
        )
        for arm, side in enumerate(SIDES):
            for message_type, topic, callback in (
                (JointCommand, conventions.JOINT_COMMAND, self._receive_command),
                (EndEffectorState, conventions.GRIPPER_STATE, self._receive_gripper),
            ):
                node.create_subscription(
                    message_type, topic.format(side), functools.partial(callback, arm), _DEEP_QUEUE
                )
            ImageSubscription(
                node, conventions.IMAGE.format(side), functools.partial(self._receive_image, arm)
            )

    def is_commanded(self) -> bool:
        """Return whether a command came within the robot's timeout."""
        commands = self.recording.commands[0]
        return bool(commands) and time.time_ns() - commands[-1][0] < conventions.TIMEOUT * 1e9

    def _receive_joints(self, state: JointState, info: _Info) -> None:
        if self._readings.merge_joints(0, state.name, state.position):
            self.recording.angles.append((info["received_timestamp"], self._readings.angles.copy()))
            self.recording.angle_stamps.append(convert_from_stamp(state.header.stamp))

    def _receive_command(self, arm: int, command: JointCommand, info: _Info) -> None:
        self.recording.commands[arm].append((info["received_timestamp"], np.array(command.command)))

    def _receive_gripper(self, arm: int, state: EndEffectorState, info: _Info) -> None:
        self.recording.grippers[arm].append((info["received_timestamp"], state.position))

    def _receive_image(self, arm: int, image: Image, info: _Info) -> None:
        pixels, rgb_channels = decode_image(image, conventions.IMAGE.format(SIDES[arm]))
        sample = pixels[::_THUMBNAIL_STRIDE, ::_THUMBNAIL_STRIDE, rgb_channels]
        thumbnail = create_thumbnail(np.ascontiguousarray(sample))
        self.recording.thumbnails[arm].append((info["received_timestamp"], thumbnail))
