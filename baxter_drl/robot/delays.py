"""Estimates how late each stamped input arrives, at any offset of the robot's clock.

A message's offset is its receive time less its stamp. The smallest offset belongs to a message that
did not queue, so the delay of any other is its offset less the smallest. Times are in ns.
"""

from collections import deque
from dataclasses import dataclass, field

_MAX_DRIFT = 1e-3  # of one clock against the other; NTP slews by at most 5e-4
_STAMP_REORDERING = 50_000_000  # a stamp that goes back by more shows that the clock was set
_CLOCK_STEP_TIME = 180_000_000  # until every source has stamps from a clock that was set
_SOURCE_TIMEOUT = 500_000_000  # after which a silent source is no reference for the others


@dataclass
class _Source:
    receive_time: int
    stamp: int
    min_offset: int
    # Each recent message's receive time, and its delay against the quickest source.
    relative_delays: deque[tuple[int, int]] = field(default_factory=deque)


class DelayEstimator:
    """Holds the newest delay of each source in `delays`.

    It cannot see a delay that all sources have had since their first message, nor one from before
    a bridge restamps. `latency.FingerProbe` measures those.
    """

    def __init__(self) -> None:
        self.delays: dict[str, int] = {}
        self._sources: dict[str, _Source] = {}

    def add_message(self, name: str, receive_time: int, stamp: int) -> None:
        """Update the delay of the source `name`. A `stamp` of 0 is unset, and is ignored."""
        if not stamp:
            return
        offset = receive_time - stamp
        source = self._sources.setdefault(name, _Source(receive_time, stamp, offset))
        if stamp < source.stamp - _STAMP_REORDERING:
            source.min_offset = offset
        drift = round(_MAX_DRIFT * (receive_time - source.receive_time))
        source.min_offset = min(source.min_offset + drift, offset)
        source.receive_time = receive_time
        source.stamp = stamp

        reference = min(
            other.min_offset
            for other in self._sources.values()
            if receive_time - other.receive_time < _SOURCE_TIMEOUT
        )
        recent = source.relative_delays
        recent.append((receive_time, offset - reference))
        while len(recent) > 1 and receive_time - recent[1][0] >= _CLOCK_STEP_TIME:
            recent.popleft()
        self.delays[name] = max(offset - source.min_offset, min(delay for _, delay in recent))
