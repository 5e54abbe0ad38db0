"""Make a running stand-in misbehave, for a rehearsal."""

import argparse

from baxter_drl.cli.launch import require_ros


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    parser.add_argument("name", type=str.lower, metavar="NAME", help="a wrong one lists them all")
    parser.add_argument("--namespace", default="/sim", metavar="NS")


def run_command(arguments: argparse.Namespace) -> None:
    """Run the command."""
    require_ros()
    from baxter_drl.ros.clients.operator import inject_fault

    print(inject_fault(arguments.name, arguments.namespace))
