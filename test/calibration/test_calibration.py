import cv2
import numpy as np
import pytest

from baxter_drl.calibration.board import CalibrationBoard
from baxter_drl.calibration.solver import Calibration, View
from baxter_drl.errors import UserError
from baxter_drl.geometry.transforms import convert_to_pose_vector, create_pose
from baxter_drl.sim.stand_in.baxter_camera import DISTORTION, SENSOR_MATRIX

MOUNT = np.array([0.004, -0.002, 0.003, 0.02, -0.03, 0.01])


def create_calibration(task, board_pose, scale=1.0, tilt=0.4, slip=0.0):
    rng, board = np.random.default_rng(0), CalibrationBoard(task)
    calibration = Calibration(board, task.arm_mounts)
    points = np.pad(board.markers.reshape(-1, 2), ((0, 0), (0, 1)))
    points = points[abs(points).max(1) < 0.15]
    for views in calibration.views:
        for _ in range(10):
            rpy = rng.uniform(-1, 1, 3) * (tilt, tilt, 1) + (np.pi, 0, 0)
            camera = create_pose(rng.uniform(-0.05, 0.05, 3) + np.array([0.62, 0, 0.2]), rpy)
            moved_pose = create_pose(slip * rng.normal(size=3)) @ board_pose
            board_in_camera = convert_to_pose_vector(
                np.linalg.solve(camera @ create_pose(MOUNT[:3], MOUNT[3:]), moved_pose)
            )
            intrinsics = SENSOR_MATRIX, DISTORTION
            pixels = cv2.projectPoints(
                scale * points, board_in_camera[3:], board_in_camera[:3], *intrinsics
            )[0][:, 0]
            views.append(
                View(camera, points, pixels + rng.normal(0, 0.5, pixels.shape), *intrinsics)
            )
    return calibration


def test_a_sheet_that_the_printer_shrank_gives_the_same_result(task):
    measured = create_calibration(
        task, create_pose((0.6, 0.01, -0.16), (0, 0, 0.1)), scale=0.94
    ).fit_workcell()
    assert measured.scale == pytest.approx(0.94, abs=0.002)
    assert measured.table_height == pytest.approx(-0.16, abs=0.001)
    assert np.allclose(measured.mounts, MOUNT, atol=0.001)


def test_views_without_tilt_are_not_enough(task):
    level = create_calibration(task, create_pose((0.62, 0, -0.175)), tilt=0.05)
    assert level.describe_missing_views(0).startswith("tilt it further")
    assert (
        create_calibration(task, create_pose((0.62, 0, -0.175))).describe_missing_views(0) is None
    )


def test_a_sheet_that_moved_or_a_sloping_table_is_refused(task):
    with pytest.raises(UserError, match="tape the sheet"):
        create_calibration(task, create_pose((0.62, 0, -0.175)), slip=0.02).fit_workcell()
    with pytest.raises(UserError, match="left start area is 11 mm higher"):
        create_calibration(task, create_pose((0.62, 0, -0.175), (0.02, 0, 0))).fit_workcell()


def test_every_marker_on_the_sheet_is_found_at_its_position(task):
    board = CalibrationBoard(task)
    points, pixels = board.detect_markers(board.render_markers(2000))
    assert len(points) == 4 * len(board.markers)
    assert np.allclose(board.size / 2 - (pixels[:, ::-1] + 0.5) / 2000, points, atol=3e-4)
