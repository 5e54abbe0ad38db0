"""Where the package's own files are, and how files are written."""

import contextlib
import csv
import functools
import io
import math
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

_FORMULA_PREFIXES = ("=", "+", "-", "@")


@functools.cache
def _find_share_directory() -> Path:
    for parent in Path(__file__).resolve().parents:
        for directory in (parent, parent / "share/baxter_drl"):
            if (directory / "urdf/baxter.urdf.xacro").is_file():
                return directory
    raise FileNotFoundError("baxter_drl's urdf/ directory is missing: install the package again")


def get_resource_path(name: str) -> Path:
    """Return the path of a file under config/, interfaces/, policies/, urdf/ or worlds/."""
    return _find_share_directory() / name


@contextlib.contextmanager
def attach_error_path(path: Path) -> Iterator[None]:
    """Add `path` to an `OSError`, because that of a failed write names no file."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


@contextlib.contextmanager
def stage_replacement(path: Path, content: bytes | str) -> Iterator[None]:
    """Write `content` to a temporary file on entry, and rename it to `path` on a normal exit."""
    temporary_path = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with attach_error_path(path), open(temporary_path, "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        yield
        temporary_path.replace(path)
    finally:
        with contextlib.suppress(OSError):
            temporary_path.unlink()


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace a file so that a crash at any moment leaves the old content or the new."""
    with stage_replacement(path, content):
        pass


def append_bytes(path: Path, content: bytes) -> None:
    """Append all of `content` to a file, or none of it if the write fails."""
    original_size = path.stat().st_size
    try:
        with attach_error_path(path), open(path, "ab") as file:
            file.write(content)
    except OSError:
        os.truncate(path, original_size)
        raise


def format_csv(rows: Iterable[Iterable[str | float | None]]) -> str:
    """Return CSV text in which None is an empty cell, and no string is a spreadsheet formula."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_format_cell, row) for row in rows)
    return text.getvalue()


def format_table(header: Iterable[str], rows: Iterable[Iterable[float]]) -> str:
    """Return CSV text of numbers, each with nine significant digits. NaN is an empty cell."""
    lines = (",".join("" if math.isnan(x) else f"{x:.9g}" for x in row) + "\n" for row in rows)
    return format_csv([header]) + "".join(lines)


def _format_cell(value: str | float | None) -> str | float | None:
    if not isinstance(value, str):
        return value
    text = re.sub(r"\r\n?", "\n", value)  # csv.writer quotes only the line terminator
    return f"'{text}" if text.lstrip().startswith(_FORMULA_PREFIXES) else text
