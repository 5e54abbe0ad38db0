"""Which way round a hand turns to a part. A turn is a yaw from the nominal one, in rad."""

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.geometry.transforms import compute_yaw

# Each wrist starts off the middle of its range. In its short direction, which is anticlockwise for
# the left one, it turns this far. It reaches any other angle the long way round.
MAX_SHORT_TURN = np.radians(115)
SHORT_DIRECTIONS = np.array([1, -1])
_WRIST_ROLLS = [4, 6]  # the indices of w0 and w2


def compute_part_turns(parts: Array, start_yaws: Array) -> Array:
    """Return the (N, 2) turns that take the hands to the (N, 2, 4, 4) `parts`."""
    middle = SHORT_DIRECTIONS * (MAX_SHORT_TURN - np.pi)
    return _wrap_around(compute_yaw(parts) - start_yaws, middle)


def compute_hand_turns(hands: Array, angle_changes: Array, start_yaws: Array) -> Array:
    """Return the (N, 2) turns of `hands`, whose joints are `angle_changes` from the start pose."""
    yaws = np.arctan2(hands[..., 0, 1], -hands[..., 1, 1])  # by the y axis, which no lean moves
    return _wrap_around(yaws - start_yaws, -angle_changes[..., _WRIST_ROLLS].sum(-1))


def _wrap_around(angles: Array, middle: Array) -> Array:
    return (angles - middle + np.pi) % (2 * np.pi) - np.pi + middle
