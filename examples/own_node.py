"""A policy as a ROS node of one's own, for policy:=external. Here it runs the shipped network.

python examples/own_node.py --ros-args -r __ns:=/sim
"""

import contextlib

import numpy as np
import rclpy
from baxter_drl_msgs.msg import Action, Observation
from rclpy.executors import ExternalShutdownException
from rclpy.qos import DurabilityPolicy, QoSProfile

from baxter_drl.policy.runtime import Policy


def main() -> None:
    rclpy.init()
    node, policy = rclpy.create_node("own_policy"), Policy("pretrained")
    qos = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    publisher = node.create_publisher(Action, "action", qos)

    def publish_action(message: Observation) -> None:
        left, right = (
            np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
            for image in (message.left, message.right)
        )
        joints = message.frames.reshape(5, 16)
        action, _ = policy({"left_image": left, "right_image": right, "joints": joints})
        header = {"episode": message.episode, "tick": message.tick, "time": message.time}
        publisher.publish(Action(**header, velocities=action[:14], grippers=action[14:]))

    node.create_subscription(Observation, "observation", publish_action, qos)
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


if __name__ == "__main__":
    main()
