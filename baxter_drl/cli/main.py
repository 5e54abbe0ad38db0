"""The entry point. Each subcommand imports what it needs only when it runs."""

import argparse
import os
from typing import NoReturn

from baxter_drl import __version__
from baxter_drl.cli import (
    calibrate,
    check,
    evaluate,
    export,
    fault,
    import_parts,
    launch,
    parts,
    report,
    robot,
    train,
    world,
)
from baxter_drl.errors import exit_on_user_error
from baxter_drl.processes import die_with_launch
from baxter_drl.ros.launch.isolation import (
    get_namespace_variables,
    get_simulation_variables,
    normalize_namespace,
)
from baxter_drl.ros1.network import normalize_uri

_COMMANDS = (
    launch,
    train,
    evaluate,
    report,
    export,
    import_parts,
    parts,
    calibrate,
    check,
    robot,
    fault,
    world,
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def main() -> None:
    parser = _Parser(
        prog="baxter-drl", description="Two-arm assembly for Baxter, learnt from cameras."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in _COMMANDS:
        name = module.__name__.rpartition(".")[2].replace("_", "-")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run_command=module.run_command)
    arguments = parser.parse_args()
    die_with_launch()
    with exit_on_user_error("baxter-drl"):
        if "namespace" in arguments:  # rclpy reads its middleware's name when it is imported
            arguments.namespace = normalize_namespace(arguments.namespace)
            if getattr(arguments, "master_uri", None):
                arguments.master_uri = normalize_uri(arguments.master_uri)
                os.environ.update(get_simulation_variables())
            os.environ.update(get_namespace_variables(arguments.namespace))
        arguments.run_command(arguments)
