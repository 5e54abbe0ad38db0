"""Directories for caches and logs, also where HOME is unset or read-only."""

import contextlib
import os
import tempfile
from pathlib import Path

from baxter_drl.errors import UserError


def create_writable_directory(preferred_path: str, fallback_name: str) -> Path:
    """Return `preferred_path`, which may start with `~`, or else a private temporary directory.

    The temporary one ends in `fallback_name`, and is the same for all of a user's processes.
    """
    with contextlib.suppress(OSError, RuntimeError):  # RuntimeError: there is no home directory
        directory = Path(preferred_path).expanduser().absolute()
        directory.mkdir(parents=True, exist_ok=True)
        if os.access(directory, os.W_OK | os.X_OK):
            return directory
    parent = Path(tempfile.gettempdir(), f"baxter_drl-{os.getuid()}")
    parent.mkdir(mode=0o700, exist_ok=True)
    if parent.lstat().st_uid != os.getuid():
        raise UserError(f"{parent} belongs to another user: set HOME to a writable directory")
    directory = parent / fallback_name
    directory.mkdir(exist_ok=True)
    return directory


def create_cache_directory(name: str) -> Path:
    """Return the writable directory `name` in this package's cache."""
    cache_home = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return create_writable_directory(f"{cache_home}/baxter_drl/{name}", name)
