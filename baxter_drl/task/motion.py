"""Motions: what the expert and the network decide, before it becomes joint velocities.

A motion is (2, 7). Each arm has its hand's twist in the hand's frame, as a fraction of full speed,
and a grip value, which closes the gripper when it is positive.
"""

from collections.abc import Mapping
from types import ModuleType

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.robot import kinematics
from baxter_drl.robot.constants import CLOSED
from baxter_drl.robot.inverse_kinematics import compute_start_angles
from baxter_drl.robot.kinematics import TWIST_SIZE, ArrayT

TURN_SPEED = 0.8  # rad/s


def create_motion_constants(task: Task) -> dict[str, Array]:
    """Return the arrays of `convert_motions_to_actions`, to keep in NumPy or move to torch."""
    return {
        "links": kinematics.get_link_matrices(task.arm_mounts),
        "start": compute_start_angles(task),
        "full_speed": np.array([task.limits.hand_speed] * 3 + [TURN_SPEED] * 3),
        "identity": np.eye(TWIST_SIZE),
    }


def convert_motions_to_actions(
    motions: ArrayT, angles: ArrayT, constants: Mapping[str, ArrayT], xp: ModuleType = np
) -> ArrayT:
    """Return the (..., 16) actions for (..., 2, 7) `motions` at (..., 2, 7) joint `angles`."""
    velocities = kinematics.compute_joint_velocities(
        motions[..., :TWIST_SIZE] * constants["full_speed"],
        kinematics.compute_joint_frames(angles, constants["links"], xp),
        angles - constants["start"],
        constants["identity"],
        xp,
    )
    return join_actions(velocities, motions[..., TWIST_SIZE], xp)


def join_actions(velocities: ArrayT, grips: ArrayT, xp: ModuleType) -> ArrayT:
    """Return the (..., 16) actions of (..., 2, 7) joint `velocities` and (..., 2) `grips`."""
    positions = xp.sign(grips).clip(0.0, None) * CLOSED
    return xp.concatenate([velocities[..., 0, :], velocities[..., 1, :], positions], -1)
