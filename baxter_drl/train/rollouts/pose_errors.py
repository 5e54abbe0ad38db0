"""How far the actor's estimates of `Situation.part_poses` are off, in m and rad.

The figures are root-mean-square errors of a trained actor under `rough`, with the default parts.
"""

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.geometry.transforms import compute_norm

_GRASP_STDS = (0.0011, 0.0007, 0.002, 0.009, 0.008, 0.007)
_GRASP_SLOPES = (0.028, 0.03, 0.036, 0.04, 0.04, 0.25)  # for each m of distance
_STDS = np.array([_GRASP_STDS, _GRASP_STDS, (0.0026, 0.0008, 0.0022, 0.011, 0.014, 0.012)])
_SLOPES = np.array([_GRASP_SLOPES, _GRASP_SLOPES, (0.12, 0.1, 0.02, 0.02, 0.0, 0.12)])
_NEAR_DISTANCES = np.array([0, 0, 0.03])  # within which the errors do not grow
_FAR_DISTANCE = 0.2  # and beyond which


def compute_error_stds(part_poses: Array) -> Array:
    """Return the standard deviations of the estimates of (N, 3, 6) `part_poses`."""
    distances = (compute_norm(part_poses[..., :3]) - _NEAR_DISTANCES).clip(0, _FAR_DISTANCE)
    return _STDS + _SLOPES * distances[..., None]
