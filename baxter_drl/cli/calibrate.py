"""Measure the robot: its parameters, the table, the cameras, and how its joints respond."""

import argparse
import shlex
import sys
from pathlib import Path

from baxter_drl.cli.launch import require_ros
from baxter_drl.cli.robot import add_connection_arguments
from baxter_drl.config.workcell import WORKCELL_FILE, is_robot_measurement
from baxter_drl.errors import UserError

_CONSENT_QUESTION = """
The robot will now move by itself for about a minute: it closes and opens its grippers, goes slowly
to the start pose over the table, and turns every joint by up to 0.1 rad. Clear the table, stand
back, and take the e-stop in your hand. Type yes to start: """


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    parser.add_argument(
        "--config",
        type=Path,
        default=WORKCELL_FILE,
        metavar="FILE",
        help="YAML to write to; its other keys are kept (default: cell.yaml)",
    )
    parser.add_argument(
        "--only",
        type=str.lower,
        choices=("workcell", "motion"),
        help="workcell: you guide the arms over the sheet; motion: the robot moves by itself",
    )
    parser.add_argument("--yes", action="store_true", help="consent to the motion without a prompt")
    add_connection_arguments(parser)


def run_command(arguments: argparse.Namespace) -> None:
    """Run the command."""
    require_ros()
    from baxter_drl.ros.clients.measurements import measure_dynamics, measure_workcell
    from baxter_drl.ros.launch.commissioning import connect_to_robot
    from baxter_drl.ros.launch.isolation import is_isolated

    path, namespace = arguments.config.expanduser(), arguments.namespace
    if not path.parent.is_dir():
        raise UserError(f"there is no directory {path.parent}: make it, or name another file")
    is_measured = path.exists() and is_robot_measurement(path)
    if is_isolated(namespace) and is_measured:
        raise UserError(f"{path} holds the robot's measurement: rehearse with another --config")
    if arguments.only == "motion" and not (is_measured or is_isolated(namespace)):
        raise UserError(f"{path} holds no measurement of the table: leave out --only motion")
    with connect_to_robot(namespace, arguments.master_uri) as robot:
        if arguments.only != "motion":
            measure_workcell(robot, path, arguments.master_uri)
        if arguments.only != "workcell":
            if arguments.yes or _ask_for_consent():
                measure_dynamics(robot, path)
            else:
                print("The joints were not measured. To do so, repeat with --only motion --yes.")
    print(_describe_coverage(path))
    if robot.is_launched and not is_isolated(namespace):
        print("The running launch does not know this measurement: end it, and launch again.")


def _ask_for_consent() -> bool:
    if not sys.stdin.isatty():
        return False
    print(_CONSENT_QUESTION, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() == "yes"


def _describe_coverage(path: Path) -> str:
    from baxter_drl.policy.runtime import PRETRAINED, Policy

    files = [path] if path.exists() else []
    try:
        Policy(PRETRAINED, files).configure_for_robot(files, None)
    except UserError as error:
        command = ["train", "--from", PRETRAINED, "--config", str(path), "--out", "runs/adapted"]
        return (
            f"The shipped policy does not cover this robot. {error}\n"
            f"To adapt it, for policy:=runs/adapted: baxter-drl {shlex.join(command)}"
        )
    return "The shipped policy covers what was measured."
