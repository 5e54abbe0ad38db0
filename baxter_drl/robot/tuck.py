"""Baxter's tucked and untucked poses, and the straight path in joint space between them."""

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.robot import kinematics

_SIGNS = np.array([np.ones(7), kinematics.MIRROR])
TUCKED = np.array([-1.0, -2.07, 3.0, 2.55, 0.0, 0.01, 0.0]) * _SIGNS
UNTUCKED = np.array([-0.08, -1.0, -1.19, 1.94, 0.67, 1.03, -0.5]) * _SIGNS
_PATH = (UNTUCKED - TUCKED)[:, :4]  # the wrists sag anywhere in a disabled robot
_MAX_DEVIATION = 0.6  # rad from the path
_MAX_TUCKED_PROGRESS = 0.75


def find_tucked_arms(angles: Array) -> Array:
    """Return (2,) flags of the arms that are tucked, or only partly untucked, at 14 `angles`."""
    offsets = (angles.reshape(2, 7) - TUCKED)[:, :4]
    progress = ((offsets * _PATH).sum(1) / np.square(_PATH).sum(1)).clip(0, 1)
    deviations = abs(offsets - progress[:, None] * _PATH).max(1)
    return (deviations < _MAX_DEVIATION) & (progress < _MAX_TUCKED_PROGRESS)
