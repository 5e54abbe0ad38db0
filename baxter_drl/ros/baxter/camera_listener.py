"""Receives one hand camera's images, from a reliable or a best-effort publisher."""

from collections.abc import Callable

from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import CameraInfo, Image

from baxter_drl.errors import UserError
from baxter_drl.robot import conventions
from baxter_drl.robot.images import CameraFrame, decode_frame
from baxter_drl.ros.common.base import BaseNode

_MATCH_PERIOD = 0.25  # s


class CameraListener:
    """Keeps the newest `image`, and calls `on_image` after each."""

    def __init__(self, node: BaseNode, side: str, on_image: Callable[[], None]) -> None:
        self._on_image = on_image
        self.topic = conventions.IMAGE.format(side)
        self.image: Image = None
        self._info: CameraInfo | None = None
        best_effort = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
        node.create_subscription(
            CameraInfo, conventions.CAMERA_INFO.format(side), self._receive_info, best_effort
        )
        ImageSubscription(node, self.topic, self._receive_image)

    def decode_latest_frame(self) -> CameraFrame:
        """Return the newest image, with its intrinsics."""
        if self._info is None:
            raise UserError(f"the camera_info of {self.topic} never came: bridge that topic too")
        return decode_frame(self.image, self._info, self.topic)

    def _receive_info(self, info: CameraInfo) -> None:
        self._info = info

    def _receive_image(self, image: Image) -> None:
        self.image = image
        self._on_image()


class ImageSubscription:
    """Follows the publisher's reliability.

    Best effort loses large images, and reliable receives nothing from a best-effort camera.
    """

    def __init__(
        self, node: BaseNode, topic: str, callback: Callable[..., None], raw: bool = False
    ) -> None:
        self._node = node
        self._topic = topic
        self._callback = callback
        self._raw = raw
        self._subscription: Subscription | None = None
        self._match_publishers()
        node.create_steady_timer(_MATCH_PERIOD, self._match_publishers)

    def _match_publishers(self) -> None:
        offers = self._node.get_publishers_info_by_topic(self._node.resolve_topic_name(self._topic))
        reliability = ReliabilityPolicy.BEST_EFFORT
        if all(offer.qos_profile.reliability != reliability for offer in offers):
            reliability = ReliabilityPolicy.RELIABLE
        if self._subscription and self._subscription.qos_profile.reliability == reliability:
            return
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        qos = QoSProfile(depth=5 if self._raw else 1, reliability=reliability)
        self._subscription = self._node.create_subscription(
            Image, self._topic, self._callback, qos, raw=self._raw
        )
