"""camera: maps both hand cameras onto the policy's virtual camera, once each tick."""

import functools
import time

from baxter_drl_msgs.msg import ImagePair
from sensor_msgs.msg import Image

from baxter_drl.errors import UserError
from baxter_drl.robot.constants import SIDES
from baxter_drl.robot.pairing import ImagePairer
from baxter_drl.ros.baxter.camera_listener import CameraListener
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode, Diagnostics, run_node
from baxter_drl.ros.common.messages import convert_to_image_message
from baxter_drl.ros.launch.isolation import is_replay
from baxter_drl.task.camera import VirtualView

_IMAGE_TIMEOUT = 1.0  # s, for the diagnostics; the guard has its own


class CameraNode(BaseNode):
    """Publishes `observation/images`."""

    def __init__(self) -> None:
        super().__init__("camera")
        camera = self.load_configuration().task.camera
        rotations = self.read_parameter(
            "turns", [0.0] * 6, "Each camera's rotation vector in the mount that the policy knows."
        )
        is_recorded = is_replay(self.get_namespace())
        self._views = [VirtualView(camera, r, is_recorded) for r in (rotations[:3], rotations[3:])]
        self._cameras = [
            CameraListener(self, side, functools.partial(self._receive_image, arm))
            for arm, side in enumerate(SIDES)
        ]
        self._pairer = ImagePairer()
        self._publisher = topics.IMAGES.create_publisher(self)
        self._receive_times = [0, 0]
        self._pair_count = 0
        self._projected_images: list[Image | None] = [None, None]
        self._problem: str | None = None

    def get_diagnostics(self) -> Diagnostics:
        values = {"pairs": self._pair_count}
        for camera, receive_time in zip(self._cameras, self._receive_times, strict=True):
            if time.monotonic_ns() - receive_time > _IMAGE_TIMEOUT * 1e9:
                return f"{camera.topic} has had no message for {_IMAGE_TIMEOUT:g} s", values
        return self._problem, values

    def _receive_image(self, arm: int) -> None:
        now = self._receive_times[arm] = time.monotonic_ns()
        self._projected_images[arm] = None
        # The first image of a pair is projected while the second is still in transit.
        if not (self.stepped or self._pairer.is_frame_needed(now)):
            return
        camera = self._cameras[arm]
        try:
            pixels = self._views[arm].project_frame(camera.decode_latest_frame())
        except UserError as error:
            self._problem = str(error)
            return
        self._projected_images[arm] = convert_to_image_message(pixels, camera.image.header)
        pair_time = self._get_common_stamp() if self.stepped else self._pairer.add_frame(arm, now)
        left, right = self._projected_images
        if pair_time is not None and left and right:
            self._publisher.publish(ImagePair(time=pair_time, arrived=now, left=left, right=right))
            self._problem = None
            self._pair_count += 1

    def _get_common_stamp(self) -> int | None:
        left, right = self._projected_images
        if left and right and left.header.stamp == right.header.stamp:
            return self.get_receive_time(left.header.stamp)
        return None


if __name__ == "__main__":
    run_node("camera", CameraNode)
