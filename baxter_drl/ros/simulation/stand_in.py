"""The stand-in: the simulator with the behaviour of a real Baxter behind a bridge."""

import contextlib
import errno
import os
import time
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from baxter_core_msgs.msg import JointCommand
from baxter_core_msgs.srv import CloseCamera, ListCameras, OpenCamera
from builtin_interfaces.msg import Time
from rclpy.qos import QoSProfile, ReliabilityPolicy

from baxter_drl.arrays import Array
from baxter_drl.config.task import Camera, Task
from baxter_drl.errors import UserError
from baxter_drl.robot import conventions
from baxter_drl.robot.constants import SIDES
from baxter_drl.ros.baxter.robot_publishers import RobotPublishers, create_camera_info
from baxter_drl.ros.common.base import BaseNode, Diagnostics
from baxter_drl.ros.simulation.realtime import RealTimeSimulation
from baxter_drl.sim.protocol import Views
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.sim.stand_in.backlog import DelayLine
from baxter_drl.sim.stand_in.baxter_camera import (
    DISTORTION,
    MODES,
    BaxterCamera,
    create_wide_camera,
)
from baxter_drl.sim.stand_in.firmware import Firmware
from baxter_drl.sim.stand_in.free_running import FreeRunningRobot
from baxter_drl.sim.stand_in.guide import Guide
from baxter_drl.sim.workcell import SimulatedWorkcell

QUIRKS = ("no_collision_state", "no_camera_services", "no_gripper_position", "best_effort_images")
_HAND_CAMERAS = [conventions.HAND_CAMERA.format(side) for side in SIDES]
_FOCAL_LENGTHS = {640: 170, 960: 130}  # pixels of the rendering, by the width of the mode
_REOPEN_TIME = 0.4  # s without images
_MAX_CYCLE_PAUSE = 0.035  # s, while images are being sent
_NICE_INCREMENT = -5  # a lower one starves the recorder on a slow machine


class StandIn(RealTimeSimulation):
    """Adds Baxter's cameras and their services, a wrong clock and biased forces."""

    clock_error = 3600 * 10**9
    force_bias = np.array([[6.0, -9.0, 14.0], [-11.0, 4.0, -7.0]])

    def __init__(self, node: BaseNode, task: Task, rough: bool, gui: bool) -> None:
        seed = node.read_parameter("seed", 0, "The stand-in's first layout of the parts.")
        quirks = node.read_parameter(
            "quirks", "", f"Of the bridge: any of {', '.join(QUIRKS)}."
        ).split()
        if unknown := set(quirks) - set(QUIRKS):
            raise UserError(f"there is no quirk '{min(unknown)}': use {', '.join(QUIRKS)}")
        self._task = task
        self._guide: Guide | None = None
        self._image_transfer: Future[None] | None = None
        mode = conventions.select_camera_mode(task.camera.view_degrees)
        self._wide_camera = create_wide_camera(mode, _FOCAL_LENGTHS[mode[0]])
        workcell = SimulatedWorkcell(
            task.model_copy(update={"camera": self._wide_camera}),
            "mujoco",
            conditions=Conditions(rough=rough),
            views=Views(window=gui),
            updates_images=False,
        )
        best_effort = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
        publishers = RobotPublishers(
            node,
            task,
            best_effort if "best_effort_images" in quirks else 1,
            "no_collision_state" not in quirks,
            "no_gripper_position" not in quirks,
        )
        robot = FreeRunningRobot(
            task, workcell, Firmware(has_just_booted=True), seed, is_attended=True
        )
        super().__init__(node, robot, publishers)
        # A two-way bridge publishes on every topic that it carries.
        for side in SIDES:
            node.create_publisher(JointCommand, conventions.JOINT_COMMAND.format(side), 1)

        self._is_hung = False
        self._reopen_end_time = 0.0
        self._last_images: list[Array | None] = [None, None]
        self._frames: DelayLine[tuple[Array, Camera, Time]] = DelayLine()
        # The first image takes long to make, and no joint state would be sent meanwhile.
        self._modes = {size: BaxterCamera(size) for size in MODES}
        for camera in self._modes.values():
            camera.capture_image(workcell.cameras.capture_images(0)[0], self._wide_camera)
        self._open_cameras: dict[str, BaxterCamera | None]
        if "no_camera_services" in quirks:
            self._open_cameras = dict.fromkeys(_HAND_CAMERAS, self._modes[mode])
        else:
            self._open_cameras = {
                conventions.HEAD_CAMERA: None,
                _HAND_CAMERAS[0]: self._modes[MODES[-1]],
            }
            node.create_service(ListCameras, conventions.LIST_CAMERAS, self._list_cameras)
            node.create_service(OpenCamera, conventions.OPEN_CAMERA, self._open_camera)
            node.create_service(CloseCamera, conventions.CLOSE_CAMERA, self._close_camera)
        self._powered_cameras = list(self._open_cameras)
        # In the main thread, the large images would delay the joint states.
        self._image_sender = self._threads.enter_context(ThreadPoolExecutor(1))
        node.create_steady_timer(1 / conventions.CAMERA_FPS, self._capture_images)
        # A robot has its own processor, and does not wait for the operator's commands.
        with contextlib.suppress(PermissionError):
            os.nice(_NICE_INCREMENT)

    def get_diagnostics(self) -> Diagnostics:
        return "the camera program hangs" if self._is_hung else None, super().get_diagnostics()[1]

    def _run_cycle(self) -> None:
        """On a busy machine, cycles at the full rate would delay the images."""
        is_sending = self._image_transfer and not self._image_transfer.done()
        if not is_sending or self.robot.get_state_age(time.monotonic()) > _MAX_CYCLE_PAUSE:
            super()._run_cycle()

    def _capture_images(self) -> None:
        robot, now = self.robot, time.monotonic()
        if self._image_transfer:
            if not self._image_transfer.done():
                return
            self._image_transfer.result()  # raises the sender's exception
        if self._is_hung or now < self._reopen_end_time or robot.is_frozen(now):
            return
        if "guided" in robot.faults:
            self._guide = self._guide or Guide(self._task, robot.workcell)
        guide = self._guide if "guided" in robot.faults else None
        stamp = self.create_stamp()
        self._frames.add_value(
            now,
            (
                guide.render_images(now) if guide else robot.workcell.cameras.capture_images(0),
                guide.camera if guide else self._wide_camera,
                stamp,
            ),
        )
        half_period = 0.5 / conventions.CAMERA_FPS  # selects the frame whose age is nearest
        delay = robot.get_delay("images", now) - half_period
        images, wide_camera, original_stamp = self._frames.get_value(delay)
        if "restamped_backlog" not in robot.faults:
            stamp = original_stamp
        self._image_transfer = self._image_sender.submit(
            self._send_images, images, wide_camera, stamp
        )

    def _send_images(self, images: Array, wide_camera: Camera, stamp: Time) -> None:
        robot = self.robot
        for arm, rendered in enumerate(images):
            camera = self._open_cameras.get(_HAND_CAMERAS[arm])
            if camera is None or (arm == 1 and "no_images" in robot.faults):
                continue
            pixels = self._last_images[arm]
            if pixels is None or not (arm == 0 and "frozen_images" in robot.faults):
                pixels = self._last_images[arm] = camera.capture_image(rendered, wide_camera)
            info = create_camera_info(camera.matrix, DISTORTION, camera.size, camera.offset)
            self.publishers.publish_image(arm, pixels, info, stamp)

    def _list_cameras(
        self, _: ListCameras.Request, response: ListCameras.Response
    ) -> ListCameras.Response:
        response.cameras = self._powered_cameras
        return response

    def _open_camera(
        self, request: OpenCamera.Request, response: OpenCamera.Response
    ) -> OpenCamera.Response:
        size = request.settings.width, request.settings.height
        self._is_hung |= request.name not in self._powered_cameras
        if self._is_hung or size not in MODES:
            response.err = errno.EINVAL
        else:
            self._open_cameras[request.name] = self._modes[size]
            self._reopen_end_time = time.monotonic() + _REOPEN_TIME
        return response

    def _close_camera(
        self, request: CloseCamera.Request, response: CloseCamera.Response
    ) -> CloseCamera.Response:
        """Closing a camera moves its power to the third."""
        if request.name in self._powered_cameras:
            self._open_cameras.pop(request.name, None)
            self._powered_cameras = [
                name for name in (conventions.HEAD_CAMERA, *_HAND_CAMERAS) if name != request.name
            ]
        else:
            response.err = errno.EINVAL
        return response
