"""Write the whole Gazebo world to a file that `gz sim` opens."""

import argparse
from pathlib import Path
from xml.etree import ElementTree

from baxter_drl.config.loading import load_config
from baxter_drl.errors import UserError
from baxter_drl.files import write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--config", type=Path, metavar="FILE", help="YAML with the keys to change")


def run_command(arguments: argparse.Namespace) -> None:
    """Run the command."""
    from baxter_drl.sim.gazebo.world import build_world
    from baxter_drl.task.feasibility import check_feasibility

    if arguments.file.exists():
        raise UserError(f"{arguments.file} exists: remove it, or choose another name")
    task = load_config(arguments.config).task
    check_feasibility(task)
    world = build_world(task, has_overview=True, has_body=True)
    ElementTree.indent(world)
    write_atomically(arguments.file, ElementTree.tostring(world))
    print(f"World: {arguments.file}")
