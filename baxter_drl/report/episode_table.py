"""Reads an evaluation's episodes.csv, also after a spreadsheet has sorted and saved it."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from baxter_drl.errors import UserError
from baxter_drl.evaluation.results import is_unconfirmed
from baxter_drl.report.result_file import SeedRange
from baxter_drl.task.terminations import Ending

_REQUIRED_COLUMNS = ("seed", "ending", "seconds")
_HEADER = re.compile(r'^.*([,;\t|])[" ]*ending[" ]*\1.*$', re.IGNORECASE | re.MULTILINE)
# An integer with optional digit grouping and optional zero decimals: 1000000, 1.000.000,00
_INTEGER = re.compile(r"(\d{1,3}(?:[,.'\u2019\s]\d{3})+|\d+)(?:[.,]0+)?")
_REMEDY = "restore the file, or move its directory away"


@dataclass(frozen=True)
class EpisodeRow:
    """One episode. `number` counts from 1, as in the name of its bag."""

    number: int
    seed: int | None
    ending: Ending
    seconds: float
    is_unconfirmed: bool


def read_episode_rows(path: Path, seeds: SeedRange) -> list[EpisodeRow]:
    """Return the rows by episode. `seeds` comes from the result.json beside `path`."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")  # the cells used are ASCII
    if not (header := _HEADER.search(text)):
        raise UserError(f"{path} has no header with the column 'ending': save it as CSV in UTF-8")
    title_line_count = text.count("\n", 0, header.start())
    reader = csv.reader(
        io.StringIO(text[header.start() :]), delimiter=header[1], skipinitialspace=True
    )
    rows: dict[int, EpisodeRow] = {}
    try:
        columns = [name.strip().lower() for name in next(reader)]
        for cells in reader:
            values = [cell.strip() for cell in cells]
            if not any(values):
                continue
            row = _parse_row(dict(zip(columns, values, strict=False)), len(rows) + 1, seeds)
            if rows.setdefault(row.number, row) is not row:
                raise ValueError(f"episode {row.number} is listed twice")
    except (ValueError, csv.Error) as error:
        line_number = title_line_count + reader.line_num
        raise UserError(f"{path}, line {line_number}: {error}: {_REMEDY}") from None
    return [rows[number] for number in sorted(rows)]


def _parse_row(cells: dict[str, str], position: int, seeds: SeedRange) -> EpisodeRow:
    for column in _REQUIRED_COLUMNS:
        if column not in cells:
            raise ValueError(f"the column '{column}' is missing")
    seed = None
    if seeds.first is not None:
        seed = _parse_integer(cells, "seed")
        number = seed - seeds.first + 1
        if number < 1:
            raise ValueError(f"seed {cells['seed']!r} is below the first seed, {seeds.first}")
    else:
        number = _parse_integer(cells, "episode") if "episode" in cells else position
    if not re.fullmatch(r"\d+([.,]\d*)?", cells["seconds"]):
        raise ValueError(f"seconds is {cells['seconds']!r:.40}, which is not a number")
    seconds = float(cells["seconds"].replace(",", "."))
    return EpisodeRow(number, seed, Ending(cells["ending"].lower()), seconds, is_unconfirmed(cells))


def _parse_integer(cells: dict[str, str], column: str) -> int:
    if not (match := _INTEGER.fullmatch(cells[column])):
        raise ValueError(f"{column} is {cells[column]!r:.40}, which is not an exact integer")
    return int(re.sub(r"\D", "", match[1]))
