"""Finds a bag's files, and reads each in its own format."""

import contextlib
import re
import sqlite3
import tempfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import zstandard
from rosbags.rosbag1 import ReaderError

from baxter_drl.bags.storage import mcap_file, ros1_file, sqlite_file
from baxter_drl.bags.storage.records import FileIndex, RawMessage, StorageReader
from baxter_drl.errors import UserError
from baxter_drl.files import attach_error_path

_ROS1_SUFFIX, _ZSTD_SUFFIX = ".bag", ".zstd"
_READERS: dict[str, StorageReader] = {
    ".mcap": mcap_file,
    ".db3": sqlite_file,
    _ROS1_SUFFIX: ros1_file,
}
_ERRORS = (*mcap_file.ERRORS, sqlite3.DatabaseError, ReaderError)
BAG_REMEDY = "name a bag's directory, or a .mcap, .db3 or .bag file"


class DamagedFileError(Exception):
    """A file cannot be read from here on."""


def find_bags(paths: Iterable[Path]) -> list[Path]:
    """Return each bag once. Each of `paths` is a bag, or a directory with bags at any depth."""
    bags = []
    for path in (path.expanduser() for path in paths):
        if list_storage_files(path) or not path.is_dir():
            bags.append(path)
            continue
        files = [file for file in path.rglob("*") if _is_storage_file(file)]
        if not files:
            raise UserError(f"{path} holds no bag: record episodes with record:=true")
        bags += sorted({file if _is_ros1_file(file) else file.parent for file in files})
    return list({bag.resolve(): bag for bag in bags}.values())


def list_storage_files(path: Path) -> list[Path]:
    """Return a bag's files in order. `path` is its directory, its metadata.yaml, or one file."""
    if not path.exists():
        raise UserError(f"{path} does not exist: {BAG_REMEDY}")
    directory = path.parent if path.name == "metadata.yaml" else path
    if not directory.is_dir():
        return [path] if _is_storage_file(path) else []
    files = {f for f in directory.iterdir() if _is_storage_file(f) and not _is_ros1_file(f)}
    # `ros2 bag play` leaves an uncompressed copy of a compressed file.
    files -= {file.with_suffix("") for file in files if _is_compressed(file)}
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(12), file.name))


def read_index(path: Path) -> FileIndex:
    """Return the table of contents of a storage file. Raises `DamagedFileError`."""
    with _open_storage(path) as (reader, uncompressed_path):
        return reader.read_index(uncompressed_path)


def read_messages(path: Path, topics: Collection[str]) -> Iterator[RawMessage]:
    """Yield a storage file's messages on `topics` by their log times. Raises `DamagedFileError`."""
    with _open_storage(path) as (reader, uncompressed_path):
        yield from reader.read_messages(uncompressed_path, topics)


@contextlib.contextmanager
def _open_storage(path: Path) -> Iterator[tuple[StorageReader, Path]]:
    """Yield the file's reader, and the file or its temporary uncompressed copy."""
    reader = _READERS[_get_format_suffix(path)]
    with contextlib.ExitStack() as stack:
        if _is_compressed(path):
            source = stack.enter_context(open(path, "rb"))
            copy = stack.enter_context(tempfile.NamedTemporaryFile())
            path = Path(copy.name)
            # The reader reports what a damaged archive leaves out.
            with attach_error_path(path), contextlib.suppress(zstandard.ZstdError):
                zstandard.ZstdDecompressor().copy_stream(source, copy)
            copy.flush()
        try:
            yield reader, path
        except UserError:
            raise
        except _ERRORS as error:
            raise DamagedFileError from error


def _is_compressed(path: Path) -> bool:
    return path.suffix.lower() == _ZSTD_SUFFIX


def _get_format_suffix(path: Path) -> str:
    return (path.with_suffix("") if _is_compressed(path) else path).suffix.lower()


def _is_storage_file(path: Path) -> bool:
    return _get_format_suffix(path) in _READERS and path.is_file()


def _is_ros1_file(path: Path) -> bool:
    """A ROS 1 bag is a file, so a directory can hold several."""
    return _get_format_suffix(path) == _ROS1_SUFFIX
