"""Start a graph of ROS 2 nodes, as `ros2 launch` would."""

import argparse
import importlib.util

from baxter_drl.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's arguments to `parser`."""
    parser.add_argument(
        "name",
        metavar="NAME",
        help="sim_training, sim_policy, real_robot_policy, teleop, replay or monitor",
    )
    parser.add_argument("values", nargs="*", metavar="ARGUMENT:=VALUE")
    parser.add_argument(
        "-s", "--show-args", action="store_true", help="list the launch's arguments"
    )


def require_ros() -> None:
    """Raise `UserError` unless rclpy and our messages are installed."""
    if not all(map(importlib.util.find_spec, ("rclpy", "baxter_drl_msgs"))):
        raise UserError("this needs ROS 2 and our messages: use ./run, or source a colcon build")


def run_command(arguments: argparse.Namespace) -> None:
    """Run the command."""
    from baxter_drl.ros.launch.launches import LAUNCHES
    from baxter_drl.ros.launch.starter import run_stages

    launch = LAUNCHES.get(arguments.name.lower().removesuffix(".launch.py"))
    if not launch:
        raise UserError(f"there is no launch '{arguments.name}': use {', '.join(LAUNCHES)}")
    if arguments.show_args:
        for name, argument in launch.arguments.items():
            print(f"{name + ':=' + argument.default:24}{argument.description}")
        return
    given = {}
    for word in arguments.values:
        name, separator, value = word.partition(":=")
        if not separator:
            raise UserError(f"'{word}' is no argument: write NAME:=VALUE")
        given[name.lower()] = value
    require_ros()
    run_stages(launch.plan_stages(given))
