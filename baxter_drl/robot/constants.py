"""Baxter's joints and grippers, and the control period. Pairs are ordered left, then right."""

import numpy as np

from baxter_drl.arrays import Array

SIDES = ("left", "right")
JOINTS = ("s0", "s1", "e0", "e1", "w0", "w1", "w2")
JOINT_NAMES = tuple(f"{side}_{joint}" for side in SIDES for joint in JOINTS)
JOINT_COUNT = len(JOINT_NAMES)
READING_COUNT = JOINT_COUNT + len(SIDES)  # the joint angles, then the gripper positions
MAX_JOINT_SPEED = 1.0  # rad/s
JOINT_STIFFNESS = np.array([520.0] * 4 + [140.0] * 3)  # N m/rad of an arm's springs
SQUISH_FORCE = 16.0  # N on a hand, at which a robot stops that arm, as delivered

TICK = 0.1  # s
TICK_NS = 100_000_000

CLOSED = 255.0  # the position of a closed gripper; an open one is at 0
GAP_ERROR = 0.004  # m by which a gripper's reading may differ from the width that it holds


def get_joint_angles(readings: Array) -> Array:
    """Return the (..., 2, 7) joint angles of (..., 16) readings."""
    return readings[..., :JOINT_COUNT].reshape(*readings.shape[:-1], len(SIDES), len(JOINTS))
