"""Copies a report into its directory, and replaces only unmodified files of the same source."""

import hashlib
import itertools
import os
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, ValidationError

from baxter_drl.errors import UserError
from baxter_drl.files import write_atomically

PAGE_NAME = "report.html"
_MANIFEST_NAME = ".report.json"


class _Manifest(BaseModel):
    source_paths: list[str]  # absolute, and relative to the manifest so that a run can be moved
    sha256: list[str]  # of the files that reports of that source wrote


def check_output_directory(directory: Path, sources: list[Path], names: Iterable[str]) -> None:
    """Raise `UserError` if writing the files `names` for `sources` would lose data."""
    if conflict := _find_conflict(directory, sources, names):
        raise UserError(
            f"{conflict} was edited, or is not from a report of {' '.join(map(str, sources))}:"
            " choose another --out, or move that file away"
        )


def choose_default_directory(sources: list[Path], names: list[str]) -> Path:
    """Return the first of report/, report-2/, ... beside `sources` that would lose no data."""
    source = sources[0]
    first = source / "report" if source.is_dir() else source.with_name(f"{source.stem}_report")
    if len(sources) > 1:
        first = source.with_name("report")
    numbered = (first.with_name(f"{first.name}-{number}") for number in itertools.count(2))
    candidates = itertools.chain([first], numbered)
    return next(path for path in candidates if not _find_conflict(path, sources, names))


def publish_files(files: list[Path], directory: Path, sources: list[Path]) -> None:
    """Copy `files` into `directory`, in order, and record them as the report of `sources`."""
    check_output_directory(directory, sources, [file.name for file in files])
    directory.mkdir(parents=True, exist_ok=True)
    # The manifest is written first and keeps the old hashes, so an interrupted copy can be redone.
    hashes = _read_own_hashes(directory, sources) | set(map(_hash_file, files))
    manifest = _Manifest(source_paths=_list_source_paths(directory, sources), sha256=sorted(hashes))
    write_atomically(directory / _MANIFEST_NAME, manifest.model_dump_json(indent=2))
    for file in files:
        write_atomically(directory / file.name, file.read_bytes())


def _find_conflict(directory: Path, sources: list[Path], names: Iterable[str]) -> Path | None:
    own_hashes = _read_own_hashes(directory, sources)
    for path in (directory / name for name in names):
        if path.exists() and not (path.is_file() and _hash_file(path) in own_hashes):
            return path
    return None


def _read_own_hashes(directory: Path, sources: list[Path]) -> set[str]:
    try:
        manifest = _Manifest.model_validate_json((directory / _MANIFEST_NAME).read_bytes())
    except (FileNotFoundError, ValidationError):
        return set()
    is_same_source = set(manifest.source_paths) & set(_list_source_paths(directory, sources))
    return set(manifest.sha256) if is_same_source else set()


def _list_source_paths(directory: Path, sources: list[Path]) -> list[str]:
    paths = sorted(source.resolve() for source in sources)
    forms = paths, [os.path.relpath(path, directory.resolve()) for path in paths]
    return [b"\n".join(map(os.fsencode, form)).decode(errors="backslashreplace") for form in forms]


def _hash_file(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
