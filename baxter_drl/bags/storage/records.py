"""What every storage format gives: channels, and serialised messages in time order."""

import heapq
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

MAX_RECORD_BYTES = 200_000_000  # of one message or chunk


@dataclass(frozen=True)
class Channel:
    """A topic that has messages in a file."""

    topic: str
    message_type: str
    definition: str  # .msg text with that of its dependencies; empty if the file stores none
    encoding: str  # cdr or ros1


class RawMessage(NamedTuple):
    """A serialised message."""

    channel: Channel
    log_time: int  # ns
    data: bytes


@dataclass
class FileIndex:
    """A file's table of contents."""

    channels: set[Channel]
    start_time: int  # ns; no message is earlier
    is_damaged: bool = False  # whether it lists only the file's readable start


class StorageReader(Protocol):
    """A module that reads one format."""

    def read_index(self, path: Path) -> FileIndex:
        """Return the table of contents of the file at `path`."""

    def read_messages(self, path: Path, topics: Collection[str]) -> Iterator[RawMessage]:
        """Yield the messages on `topics` by their log times."""


def merge_by_time(
    sources: Iterable[tuple[int, Callable[[], Iterator[RawMessage]]]],
) -> Iterator[RawMessage]:
    """Merge sorted streams, each given by its start time and by a function that opens it.

    A stream is opened when its start time is due, so only those that overlap take memory.
    """
    unopened = sorted(sources, key=lambda source: source[0])[::-1]
    heap: list[tuple[int, int, RawMessage, Iterator[RawMessage]]] = []

    def push_next_message(rank: int, stream: Iterator[RawMessage]) -> None:
        if message := next(stream, None):
            heapq.heappush(heap, (message.log_time, rank, message, stream))

    while heap or unopened:
        if unopened and (not heap or unopened[-1][0] < heap[0][0]):
            _, open_stream = unopened.pop()
            push_next_message(-len(unopened), open_stream())
        else:
            _, rank, message, stream = heapq.heappop(heap)
            yield message
            push_next_message(rank, stream)
