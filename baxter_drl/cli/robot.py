"""Operate a running real_robot_policy, or untuck the arms."""

import argparse
import contextlib

from baxter_drl.cli.launch import require_ros

COMMANDS = {
    "untuck": "enable the robot, and slowly unfold any tucked arm; needs no launch",
    "prepare": "enable, calibrate, open the cameras, and go slowly to the start pose",
    "start": "run one episode; Ctrl-C stops it",
    "stop": "stop whatever moves",
    "release": "open both grippers",
    "assembled": "say that the last episode was a success",
    "failed": "say that it was not",
}


def add_connection_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options `--master-uri` and `--namespace` to `parser`."""
    parser.add_argument(
        "--master-uri",
        metavar="URI",
        help="the robot's ROS 1 master, as http://HOST:11311; not needed beside a running launch",
    )
    parser.add_argument("--namespace", default="/", metavar="NS", help="/sim for the stand-in")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    meanings = "; ".join(f"{name}: {meaning}" for name, meaning in COMMANDS.items())
    parser.add_argument("command", type=str.lower, choices=COMMANDS, help=meanings)
    add_connection_arguments(parser)


def run_command(arguments: argparse.Namespace) -> None:
    """Run the command."""
    require_ros()
    from baxter_drl.ros.clients.operator import send_operator_command
    from baxter_drl.ros.common.base import create_client_node
    from baxter_drl.ros.launch.commissioning import connect_to_robot

    with contextlib.ExitStack() as stack:
        is_starting = False
        if arguments.command == "untuck" or (
            arguments.command == "release" and arguments.master_uri
        ):
            robot = stack.enter_context(connect_to_robot(arguments.namespace, arguments.master_uri))
            stack.enter_context(robot.start_runner(guard={"untuck_only": True}))
            is_starting = not robot.is_launched
        node = stack.enter_context(create_client_node("operator", arguments.namespace))
        print(send_operator_command(node, arguments.command, is_starting), flush=True)
