"""Delays a simulated robot's messages, as a bridge with a backlog does. Times are in seconds."""

from collections import deque
from typing import Generic, TypeVar

T = TypeVar("T")

MAX_BACKLOG = 2.0
BACKLOG_GROWTH = 0.75  # s of delay for each s, of a queue that drains at a quarter of its input


class DelayLine(Generic[T]):
    """Keeps the values of the last `MAX_BACKLOG` seconds."""

    def __init__(self) -> None:
        self._entries: deque[tuple[float, T]] = deque()

    def add_value(self, time: float, value: T) -> None:
        """Append the `value` of `time`."""
        self._entries.append((time, value))
        while time - self._entries[0][0] > MAX_BACKLOG:
            self._entries.popleft()

    def get_value(self, delay: float) -> T:
        """Return the newest value that is at least `delay` old, or else the oldest."""
        deadline = self._entries[-1][0] - delay
        values = (value for time, value in reversed(self._entries) if time <= deadline)
        return next(values, self._entries[0][1])
