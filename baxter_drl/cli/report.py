"""Write an HTML page about runs, evaluations or bags."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    parser.add_argument(
        "sources", type=Path, nargs="+", metavar="RUN_OR_BAG", help="or a directory of them"
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: RUN_OR_BAG/report")
    parser.add_argument(
        "--policy", default="pretrained", help="estimates the rewards of a bag that has none"
    )


def run_command(arguments: argparse.Namespace) -> None:
    """Run the command."""
    from baxter_drl.report.page import write_report

    print(f"Report: {write_report(arguments.sources, arguments.out, arguments.policy)}")
