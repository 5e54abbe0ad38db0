"""A part's `shape` names a file. A loaded task holds that file's content, and so needs no file."""

import base64
from pathlib import Path
from typing import Any

from baxter_drl.errors import UserError

PREFIX = "base64,"
MAX_BYTES = 300_000


def encode_shape_file(content: bytes) -> str:
    """Return the value of `shape` that stands for a file's `content`."""
    return PREFIX + base64.b64encode(content).decode()


def decode_shape_file(text: str) -> bytes:
    """Return the inverse of `encode_shape_file`."""
    return base64.b64decode(text.removeprefix(PREFIX))


def embed_shape_files(values: dict[str, Any], directory: Path) -> dict[str, Any]:
    """Replace each file name in `values`, which is relative to `directory`, and return them."""
    task = values.get("task")
    for name in ("socket", "peg"):
        part = task.get(name) if isinstance(task, dict) else None
        shape = part.get("shape") if isinstance(part, dict) else None
        if isinstance(part, dict) and isinstance(shape, str) and not shape.startswith(PREFIX):
            path = directory / Path(shape).expanduser()
            if not path.is_file() or path.stat().st_size > MAX_BYTES:
                raise UserError(
                    f"task.{name}.shape: {path} is missing, or is larger than {MAX_BYTES:,} bytes:"
                    " name a file that baxter-drl import-parts wrote"
                )
            part["shape"] = encode_shape_file(path.read_bytes())
    return values
