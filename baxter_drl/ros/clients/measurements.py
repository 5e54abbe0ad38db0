"""The two parts of `baxter-drl calibrate`. Each prints its result, and saves it at once."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import rclpy

from baxter_drl.calibration import robot_parameters
from baxter_drl.calibration.board import CalibrationBoard
from baxter_drl.calibration.dynamics import fit_dynamics, format_dynamics
from baxter_drl.calibration.solver import Calibration, CalibrationResult
from baxter_drl.config.loading import MEASURED_ON, load_config
from baxter_drl.config.saving import update_config_file
from baxter_drl.config.workcell import ROBOT, STAND_IN, register_workcell
from baxter_drl.geometry.transforms import convert_to_pose_vector
from baxter_drl.robot.constants import SIDES
from baxter_drl.ros.clients.calibrator import Calibrator
from baxter_drl.ros.clients.motion_recorder import MotionRecorder
from baxter_drl.ros.clients.operator import send_operator_command
from baxter_drl.ros.common.base import create_client_node
from baxter_drl.ros.launch.commissioning import Commissioning
from baxter_drl.ros.launch.isolation import is_isolated


def measure_workcell(robot: Commissioning, path: Path, master_uri: str | None) -> None:
    """Measure the table and the cameras, and with a `master_uri` read the robot's parameters."""
    config = path if path.exists() else None
    task = load_config(config).task
    # The measurement holds only with the arm mounts that it was made through.
    mounts, values = task.arm_mounts, {}
    if master_uri:
        get_parameter = robot_parameters.connect_to_parameters(master_uri)
        mounts = robot_parameters.read_arm_mounts(get_parameter)
        protections = robot_parameters.read_protections(get_parameter)
        values["protections"] = protections.model_dump(mode="json")
        for name, section in (*mounts, ("protections", protections)):
            subject = name if name == "protections" else f"{name} arm mount"
            print(f"The robot's {subject}: {section}", flush=True)
    else:
        print(f"Without --master-uri, the arm mounts are those of {config or 'the defaults'}.")
    board = CalibrationBoard(task)
    calibration = Calibration(board, mounts)
    picture_path = path.with_name(f"{path.stem}_views.jpg")
    with robot.start_runner(config), create_client_node("calibrate", robot.namespace) as node:
        send_operator_command(node, "open_cameras", is_starting=not robot.is_launched)
        print(
            "Guide each hand over the sheet by its cuff, tilted and turned differently each time."
            f" Let go for a second in each pose. {picture_path} shows what the cameras see.",
            file=sys.stderr,
            flush=True,
        )
        Calibrator(node, calibration, picture_path).collect_views()
    measured = calibration.fit_workcell()
    _print_workcell(measured, board)
    values["table"] = {"height": round(measured.table_height, 4)}
    values["camera_mounts"] = {
        side: {"shift": shift.tolist(), "rpy": rpy.tolist()}
        for side, (shift, rpy) in zip(SIDES, measured.mounts.round(4).reshape(2, 2, 3), strict=True)
    }
    _save_values(path, values | {"arm_mounts": mounts.model_dump(mode="json")}, robot.namespace)


def measure_dynamics(robot: Commissioning, path: Path) -> None:
    """Have the guard excite the joints, and fit their response."""
    with robot.start_runner(path, {}), create_client_node("calibrate", robot.namespace) as node:
        recorder = MotionRecorder(node)
        print("Measuring the joints. Ctrl-C stops the robot.", file=sys.stderr, flush=True)
        send_operator_command(node, "measure", is_starting=not robot.is_launched)
        while recorder.is_commanded():
            rclpy.spin_once(node, timeout_sec=0.05)
    dynamics = fit_dynamics(recorder.recording)
    print(format_dynamics(dynamics))
    _save_values(path, {"dynamics": dynamics.model_dump(mode="json")}, robot.namespace)


def _save_values(path: Path, task_values: dict[str, Any], namespace: str) -> None:
    is_stand_in = is_isolated(namespace)
    update_config_file(path, {MEASURED_ON: STAND_IN if is_stand_in else ROBOT, "task": task_values})
    print(f"Written to {path}", flush=True)
    if not is_stand_in:
        register_workcell(path, namespace)


def _print_workcell(measured: CalibrationResult, board: CalibrationBoard) -> None:
    print(f"Table height: {measured.table_height:.4f} m")
    for side, (shift, rpy) in zip(SIDES, measured.mounts.reshape(2, 2, 3), strict=True):
        millimetres, degrees = (1000 * shift).round(1), np.degrees(rpy).round(2)
        print(f"The {side} camera: shifted by {millimetres} mm, rotated by {degrees} degrees")
    x, y, *_, yaw = convert_to_pose_vector(measured.board) - np.pad(board.centre, (0, 4))
    print(
        f"The sheet lies {1000 * x:+.0f} mm ahead of its nominal position and"
        f" {1000 * y:+.0f} mm to the left, rotated by {np.degrees(yaw):+.1f} degrees,"
        f" and is printed at {measured.scale:.1%}"
    )
    print(f"The views agree within {measured.error:.1f} pixels")
