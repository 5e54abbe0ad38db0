"""Finds the table's height and both camera mounts from views of the calibration board."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.optimize import least_squares

from baxter_drl.arrays import Array
from baxter_drl.calibration.board import CalibrationBoard
from baxter_drl.calibration.checklist import find_exposure_problem
from baxter_drl.config.robot import ArmMounts
from baxter_drl.errors import UserError
from baxter_drl.geometry.transforms import (
    convert_from_pose_vector,
    convert_to_pose_vector,
    create_pose,
)
from baxter_drl.robot import description, kinematics
from baxter_drl.robot.constants import SIDES

MIN_VIEW_COUNT = 10  # for each camera
_MIN_CORNER_COUNT = 24  # in a view
_MIN_POSE_CHANGE = 0.1  # rad or m from every earlier view
_MIN_ROTATION_SPREAD = 0.18  # rad; only rotation separates a camera's shift from the table's
_MAX_ERROR = 12.0  # pixels; Baxter's hands are accurate to about 5 mm, which is 7
_MAX_TILT = 0.004  # m between the heights of the start areas


@dataclass(frozen=True)
class View:
    """One image's marker corners."""

    camera: Array  # (4, 4): where urdf/ puts it
    points: Array  # (n, 3) on the board
    pixels: Array  # (n, 2)
    matrix: Array
    distortion: Array


@dataclass(frozen=True)
class CalibrationResult:
    """Lengths are in metres and angles in radians."""

    board: Array  # (4, 4) in the base frame
    scale: float  # of the print
    table_height: float  # under the start areas
    mounts: Array  # (2, 6): each camera's shift, roll, pitch and yaw
    error: float  # pixels, root mean square


class Calibration:
    """Collects views from both cameras, and fits the workcell to them."""

    def __init__(self, board: CalibrationBoard, mounts: ArmMounts) -> None:
        self._links = kinematics.get_link_matrices(mounts)
        self._board = board
        self.views: tuple[list[View], list[View]] = [], []
        hand_to_camera = [
            np.linalg.solve(
                *(
                    description.compute_fixed_offset(f"{side}_{n}")
                    for n in ("gripper", "hand_camera")
                )
            )
            for side in SIDES
        ]
        self._cameras = np.array(hand_to_camera)

    def add_view(
        self, arm: int, angles: Array, image: Array, matrix: Array, distortion: Array
    ) -> tuple[str | None, Array]:
        """Keep a static camera's `image` if it shows the board from a new pose.

        Return why it does not count or else None, and the (n, 2) marker corners in it.
        """
        camera = (
            kinematics.compute_hand_poses(angles.reshape(2, 7), self._links)[arm]
            @ self._cameras[arm]
        )
        points, pixels = self._board.detect_markers(image)
        change = min((abs(view.camera - camera).max() for view in self.views[arm]), default=np.inf)
        if change < _MIN_POSE_CHANGE:
            return (
                f"it is {change:.2f} m or rad from an earlier pose, and needs {_MIN_POSE_CHANGE:g}:"
                " move or turn the hand further"
            ), pixels
        if len(points) < _MIN_CORNER_COUNT:
            remedy = find_exposure_problem(image) or "aim it at the sheet, from 15 to 40 cm"
            return (
                f"the camera sees {len(points) // 4} markers, and needs {_MIN_CORNER_COUNT // 4}:"
                f" {remedy}"
            ), pixels
        self.views[arm].append(
            View(camera, np.pad(points, ((0, 0), (0, 1))), pixels, matrix, distortion)
        )
        return None, pixels

    def describe_missing_views(self, arm: int) -> str | None:
        """Return what the camera of `arm` still needs, or None."""
        views = self.views[arm]
        if len(views) < MIN_VIEW_COUNT:
            return f"{len(views)} of {MIN_VIEW_COUNT} views"
        rotations = np.array([view.camera[:3, :3] for view in views])
        singular_values = np.linalg.svd(
            (rotations - rotations.mean(0)).reshape(-1, 3), compute_uv=False
        )
        if (spread := singular_values.min() / np.sqrt(len(views))) < _MIN_ROTATION_SPREAD:
            return (
                f"tilt it further: its tilts spread by {spread:.2f} of {_MIN_ROTATION_SPREAD} rad"
            )
        return None

    def fit_workcell(self) -> CalibrationResult:
        """Return the least-squares fit. Raises `UserError` if the views disagree."""
        first = self.views[0][0]
        _, rotation, shift = cv2.solvePnP(
            first.points, first.pixels, first.matrix, first.distortion
        )
        guess = convert_to_pose_vector(
            first.camera @ convert_from_pose_vector(np.append(shift, rotation))
        )
        fit = least_squares(
            self._compute_residuals, [*guess, 1, *[0] * 12], loss="soft_l1", x_scale="jac"
        )
        error = float(np.sqrt(2 * np.mean(fit.fun**2)))
        if error > _MAX_ERROR:
            raise UserError(
                f"the views disagree by {error:.0f} pixels, over the {_MAX_ERROR:g} allowed:"
                " tape the sheet flat so that it cannot move,"
                " and calibrate the arms with Baxter's own tool"
            )
        board, scale = convert_from_pose_vector(fit.x[:6]), fit.x[6]
        heights = scale * self._board.areas.mean(1) @ board[2, :2] + board[2, 3]
        if np.ptp(heights) > _MAX_TILT:
            raise UserError(
                f"the {SIDES[heights.argmax()]} start area is {1000 * np.ptp(heights):.0f} mm"
                f" higher than the other, over the {1000 * _MAX_TILT:g} allowed:"
                " level the table with the robot, and calibrate again"
            )
        return CalibrationResult(
            board, scale, float(heights.mean()), fit.x[7:].reshape(2, 6), error
        )

    def _compute_residuals(self, values: Array) -> Array:
        board, scale, errors = convert_from_pose_vector(values[:6]), values[6], []
        for views, mount in zip(self.views, values[7:].reshape(2, 6), strict=True):
            for view in views:
                board_in_camera = convert_to_pose_vector(
                    np.linalg.solve(view.camera @ create_pose(mount[:3], mount[3:]), board)
                )
                pixels, _ = cv2.projectPoints(
                    scale * view.points,
                    board_in_camera[3:],
                    board_in_camera[:3],
                    view.matrix,
                    view.distortion,
                )
                errors.append((pixels[:, 0] - view.pixels).ravel())
        return np.concatenate(errors)
