"""Write recorded episodes as a LeRobotDataset."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    parser.add_argument("sources", type=Path, nargs="+", metavar="RUN_OR_BAG")
    parser.add_argument("--format", type=str.lower, choices=["lerobot"], default="lerobot")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="new, or empty")
    parser.add_argument("--assembled", action="store_true", help="leave out the failures")


def run_command(arguments: argparse.Namespace) -> None:
    """Run the command."""
    from baxter_drl.datasets.export import export_bags

    print(export_bags(arguments.sources, arguments.out, arguments.assembled))
