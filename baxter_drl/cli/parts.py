"""Write STL files of the parts or their fixtures, and the sheet with markers and start areas."""

import argparse
import sys
from pathlib import Path

from baxter_drl.config.loading import load_config
from baxter_drl.config.task import LEVELS
from baxter_drl.errors import UserError
from baxter_drl.files import write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    parser.add_argument("--config", type=Path, metavar="FILE", help="YAML with the keys to change")
    parser.add_argument("--level", type=str.lower, choices=LEVELS)
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: parts/LEVEL")


def run_command(arguments: argparse.Namespace) -> None:
    """Run the command."""
    from baxter_drl.calibration import sheets
    from baxter_drl.calibration.printable import export_printable_bodies
    from baxter_drl.task.feasibility import check_feasibility

    task = load_config(arguments.config, level=arguments.level).task
    check_feasibility(task)
    directory = (arguments.out or Path("parts") / task.level).expanduser()
    contents = export_printable_bodies(task) | {"sheet.pdf": sheets.render_sheet(task)}
    for paper in sheets.PAPER_SIZES:
        contents[f"sheet_{paper}.pdf"] = sheets.render_tiles(task, paper)
    if existing := next(filter(Path.exists, map(directory.joinpath, contents)), None):
        raise UserError(f"{existing} exists: remove it, or choose another directory as --out")
    directory.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        write_atomically(directory / name, content)
        print(directory / name)
    print(sheets.describe_table_position(task), file=sys.stderr)
