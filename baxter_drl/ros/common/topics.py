"""The topics and services between our own nodes. Names are relative."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from baxter_drl_msgs import msg
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.subscription import Subscription
from std_msgs.msg import String

from baxter_drl.robot import graph_topics

# Each topic holds its latest value, so that a node that joins late misses nothing that matters.
# Every message says which time it belongs to.
LATEST = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@dataclass(frozen=True)
class Topic:
    """A topic with the `LATEST` quality of service."""

    name: str
    type: Any

    def create_publisher(self, node: Node) -> Publisher:
        """Return a publisher on `node`."""
        return node.create_publisher(self.type, self.name, LATEST)

    def create_subscription(self, node: Node, callback: Callable[[Any], None]) -> Subscription:
        """Return a subscription on `node`."""
        return node.create_subscription(self.type, self.name, callback, LATEST)


class LatestMessage:
    """Keeps a topic's newest message, and calls `on_message` after each."""

    def __init__(
        self, node: Node, topic: Topic, on_message: Callable[[], None] = lambda: None
    ) -> None:
        self.message = topic.type()
        self._on_message = on_message
        topic.create_subscription(node, self._receive_message)

    def _receive_message(self, message: Any) -> None:
        self.message = message
        self._on_message()


ABOUT = Topic(graph_topics.ABOUT, String)
EPISODE = Topic(graph_topics.EPISODE, msg.Episode)
IMAGES = Topic(graph_topics.IMAGES, msg.ImagePair)
JOINTS = Topic(graph_topics.JOINTS, msg.JointHistory)
OBSERVATION = Topic(graph_topics.OBSERVATION, msg.Observation)
ACTION = Topic(graph_topics.ACTION, msg.Action)
PART_POSES = Topic(graph_topics.PART_POSES, msg.PartPoses)
PROGRESS = Topic(graph_topics.PROGRESS, msg.Progress)
GUARD_STATE = Topic(graph_topics.GUARD_STATE, msg.GuardState)
LINK_STATE = Topic(graph_topics.LINK_STATE, String)
RECORDER_STATE = Topic(graph_topics.RECORDER_STATE, msg.RecorderState)
GROUND_TRUTH = Topic(graph_topics.GROUND_TRUTH, msg.GroundTruth)

OVERVIEW = "simulator/overview"
RESET = "simulator/reset"
STEP = "simulator/step"
FAULT = "simulator/fault"
OPERATOR = "runner/{}"  # and a command, such as prepare
