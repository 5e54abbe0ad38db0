"""The last five frames of joint and gripper readings."""

import bisect

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.robot.constants import TICK_NS
from baxter_drl.task.spaces import HISTORY

_SPAN = HISTORY * TICK_NS


class JointHistory:
    """Takes frames at any rate and gives them back one tick apart.

    After a break in time, such as a reset, the first new frame fills the missing past.
    """

    def __init__(self) -> None:
        self._times: list[int] = []
        self._frames: list[Array] = []

    def add_frame(self, time: int, frame: Array) -> Array:
        """Add 16 readings of `time` in ns, and return the (5, 16) history, oldest first."""
        if self._times and not 0 <= time - self._times[-1] <= _SPAN:
            self._times, self._frames = [], []
        self._times.append(time)
        self._frames.append(frame)
        sample_times = range(time - _SPAN + TICK_NS, time + 1, TICK_NS)
        indices = [
            max(bisect.bisect_right(self._times, sample_time) - 1, 0)
            for sample_time in sample_times
        ]
        history = np.array([self._frames[index] for index in indices], np.float32)
        del self._times[: indices[0]], self._frames[: indices[0]]
        return history
