"""Checks that the arms track their velocity commands."""

from collections import deque

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.robot.constants import JOINT_NAMES, JOINT_STIFFNESS, SQUISH_FORCE

_WINDOW = 600_000_000  # ns
_LAGS = np.array([1e-3, 0.1, 0.25, 0.5])[:, None]  # s
# The lags cover the default arms' dead time. For slower arms, each model also has a delayed copy.
_DEAD_TIME_GROWTH = 300_000_000  # ns for each unit of `time_scale` over 1
_GAINS = np.array([0.5, 1.3])[:, None, None]
_TOLERANCE = 0.04  # rad
# Slow commands stay within that tolerance for ever, so a whole arm that stands is a rule by itself.
_MIN_CERTAIN_TRAVEL = 0.012  # rad that even the slowest model has moved
_STALL_FRACTION = 0.25  # of that travel
_MAX_LEVERS = np.array([0.8, 0.8, 0.7, 0.7, 0.4, 0.4, 0.1])  # m from each joint's axis to a contact
_COMPLIANCES = _MAX_LEVERS / (JOINT_STIFFNESS / 2)  # rad/N, with the softest springs


class TrackingMonitor:
    """Compares each joint's recent travel with that of model arms, from quick to slow and late."""

    def __init__(self, time_scale: float = 1.0) -> None:
        """`time_scale` is that of the arms' `Response`."""
        self._lags = _LAGS * time_scale
        self._dead_time = _DEAD_TIME_GROWTH * (time_scale - 1)
        self._command: Array = np.zeros(14)
        self._velocities = np.zeros((len(_LAGS), 14))
        self._travel = np.zeros((len(_LAGS), 14))
        self._recent_travels: deque[tuple[int, Array]] = deque()  # over the dead time
        self._forces: deque[Array] = deque()  # one for each entry of the history
        self._history: deque[tuple[int, Array, Array]] = deque()

    def set_command(self, velocities: Array) -> None:
        """Record the 14 commanded `velocities`, in rad/s."""
        self._command = velocities

    def find_tracking_error(self, now: int, angles: Array, forces: Array) -> str | None:
        """Return the name of a joint that does not track, given 14 `angles` at `now` in ns.

        `forces` are the (2,) loads on the hands in N, under which the joints' springs yield.
        """
        period = (now - self._history[-1][0]) / 1e9 if self._history else 0.0
        change = (self._command - self._velocities) * (1 - np.exp(-period / self._lags))
        self._travel = self._travel + self._command * period - change * self._lags
        self._velocities += change
        self._recent_travels.append((now, self._travel))
        while now - self._recent_travels[0][0] > self._dead_time:
            self._recent_travels.popleft()
        travel = np.concatenate([self._travel, self._recent_travels[0][1]])
        self._history.append((now, angles.copy(), travel))
        self._forces.append(forces)
        while now - self._history[0][0] > _WINDOW:
            self._history.popleft()
            self._forces.popleft()
        loads = np.minimum(np.max(self._forces, 0), SQUISH_FORCE)
        deflections = np.outer(loads, _COMPLIANCES).ravel()
        _, old_angles, old_travel = self._history[0]
        possible, moved = _GAINS * (travel - old_travel), angles - old_angles
        excess = np.maximum(possible.min((0, 1)) - moved, moved - possible.max((0, 1)))
        excess -= deflections
        if excess.max() > _TOLERANCE:
            return JOINT_NAMES[excess.argmax()]
        min_travel = np.maximum(possible.min((0, 1)), -possible.max((0, 1))) - deflections
        for arm in (slice(0, 7), slice(7, 14)):
            certain_travel = min_travel[arm].max()
            if (
                certain_travel > _MIN_CERTAIN_TRAVEL
                and abs(moved[arm]).max() < _STALL_FRACTION * certain_travel
            ):
                return JOINT_NAMES[arm][min_travel[arm].argmax()]
        return None
