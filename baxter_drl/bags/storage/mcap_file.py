"""Reads an MCAP file, also one that is cut short and so has no summary."""

import contextlib
import functools
import struct
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from mcap import records
from mcap.exceptions import McapError
from mcap.reader import SeekingReader
from mcap.stream_reader import StreamReader, breakup_chunk
from zstandard import ZstdError

from baxter_drl.bags.storage.records import (
    MAX_RECORD_BYTES,
    Channel,
    FileIndex,
    RawMessage,
    merge_by_time,
)

# What the mcap library raises on damaged bytes. RuntimeError comes from lz4.
ERRORS = (
    *(McapError, ZstdError, struct.error),
    *(ValueError, KeyError, RuntimeError, OverflowError, MemoryError),
)


@dataclass
class _Layout:
    schemas: dict[int, records.Schema] = field(default_factory=dict)
    channels: dict[int, Channel] = field(default_factory=dict)
    # The start time and the offset of each chunk, and of each message outside a chunk.
    blocks: list[tuple[int, int]] = field(default_factory=list)
    used_channel_ids: set[int] = field(default_factory=set)
    is_damaged: bool = False

    def add_records(self, new_records: Iterable[records.McapRecord]) -> None:
        for record in new_records:
            if isinstance(record, records.Message):
                self.used_channel_ids.add(record.channel_id)
            elif isinstance(record, records.Schema):
                self.schemas[record.id] = record
            elif isinstance(record, records.Channel) and record.schema_id:
                schema = self.schemas[record.schema_id]
                has_definition = schema.encoding in ("ros2msg", "ros1msg")
                definition = schema.data.decode() if has_definition else ""
                self.channels[record.id] = Channel(
                    record.topic, schema.name, definition, record.message_encoding
                )


def read_index(path: Path) -> FileIndex:
    """Return the table of contents of the file at `path`."""
    with open(path, "rb") as stream:
        layout = _read_layout(stream)
    channels = {layout.channels[key] for key in layout.used_channel_ids & layout.channels.keys()}
    return FileIndex(channels, min(layout.blocks, default=(0, 0))[0], layout.is_damaged)


def read_messages(path: Path, topics: Collection[str]) -> Iterator[RawMessage]:
    """Yield the messages on `topics` by their log times."""
    with open(path, "rb") as stream:
        layout = _read_layout(stream)
        channels = {key: value for key, value in layout.channels.items() if value.topic in topics}

        def read_block(offset: int) -> Iterator[RawMessage]:
            stream.seek(offset)
            messages = [
                RawMessage(channels[record.channel_id], record.log_time, record.data)
                for record in _unpack_block(next(_iterate_records(stream, skip_magic=True)))
                if isinstance(record, records.Message) and record.channel_id in channels
            ]
            return iter(sorted(messages, key=lambda message: message.log_time))

        yield from merge_by_time(
            (start_time, functools.partial(read_block, offset))
            for start_time, offset in layout.blocks
        )


def _read_layout(stream: BinaryIO) -> _Layout:
    with contextlib.suppress(*ERRORS, OSError):  # OSError: a seek before the file's start
        summary = SeekingReader(stream, record_size_limit=MAX_RECORD_BYTES).get_summary()
        if summary and summary.chunk_indexes and summary.statistics and summary.channels:
            layout = _Layout()
            layout.add_records([*summary.schemas.values(), *summary.channels.values()])
            counts = summary.statistics.channel_message_counts
            layout.used_channel_ids = {key for key in summary.channels if counts.get(key)}
            for chunk in summary.chunk_indexes:
                layout.blocks.append((chunk.message_start_time, chunk.chunk_start_offset))
            return layout
    return _scan_layout(stream)


def _scan_layout(stream: BinaryIO) -> _Layout:
    layout, offset = _Layout(), stream.seek(0)
    try:
        for record in _iterate_records(stream, skip_magic=False):
            contents = _unpack_block(record)
            layout.add_records(contents)
            if times := [item.log_time for item in contents if isinstance(item, records.Message)]:
                layout.blocks.append((min(times), offset))
            offset = stream.tell()
    except ERRORS:
        layout.is_damaged = True
    return layout


def _iterate_records(stream: BinaryIO, skip_magic: bool) -> Iterator[records.McapRecord]:
    reader = StreamReader(stream, skip_magic, emit_chunks=True, record_size_limit=MAX_RECORD_BYTES)
    return reader.records


def _unpack_block(record: records.McapRecord) -> list[records.McapRecord]:
    if not isinstance(record, records.Chunk):
        return [record]
    if record.uncompressed_size > MAX_RECORD_BYTES:
        raise ValueError(f"a chunk has {record.uncompressed_size} bytes")
    return breakup_chunk(record, validate_crc=True)
