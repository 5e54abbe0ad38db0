"""The small, slow motions by which `calibrate` measures the joints and the cameras."""

import itertools

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.robot import kinematics

_STEP_SPEED = 0.15  # rad/s
_RAMP_SPEED = 0.09  # rad/s, just past the widest deadband
_REST = (0.9, 0.0, 0.0)
_FINGER_TIMES = ((1.0, 1.2), (1.55, 1.8), (2.3, 2.5), (2.9, 3.2))  # s, in which the fingers close
_FINGER_POSITION = 150  # of 255
FINGER_INTERVAL = (0.7, 3.9)  # s in which only they move
# Each segment's duration, and its first and last velocity. No joint goes over 0.1 rad either way.
_SEGMENTS = [
    (4.0, 0.0, 0.0),
    *[
        segment
        for sign in (1, -1, -1, 1)
        for segment in ((0.6, sign * _STEP_SPEED, sign * _STEP_SPEED), _REST)
    ],
    *[
        (seconds, sign * _STEP_SPEED, sign * _STEP_SPEED)
        for seconds, sign in ((0.4, 1), (0.8, -1), (0.8, 1), (0.4, -1))
    ],
    *[segment for sign in (1, -1, -1, 1) for segment in (_REST, (2.0, 0.0, sign * _RAMP_SPEED))],
    _REST,
]
DURATION = sum(segment[0] for segment in _SEGMENTS)  # s


def get_velocity(elapsed: float) -> float:
    """Return the velocity in rad/s, `elapsed` seconds into the motions."""
    for duration, first, last in _SEGMENTS:
        if elapsed < duration:
            return first + (last - first) * elapsed / duration
        elapsed -= duration
    return 0.0


def list_steps() -> list[tuple[float, float]]:
    """Return the time in s and the size in rad/s of each step in the velocity."""
    end_times = itertools.accumulate(segment[0] for segment in _SEGMENTS)
    sizes = (after[1] - before[2] for before, after in itertools.pairwise(_SEGMENTS))
    return [(time, size) for time, size in zip(end_times, sizes, strict=False) if size]


def get_finger_position(elapsed: float) -> float:
    """Return the grippers' target from 0 (open) to 255, `elapsed` seconds into the motions."""
    return _FINGER_POSITION * any(start <= elapsed < end for start, end in _FINGER_TIMES)


def choose_directions(angles: Array, links: Array) -> Array:
    """Return the (2, 7) signs with which all joints move at once, and the hands move least."""
    jacobian = kinematics.compute_jacobian(kinematics.compute_joint_frames(angles, links))
    signs = np.array(list(itertools.product((1.0, -1.0), repeat=7)))
    return signs[np.linalg.norm(signs @ jacobian[..., :3], axis=-1).argmin(1)]
