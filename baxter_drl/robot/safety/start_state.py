"""What must hold before a preparation or an episode starts."""

import numpy as np

from baxter_drl.config.task import Task
from baxter_drl.robot.constants import GAP_ERROR, JOINT_NAMES, SIDES
from baxter_drl.robot.description import get_joint_limits
from baxter_drl.robot.grippers import Grippers
from baxter_drl.robot.inverse_kinematics import compute_start_angles
from baxter_drl.robot.readings import Readings
from baxter_drl.robot.tuck import find_tucked_arms

START_TOLERANCE = 0.06  # rad
MAX_OPEN_POSITION = 25  # of 255; the grippers' dead zone is 5%


def find_stuck_arm(readings: Readings) -> str | None:
    """Return a message that names a tucked arm or a joint past its limit, or None."""
    if (is_tucked := find_tucked_arms(readings.angles)).any():
        return f"the {SIDES[is_tucked.argmax()]} arm is tucked: run baxter-drl robot untuck"
    lower, upper = (limit.ravel() for limit in get_joint_limits())
    is_past = (readings.angles < lower) | (readings.angles > upper)
    if not is_past.any():
        return None
    index = is_past.argmax()
    return (
        f"{JOINT_NAMES[index]} is past its limit, at {readings.angles[index]:.3f} rad and not from"
        f" {lower[index]:.3f} to {upper[index]:.3f}: run baxter-drl robot untuck to enable the"
        " robot, and guide the arm by its cuff"
    )


def is_holding_part(task: Task, readings: Readings, arm: int) -> bool:
    """Return whether `arm` grips. The gap counts too, as a disabled gripper may not report it."""
    gripper = readings.grippers[arm]
    gap = Grippers(task).convert_positions_to_gaps(np.array(gripper.position))[arm]
    width_error = abs(gap - task.parts[arm].grasp.width)
    return gripper.gripping or (gripper.calibrated and bool(width_error < GAP_ERROR))


def find_start_pose_error(task: Task, readings: Readings) -> str | None:
    """Return why the robot is not in the start state, or None."""
    errors = abs(readings.angles - compute_start_angles(task).ravel())
    if errors.max() > START_TOLERANCE:
        return (
            f"{JOINT_NAMES[errors.argmax()]} is {errors.max():.2f} rad from the start pose,"
            f" over the {START_TOLERANCE:g} allowed"
        )
    for side, gripper in zip(SIDES, readings.grippers, strict=True):
        if not gripper.calibrated or gripper.position > MAX_OPEN_POSITION:
            return f"the {side} gripper is not calibrated and open"
    return None
