"""The points and spheres by which the limiter knows a hand. Lengths are in metres."""

from typing import NamedTuple

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.fingers import Fingers
from baxter_drl.config.task import Task
from baxter_drl.robot.grippers import FINGER_THICKNESS

FINGERTIP = 0.0035  # past the tool point
BODY_RADIUS = 0.063  # of the spheres around the gripper and the wrist
_BODY_DEPTHS = (-0.13, -0.18, -0.23, -0.28, -0.33)
_FINGER_RADIUS = 0.032  # around one finger, anywhere on its stroke
_FINGER_DEPTHS = (-0.015, -0.06, -0.1)


class HandShape(NamedTuple):
    """Homogeneous points in the hand's frame. Those of two hands have a leading axis."""

    tips: Array  # (4, 4) corners of the open fingertips
    centres: Array  # (K, 4), of the fingers' spheres and then the body's
    radii: Array  # (K,)


def create_hand_shape(fingers: Fingers, is_detailed: bool) -> HandShape:
    """Without `is_detailed`, two spheres hold both fingers, which must be the default ones."""
    closed, opened = fingers.gap_range
    half_width = round(opened / 2 + FINGER_THICKNESS, 3)
    tips = [(x, y, FINGERTIP, 1) for x in (-0.021, 0.021) for y in (-half_width, half_width)]
    spheres = [(0, 0.0, z, 0.05) for z in (-0.02, -0.07)]
    if is_detailed:
        middle = (closed + opened) / 4 + FINGER_THICKNESS / 2
        spheres = [(0, y, z, _FINGER_RADIUS) for z in _FINGER_DEPTHS for y in (-middle, middle)]
    rows = np.array(spheres + [(0, 0, z, BODY_RADIUS) for z in _BODY_DEPTHS])
    return HandShape(np.array(tips), np.insert(rows[:, :3], 3, 1, 1), rows[:, 3])


def create_hand_shapes(task: Task) -> HandShape:
    """Return both hands' shapes. Imported parts can be small, so their hands have more spheres."""
    is_detailed = bool(task.assembly.fit) or set(task.fingers) != {Fingers()}
    left, right = (create_hand_shape(fingers, is_detailed) for fingers in task.fingers)
    return HandShape(
        np.array([left.tips, right.tips]), np.array([left.centres, right.centres]), left.radii
    )


def compute_fingertip_heights(hand_poses: Array, tips: Array) -> Array:
    """Return the (..., 2) lowest z of (2, 4, 4) `tips`, for (..., 2, 4, 4) `hand_poses`."""
    return np.einsum("...ai,aki->...ak", hand_poses[..., 2, :], tips).min(-1)
