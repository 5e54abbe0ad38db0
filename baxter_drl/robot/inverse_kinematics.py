"""Inverse kinematics, and the start pose that follows from it. Angles are in radians."""

import functools

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.robot import NOMINAL_ARM_MOUNTS, ArmMounts
from baxter_drl.config.task import Task
from baxter_drl.errors import UserError
from baxter_drl.geometry.transforms import (
    compute_norm,
    compute_relative_pose,
    convert_to_pose_vector,
)
from baxter_drl.robot import kinematics
from baxter_drl.robot.constants import JOINT_NAMES
from baxter_drl.robot.description import get_joint_limits

# The left arm's default start pose, at the table height for which it was chosen. Policies that
# store `start_pose: null` depend on both values.
REFERENCE_START_POSE = (-0.56, -0.95, -0.33, 1.87, 0.29, 0.70, -1.84)
REFERENCE_TABLE_HEIGHT = -0.175  # m
_MAX_ITERATIONS = 40
_MAX_STEP = 0.05  # m per iteration
_CONVERGED_ERROR = 1e-5  # m and rad
_TOLERANCE = np.array([0.002] * 3 + [0.02] * 3)  # m and rad


def solve_inverse_kinematics(
    targets: Array, initial_angles: Array, links: Array
) -> tuple[Array, Array]:
    """Move the hands from `initial_angles` to (..., 2, 4, 4) poses, within the joint limits.

    Return the (..., 2, 7) angles, and (..., 2) flags of the poses that were reached. The search is
    local, as is the arms' controller, so it finds no solution with another elbow configuration.
    """
    lower, upper = get_joint_limits()
    angles = np.broadcast_to(initial_angles, (*targets.shape[:-2], 7))
    for _ in range(_MAX_ITERATIONS):
        frames = kinematics.compute_joint_frames(angles, links)
        twists = _compute_pose_errors(frames[..., kinematics.HAND, :, :], targets)
        if abs(twists).max() < _CONVERGED_ERROR:
            break
        twists /= np.maximum(compute_norm(twists[..., :3])[..., None] / _MAX_STEP, 1)
        steps = kinematics.compute_joint_velocities(twists, frames, np.zeros_like(angles))
        angles = (angles + steps).clip(lower, upper)
    errors = _compute_pose_errors(kinematics.compute_hand_poses(angles, links), targets)
    return angles, (abs(errors) / _TOLERANCE).max(-1) < 1


def compute_start_angles(task: Task) -> Array:
    """Return the (2, 7) start angles of both arms.

    They are `task.start_pose` if it is set. Otherwise the hands keep the pose relative to the table
    that `REFERENCE_START_POSE` gives them at `REFERENCE_TABLE_HEIGHT`, on the nominal mounts,
    moved by `task.start_shift`.
    """
    angles = _mirror_angles(
        task.start_pose or _solve_start_pose(task.table.height, task.start_shift, task.arm_mounts)
    )
    lower, upper = get_joint_limits()
    violations = np.flatnonzero((angles < lower) | (angles > upper))
    if len(violations):
        raise UserError(
            f"task.start_pose puts {JOINT_NAMES[violations[0]]} past its limit:"
            " choose an angle within it"
        )
    return angles


def _mirror_angles(left_angles: tuple[float, ...]) -> Array:
    return np.array(left_angles) * [np.ones(7), kinematics.MIRROR]


@functools.lru_cache(64)
def _solve_start_pose(
    table_height: float, shift: tuple[float, ...], mounts: ArmMounts
) -> tuple[float, ...]:
    if (table_height, mounts) == (REFERENCE_TABLE_HEIGHT, NOMINAL_ARM_MOUNTS) and not any(shift):
        return REFERENCE_START_POSE
    reference = _mirror_angles(REFERENCE_START_POSE)
    targets = kinematics.compute_hand_poses(reference, kinematics.get_link_matrices())
    targets[:, :3, 3] += np.multiply(shift, [(1, 1, 1), (1, -1, 1)])
    targets[:, 2, 3] += table_height - REFERENCE_TABLE_HEIGHT
    angles, is_reached = solve_inverse_kinematics(
        targets, reference, kinematics.get_link_matrices(mounts)
    )
    if not is_reached.all():
        raise UserError(
            f"task.table.height is {table_height:.4g} m, so the hands' start position, at z ="
            f" {targets[0, 2, 3]:.3f} m, is out of reach: move the table towards"
            f" {REFERENCE_TABLE_HEIGHT} m"
        )
    return tuple(angles[0].tolist())


def _compute_pose_errors(poses: Array, targets: Array) -> Array:
    return convert_to_pose_vector(compute_relative_pose(poses, targets))
