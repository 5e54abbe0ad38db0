"""The virtual pinhole camera that a policy sees through."""

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike

from baxter_drl.arrays import Array
from baxter_drl.config.task import Camera, Task
from baxter_drl.errors import UserError
from baxter_drl.geometry.transforms import (
    compute_relative_pose,
    convert_from_pose_vector,
    convert_to_rotation_vector,
    create_pose,
)
from baxter_drl.robot.conventions import select_camera_mode
from baxter_drl.robot.description import compute_fixed_offset
from baxter_drl.robot.images import CameraFrame
from baxter_drl.task.parts.factory import get_geometry

MIN_COVERAGE = 0.92  # of the view, by a live camera
_MIN_RECORDED_COVERAGE = 0.6  # Baxter's 640 x 400 mode covers 71% of a 70 degree view


def compute_intrinsics(camera: Camera) -> Array:
    """Return the (3, 3) camera matrix, with pixel centres at integers."""
    focal = camera.pixels / 2 / math.tan(math.radians(camera.view_degrees) / 2)
    centre = (camera.pixels - 1) / 2
    return np.array([[focal, 0, centre], [0, focal, centre], [0, 0, 1]])


def project_hand_points(task: Task, points: Array) -> Array:
    """Return the (..., 2) columns and rows at which a camera sees (..., 4) `points` of its hand."""
    hand, camera = (compute_fixed_offset(f"left_{name}") for name in ("gripper", "hand_camera"))
    rays = (points @ np.linalg.solve(camera, hand).T)[..., :3] @ compute_intrinsics(task.camera).T
    return rays[..., :2] / rays[..., 2:]


def compute_mating_pixels(task: Task) -> Array:
    """Return (2, 2): the column and row of the mating frame in each image, at a perfect grasp.

    Parts that are not imported share their mean point, which stored networks were trained with.
    """
    points = get_geometry(task).mating_frames_in_hands[..., 3]
    return project_hand_points(
        task, points if task.assembly.fit else points.mean(0)[None].repeat(2, 0)
    )


def compute_mount_errors(task: Task) -> Array:
    """Return (2, 4, 4): each real camera's frame in the nominal one."""
    mounts = task.camera_mounts.left, task.camera_mounts.right
    return np.array([create_pose(mount.shift, mount.rpy) for mount in mounts])


def compute_mount_rotations(trained: Task, real: Task) -> Array:
    """Return the (2, 3) rotation vectors of the `real` cameras in the `trained` ones."""
    errors = compute_mount_errors(trained), compute_mount_errors(real)
    return convert_to_rotation_vector(compute_relative_pose(*errors))


class VirtualView:
    """Maps a real camera's frames onto the virtual camera."""

    def __init__(
        self, camera: Camera, rotation: ArrayLike = (0, 0, 0), is_recorded: bool = False
    ) -> None:
        """`rotation` is the real camera's rotation vector in the virtual camera's frame.

        With `is_recorded`, frames may cover less of the view, because no arm moves on them.
        """
        self._camera = camera
        self._rotation = convert_from_pose_vector(np.append(np.zeros(3), rotation))[:3, :3]
        self._min_coverage = _MIN_RECORDED_COVERAGE if is_recorded else MIN_COVERAGE
        self._intrinsics: object = None  # of the frames that the maps are for
        # (H, W) flags of the pixels that the last frame covered. The others repeat its edge.
        self.is_covered: Array = np.ones((camera.pixels, camera.pixels), bool)

    def project_frame(self, frame: CameraFrame) -> Array:
        """Return the virtual camera's (H, W, 3) uint8 RGB image."""
        intrinsics = frame.matrix.tobytes(), frame.distortion.tobytes(), frame.pixels.shape
        if intrinsics != self._intrinsics:
            self._update_maps(frame)
            self._intrinsics = intrinsics
        fine = cv2.remap(
            frame.pixels, *self._maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        image = cv2.resize(fine, self.is_covered.shape, interpolation=cv2.INTER_AREA)
        return image[..., frame.rgb_channels]

    def _update_maps(self, frame: CameraFrame) -> None:
        # Sampled finely and then averaged, because a plain remap would skip most source pixels.
        camera, (height, width, _) = self._camera, frame.pixels.shape
        factor = max(1, min(3, round(frame.matrix[0, 0] / compute_intrinsics(camera)[0, 0])))
        fine = camera.model_copy(update={"pixels": camera.pixels * factor})
        x, y = cv2.initUndistortRectifyMap(
            frame.matrix,
            frame.distortion,
            self._rotation,
            compute_intrinsics(fine),
            (fine.pixels,) * 2,
            cv2.CV_32FC1,
        )
        is_covered = (x >= -1) & (x <= width) & (y >= -1) & (y <= height)
        if is_covered.mean() < self._min_coverage:
            mode_width, mode_height = select_camera_mode(camera.view_degrees)
            raise UserError(
                f"a {width} x {height} image does not cover the policy's {camera.view_degrees:g}"
                f" degree view ({is_covered.mean():.0%} of it, and {self._min_coverage:.0%} are"
                f" required): open the camera at {mode_width} x {mode_height}"
            )
        self.is_covered = is_covered[::factor, ::factor]
        self._maps = cv2.convertMaps(x, y, cv2.CV_16SC2)
