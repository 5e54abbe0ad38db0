"""Makes 10 Hz ticks out of two cameras that run at rates of their own."""

from baxter_drl.robot.constants import TICK_NS

_MAX_SKEW = 40_000_000  # ns between two frames that make a good pair
_MAX_OVERDUE_SKEW = 90_000_000  # ns, for a pair that is overdue
_DUE_TOLERANCE = 25_000_000  # ns; half a frame, so that ticks fall around their due time


class ImagePairer:
    """A tick begins as the later image arrives, so that no image waits for a timer."""

    def __init__(self) -> None:
        self._receive_times: list[int | None] = [None, None]
        self._due_time = 0

    def is_frame_needed(self, now: int) -> bool:
        """Return whether a frame that arrives now is late enough to be part of the next pair."""
        return now >= self._due_time - _DUE_TOLERANCE - _MAX_SKEW

    def add_frame(self, arm: int, now: int) -> int | None:
        """Return the receive time of the pair's older frame in ns, if this one completes a tick."""
        self._receive_times[arm] = now
        other = self._receive_times[1 - arm]
        if other is None or now < self._due_time - _DUE_TOLERANCE:
            return None
        if now - other > (
            _MAX_OVERDUE_SKEW if now > self._due_time + _DUE_TOLERANCE else _MAX_SKEW
        ):
            return None
        self._receive_times = [None, None]
        self._due_time = (self._due_time if now - self._due_time < TICK_NS else now) + TICK_NS
        return other
