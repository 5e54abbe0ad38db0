"""Reads a ROS 1 .bag file."""

import contextlib
from collections.abc import Collection, Iterator
from pathlib import Path

from rosbags.interfaces import Connection
from rosbags.rosbag1 import Reader, ReaderError

from baxter_drl.bags.storage.records import Channel, FileIndex, RawMessage
from baxter_drl.errors import UserError


def read_index(path: Path) -> FileIndex:
    """Return the table of contents of the file at `path`."""
    with _open_reader(path) as reader:
        used_connections = [connection for connection in reader.connections if connection.msgcount]
        return FileIndex(set(map(_create_channel, used_connections)), reader.start_time)


def read_messages(path: Path, topics: Collection[str]) -> Iterator[RawMessage]:
    """Yield the messages on `topics` by their log times."""
    with _open_reader(path) as reader:
        connections = [one for one in reader.connections if one.topic in topics]
        channels = {connection.id: _create_channel(connection) for connection in connections}
        if connections:  # the reader takes an empty list for all
            for connection, log_time, data in reader.messages(connections):
                yield RawMessage(channels[connection.id], log_time, data)


def _open_reader(path: Path) -> contextlib.closing[Reader]:
    reader = Reader(path)
    try:
        reader.open()
    except ReaderError as error:
        raise UserError(f"{path} cannot be read ({error}): run rosbag reindex on it") from error
    return contextlib.closing(reader)


def _create_channel(connection: Connection) -> Channel:
    return Channel(connection.topic, connection.msgtype, connection.msgdef.data, "ros1")
