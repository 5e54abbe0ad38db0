"""Plan a task for two CAD files, which were exported in their assembled pose."""

import argparse
import math
import sys
from pathlib import Path

from baxter_drl.config.loading import load_config
from baxter_drl.errors import UserError
from baxter_drl.files import write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    for name, arm in (("peg", "right"), ("socket", "left")):
        help_text = f"the {arm} arm's part: STL, OBJ, PLY, 3MF or glTF"
        parser.add_argument(f"--{name}", type=Path, required=True, metavar="FILE", help=help_text)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument(
        "--scale",
        type=float,
        default=1.0,
        help="multiplies the files' numbers, which are then read as metres or millimetres",
    )
    parser.add_argument("--density", type=float, default=600.0, help="kg/m3 (default: 600)")
    parser.add_argument(
        "--turn",
        type=float,
        metavar="DEGREES",
        help="the most that a part starts turned (default: 30)",
    )


def run_command(arguments: argparse.Namespace) -> None:
    """Run the command."""
    from baxter_drl.calibration.printable import export_printable_bodies
    from baxter_drl.report.plan_picture import render_plan
    from baxter_drl.task.cad.fit import find_fit
    from baxter_drl.task.cad.mesh_files import load_pair
    from baxter_drl.task.parts.geometry import PART_NAMES
    from baxter_drl.task.planning.plan import plan_task
    from baxter_drl.task.planning.task_file import format_task_file, get_shape_name

    if not 0 < arguments.scale < math.inf:
        raise UserError(f"--scale is {arguments.scale:g}: give a positive number")
    if not 10 <= arguments.density <= 20_000:
        raise UserError(f"--density is {arguments.density:g}: give 10 to 20000, in kg/m3")
    if not 0 <= (arguments.turn or 0) <= 180:
        raise UserError(f"--turn is {arguments.turn:g}: give 0 to 180 degrees, which is any angle")
    directory = arguments.out.expanduser()
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise UserError(f"{directory} is not an empty directory: choose another as --out")
    pair = load_pair(arguments.socket.expanduser(), arguments.peg.expanduser(), arguments.scale)
    print(f"Read the lengths as {pair.unit}.", file=sys.stderr)
    fit = find_fit(pair.socket, pair.peg)
    symmetry = {0: "at any angle", 1: "at one angle"}.get(fit.symmetry, f"at {fit.symmetry} angles")
    print(
        f"The peg withdraws along {(fit.direction.round(3) + 0.0).tolist()}, by"
        f" {fit.depth * 1000:.1f} mm. It has {fit.clearance * 1000:.2f} mm on each side, and fits"
        f" {symmetry}.",
        file=sys.stderr,
    )
    plan = plan_task(fit, load_config().task, arguments.density, arguments.turn)
    contents: dict[str, bytes | str] = {
        get_shape_name(name): shape.encode_file()
        for name, shape in zip(PART_NAMES, plan.shapes, strict=True)
    }
    contents |= export_printable_bodies(plan.task)
    contents |= {"plan.png": render_plan(plan.task), "task.yaml": format_task_file(plan)}
    directory.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        write_atomically(directory / name, content)
        print(directory / name)
