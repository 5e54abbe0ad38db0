"""Reads a rosbag2 sqlite3 file, also one that is cut short."""

import contextlib
import sqlite3
from array import array
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.bags.storage.records import Channel, FileIndex, RawMessage

_DEFINITIONS = (
    "SELECT topic_type, encoded_message_definition FROM message_definitions"
    " WHERE encoding = 'ros2msg'"
)
_ID, _TOPIC_ID, _LOG_TIME = range(3)  # the columns of `_scan_rows`


def read_index(path: Path) -> FileIndex:
    """Return the table of contents of the file at `path`."""
    with _open_database(path) as database:
        channels, (rows, is_damaged) = _read_channels(database), _scan_rows(database)
    used_channels = {channels[key] for key in np.unique(rows[:, _TOPIC_ID]).tolist()}
    return FileIndex(used_channels, int(rows[:, _LOG_TIME].min()) if len(rows) else 0, is_damaged)


def read_messages(path: Path, topics: Collection[str]) -> Iterator[RawMessage]:
    """Yield the messages on `topics` by their log times."""
    with _open_database(path) as database:
        channels, (rows, _) = _read_channels(database), _scan_rows(database)
        topic_ids = [key for key, channel in channels.items() if channel.topic in topics]
        rows = rows[np.isin(rows[:, _TOPIC_ID], topic_ids)]
        # Sorted here, because the database's own index is lost if the file is cut short.
        for row in rows[rows[:, _LOG_TIME].argsort(kind="stable")]:
            message_id, topic_id, log_time = row.tolist()
            [[data]] = database.execute("SELECT data FROM messages WHERE id = ?", [message_id])
            yield RawMessage(channels[topic_id], log_time, data)


@contextlib.contextmanager
def _open_database(path: Path) -> Iterator[sqlite3.Connection]:
    uri = f"{path.absolute().as_uri()}?mode=ro"
    with contextlib.closing(sqlite3.connect(uri, uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # or a file that is cut short is refused
        yield database


def _read_channels(database: sqlite3.Connection) -> dict[int, Channel]:
    tables = {name for [name] in database.execute("SELECT name FROM sqlite_master")}
    definitions = dict(database.execute(_DEFINITIONS)) if "message_definitions" in tables else {}
    rows = database.execute("SELECT id, name, type, serialization_format FROM topics")
    return {
        key: Channel(topic, message_type, definitions.get(message_type, ""), encoding)
        for key, topic, message_type, encoding in rows
    }


def _scan_rows(database: sqlite3.Connection) -> tuple[Array, bool]:
    """Return (messages, 3) integers up to any damage, and whether there is damage."""
    values, is_damaged = array("q"), False
    try:
        for row in database.execute("SELECT id, topic_id, timestamp FROM messages ORDER BY id"):
            values.fromlist(list(row))
    except (sqlite3.DatabaseError, TypeError):  # a page that is cut short reads as NULLs
        is_damaged = True
    return np.array(values).reshape(-1, 3), is_damaged
