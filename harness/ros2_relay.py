"""A robot's end of the images and commands in ROS 2, as `ros1_node.py` is in ROS 1.

It republishes the stand-in's images, which are remapped to `SOURCE_PREFIX`. Each image and joint
command appends its topic and steady time to the file `times`.
"""

import functools
import time

from baxter_core_msgs.msg import JointCommand
from rclpy.publisher import Publisher
from sensor_msgs.msg import Image

from baxter_drl.robot.constants import SIDES
from baxter_drl.robot.conventions import IMAGE, JOINT_COMMAND
from baxter_drl.ros.common.base import BaseNode, run_node

SOURCE_PREFIX = "relay/"


class RelayNode(BaseNode):
    """Messages pass as bytes."""

    def __init__(self) -> None:
        super().__init__("relay")
        self._path = self.read_parameter("times", "", "The file that gets the times.")
        for side in SIDES:
            image, command = IMAGE.format(side), JOINT_COMMAND.format(side)
            relay = functools.partial(self._relay_image, self.create_publisher(Image, image, 1))
            self.create_subscription(Image, SOURCE_PREFIX + image, relay, 1, raw=True)
            log = functools.partial(self._receive_command, command)
            self.create_subscription(JointCommand, command, log, 1, raw=True)

    def _relay_image(self, publisher: Publisher, data: bytes) -> None:
        self._log_time(publisher.topic)
        publisher.publish(data)

    def _receive_command(self, topic: str, _: bytes) -> None:
        self._log_time(topic)

    def _log_time(self, topic: str) -> None:
        now = time.monotonic()
        with open(self._path, "a") as file:
            file.write(f"{topic} {now}\n")


if __name__ == "__main__":
    run_node("relay", RelayNode)
