"""Collects views of the calibration board while an operator guides the arms."""

import functools
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import rclpy

from baxter_drl.arrays import Array
from baxter_drl.calibration.solver import Calibration
from baxter_drl.errors import UserError
from baxter_drl.files import write_atomically
from baxter_drl.robot.constants import SIDES
from baxter_drl.robot.conventions import JOINT_STATES
from baxter_drl.robot.images import CameraFrame
from baxter_drl.ros.baxter.camera_listener import CameraListener
from baxter_drl.ros.baxter.robot_listener import RobotListener
from baxter_drl.ros.common.base import BaseNode

_MAX_STATIC_MOTION = 0.002  # rad
_MIN_STATIC_TIME = 0.6  # s; longer than any image is late
_CONFIRMATION_COUNT = 15  # joint states after an image that must show the arm still standing
_MIN_REPORTED_MOTION = 0.03  # rad
_PICTURE_SIZE = (640, 400)  # pixels
_TOPIC_TIMEOUT = 8.0  # s


class Calibrator:
    """It only subscribes."""

    def __init__(self, node: BaseNode, calibration: Calibration, picture_path: Path) -> None:
        """`picture_path` gets each camera's latest pose, with the markers that were found."""
        self._picture_path = picture_path
        self._pictures: dict[int, Array] = {}  # by arm
        self._reported_angles = np.full((2, 7), np.inf)
        self._node = node
        self._calibration = calibration
        self._readings = RobotListener(
            node, self._receive_joints, includes_safety_inputs=False
        ).readings
        self._cameras = [
            CameraListener(node, side, functools.partial(self._receive_image, arm))
            for arm, side in enumerate(SIDES)
        ]
        self._static_angles = np.full((2, 7), np.inf)
        self._static_start_times = [np.inf, np.inf]
        self._confirmation_counts = [0, 0]
        self._frames: dict[int, CameraFrame] = {}  # by arm
        self._receive_times = dict.fromkeys(
            [JOINT_STATES, *(c.topic for c in self._cameras)], time.monotonic()
        )

    def collect_views(self) -> None:
        """Return once both cameras have enough views."""
        while any(map(self._calibration.describe_missing_views, range(2))):
            rclpy.spin_once(self._node, timeout_sec=0.1)
            for topic, receive_time in self._receive_times.items():
                if time.monotonic() - receive_time > _TOPIC_TIMEOUT:
                    raise UserError(
                        f"{topic} has had no message for {_TOPIC_TIMEOUT:g} s: run baxter-drl check"
                    )

    def _receive_joints(self, source: str) -> None:
        if source != "joint state":
            return
        self._receive_times[JOINT_STATES] = time.monotonic()
        for arm, angles in enumerate(self._readings.angles.reshape(2, 7)):
            if not abs(angles - self._static_angles[arm]).max() < _MAX_STATIC_MOTION:
                self._static_angles[arm], self._static_start_times[arm] = angles, time.monotonic()
                self._frames.pop(arm, None)
            elif arm in self._frames:
                self._confirmation_counts[arm] += 1
                if self._confirmation_counts[arm] == _CONFIRMATION_COUNT:
                    self._add_view(arm)

    def _receive_image(self, arm: int) -> None:
        camera, now = self._cameras[arm], time.monotonic()
        self._receive_times[camera.topic] = now
        if now - self._static_start_times[arm] > _MIN_STATIC_TIME and arm not in self._frames:
            self._frames[arm] = camera.decode_latest_frame()
            self._static_start_times[arm], self._confirmation_counts[arm] = now, 0

    def _add_view(self, arm: int) -> None:
        frame = self._frames.pop(arm)
        image = np.ascontiguousarray(frame.pixels[..., frame.rgb_channels])
        angles = self._readings.angles.reshape(2, 7)
        problem, corners = self._calibration.add_view(
            arm, angles, image, frame.matrix, frame.distortion
        )
        # A hand that stays where it is gets one line, unless its view comes to count.
        if problem and abs(angles[arm] - self._reported_angles[arm]).max() < _MIN_REPORTED_MOTION:
            return
        self._reported_angles[arm] = angles[arm]
        self._write_picture(arm, image, corners)
        verdict = f"does not count, as {problem}" if problem else f"{len(corners) // 4} markers"
        left, right = (self._calibration.describe_missing_views(i) or "done" for i in range(2))
        message = f"The {SIDES[arm]} pose: {verdict}. Left: {left}. Right: {right}."
        print(message, file=sys.stderr, flush=True)

    def _write_picture(self, arm: int, image: Array, corners: Array) -> None:
        picture = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
        outlines = list(corners.reshape(-1, 4, 2).round().astype(np.int32))
        cv2.polylines(picture, outlines, True, (0, 255, 0), 2)
        self._pictures[arm] = cv2.resize(picture, _PICTURE_SIZE)
        blank = np.zeros_like(self._pictures[arm])
        pair = np.hstack([self._pictures.get(index, blank) for index in range(2)])
        write_atomically(self._picture_path, cv2.imencode(".jpg", pair)[1].tobytes())
