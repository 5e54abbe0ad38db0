"""Opens both hand cameras at a size that covers the policy's view."""

from baxter_core_msgs.msg import CameraSettings
from baxter_core_msgs.srv import CloseCamera, ListCameras, OpenCamera

from baxter_drl.errors import UserError
from baxter_drl.robot import conventions
from baxter_drl.robot.constants import SIDES
from baxter_drl.robot.safety.rules import MAX_AGE
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode
from baxter_drl.ros.common.episodes import EpisodeCoordinator

_TIMEOUT = 10.0  # s
_RETRY_PERIOD = 0.5  # s


class CameraSetup:
    """A client of Baxter's camera services."""

    def __init__(self, node: BaseNode, episodes: EpisodeCoordinator) -> None:
        self._node = node
        self._episodes = episodes
        self._images = topics.LatestMessage(node, topics.IMAGES)
        self._list = node.create_client(ListCameras, conventions.LIST_CAMERAS)
        self._open = node.create_client(OpenCamera, conventions.OPEN_CAMERA)
        self._close = node.create_client(CloseCamera, conventions.CLOSE_CAMERA)

    async def open_cameras(self) -> None:
        """Return once images arrive. Raises `UserError` if they do not."""
        wait_until = self._episodes.wait_until
        if await wait_until(self._has_fresh_images, 0.3):
            return
        # One bridge has no camera services. Its user opens the cameras from ROS 1.
        await wait_until(
            lambda: self._has_fresh_images() or self._list.service_is_ready(), _TIMEOUT
        )
        if not self._has_fresh_images() and self._list.service_is_ready():
            await self._open_hand_cameras()
            await wait_until(self._has_fresh_images, _TIMEOUT)
        if not self._has_fresh_images():
            raise UserError(
                f"the hand cameras sent no usable images in {_TIMEOUT:g} s: run baxter-drl check"
            )

    def _has_fresh_images(self) -> bool:
        return bool(self._node.get_receive_time() - self._images.message.time < MAX_AGE)

    async def _list_powered_cameras(self) -> list[str]:
        """The list is empty while the link cannot reach the service, as on a booting robot."""
        for _ in range(round(_TIMEOUT / _RETRY_PERIOD)):
            reply = await self._episodes.call_service(self._list, ListCameras.Request(), _TIMEOUT)
            if reply.cameras:
                return list(reply.cameras)
            await self._episodes.sleep_for(_RETRY_PERIOD)
        raise UserError(
            f"{conventions.LIST_CAMERAS} named no camera in {_TIMEOUT:g} s: wait until the robot"
            " has booted, or reset its cameras"
        )

    async def _open_hand_cameras(self) -> None:
        call_service = self._episodes.call_service
        if conventions.HEAD_CAMERA in await self._list_powered_cameras():
            await call_service(
                self._close, CloseCamera.Request(name=conventions.HEAD_CAMERA), _TIMEOUT
            )
        width, height = conventions.select_camera_mode(self._episodes.task.camera.view_degrees)
        settings = CameraSettings(width=width, height=height, fps=conventions.CAMERA_FPS)
        for name in map(conventions.HAND_CAMERA.format, SIDES):
            # Opening a camera that has no power can hang the robot's camera program.
            if name not in await self._list_powered_cameras():
                raise UserError(f"{name} has no power: reset the cameras, or restart the robot")
            reply = await call_service(
                self._open, OpenCamera.Request(name=name, settings=settings), _TIMEOUT
            )
            if reply.err:
                raise UserError(
                    f"the robot did not open {name} (error {reply.err}): restart the robot"
                )
