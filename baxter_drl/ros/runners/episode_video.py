"""Records a video of one stepped episode: the overview, with both hand cameras beside it."""

from pathlib import Path

import cv2
import numpy as np
from baxter_drl_msgs.msg import ImagePair
from sensor_msgs.msg import Image

from baxter_drl.arrays import Array
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode
from baxter_drl.ros.common.messages import convert_from_image_message, convert_from_stamp
from baxter_drl.video import VideoWriter, combine_views

_FINAL_FRAME_COUNT = 10  # frames that show the end


class EpisodeVideo:
    """Collects frames from its creation on."""

    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self._overviews: dict[int, Array] = {}  # as JPEG
        self._hand_views: dict[int, Array] = {}
        self._subscriptions = [
            node.create_subscription(Image, topics.OVERVIEW, self._receive_overview, 10),
            topics.IMAGES.create_subscription(node, self._receive_hand_views),
        ]

    def write_video(self, path: Path) -> None:
        """Stop collecting, and write the WebM file `path`."""
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)
        times = sorted(self._overviews.keys() & self._hand_views.keys())
        video = VideoWriter(path)
        for time in times + times[-1:] * _FINAL_FRAME_COUNT:
            overview = np.asarray(cv2.imdecode(self._overviews[time], cv2.IMREAD_COLOR))
            video.add_frame(combine_views(overview, self._hand_views[time]))
        video.close()

    def _receive_overview(self, image: Image) -> None:
        time = convert_from_stamp(image.header.stamp)
        self._overviews[time] = cv2.imencode(".jpg", convert_from_image_message(image))[1]

    def _receive_hand_views(self, pair: ImagePair) -> None:
        self._hand_views[pair.time] = np.array(
            [convert_from_image_message(pair.left), convert_from_image_message(pair.right)]
        )
