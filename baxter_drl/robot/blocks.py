"""The collision blocks of Baxter's onboard controller, which pushes overlapping ones apart.

Each ordinary block is a flat cylinder. It is replaced here by its bounding sphere, so a positive
clearance means that the robot's own blocks are apart. Lengths are in metres.
"""

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.robot import Protections
from baxter_drl.robot import kinematics

HIGH_SPEED = 0.2  # m/s of a hand, from which its arm's high-speed blocks apply; an assumption
_TORSO_X, _TORSO_TOP = -0.065, 0.35  # of a vertical cylinder, in the base frame

# Homogeneous centres. In the elbow's frame: the elbow, and the upper forearm.
ELBOW_CENTRES = np.array([(0, 0, 0, 1), (0.188, 0, 0, 1)])
# In the hand's frame: the lower forearm, the wrist, and the hand.
HAND_CENTRES = np.array([(0, 0, z, 1) for z in (-0.387225, -0.27125, -0.1809)])
_ORDINARY = slice(1, None)  # of the five centres
_HIGH_SPEED = [0, 2, 3]


def compute_block_centres(angles: Array, links: Array) -> Array:
    """Return the (2, 5, 3, ...) centres in the base, at (..., 2, 7) `angles`."""
    return np.concatenate(
        kinematics.compute_arm_points(angles, links, ELBOW_CENTRES, HAND_CENTRES), 1
    )


def compute_sphere_clearances(centres: Array, radii: Array, other_centres: Array) -> Array:
    """Return (2, K, ...): the distance from each of an arm's K spheres to the other arm's nearest.

    `centres` are (2, K, 3, ...). `other_centres` are the same spheres where the other arm meets
    them, and broadcast against `centres`.
    """
    offsets = centres[:, :, None] - other_centres[::-1, None]
    distances = np.sqrt(np.einsum("aijx...,aijx...->aij...", offsets, offsets))
    return (distances - _expand_to_batch(radii + radii[:, None], centres)).min(2)


def compute_arm_clearances(protections: Protections, centres: Array, other_centres: Array) -> Array:
    """Return (2, 4, ...) from each ordinary block to those of the other arm."""
    radii = np.array(protections.block_radii)
    return compute_sphere_clearances(centres[:, _ORDINARY], radii, other_centres[:, _ORDINARY])


def compute_torso_clearances(protections: Protections, centres: Array) -> Array:
    """Return (2, 4, ...) from each ordinary block to the torso."""
    x, y, z = (centres[:, _ORDINARY, axis] for axis in range(3))
    sideways, upwards = np.hypot(x - _TORSO_X, y) - protections.torso_radius, z - _TORSO_TOP
    distances = np.where(upwards > 0, np.hypot(np.maximum(sideways, 0), upwards), sideways)
    return distances - _expand_to_batch(np.array(protections.block_radii), centres)


def compute_high_speed_clearances(protections: Protections, centres: Array) -> Array:
    """Return the (...) distance between the two arms' high-speed blocks."""
    spheres = centres[:, _HIGH_SPEED]
    radii = np.full(len(_HIGH_SPEED), protections.high_speed_radius)
    return compute_sphere_clearances(spheres, radii, spheres)[0].min(0)


def _expand_to_batch(values: Array, centres: Array) -> Array:
    return values.reshape(values.shape + (1,) * (centres.ndim - 3))
