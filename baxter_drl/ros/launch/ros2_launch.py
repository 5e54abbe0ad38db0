"""Hands a launch's stages to ROS 2's launch system. The files in launch/ call this."""

import functools
import importlib.util
from collections.abc import Callable, Iterator

from launch.actions import (
    DeclareLaunchArgument,
    EmitEvent,
    ExecuteProcess,
    OpaqueFunction,
    Shutdown,
)
from launch.events import matches_action
from launch.events.process import ProcessExited, ShutdownProcess
from launch_ros.actions import Node

from baxter_drl.errors import UserError
from baxter_drl.ros.launch.launches import LAUNCHES
from baxter_drl.ros.launch.plan import Process, Stage
from launch import Action, LaunchContext, LaunchDescription


def create_launch_description(name: str) -> LaunchDescription:
    """Return the description of the launch `name`, a key of `LAUNCHES`."""
    launch = LAUNCHES[name]
    declarations = [
        DeclareLaunchArgument(key, default_value=argument.default, description=argument.description)
        for key, argument in launch.arguments.items()
    ]

    def start_launch(context: LaunchContext) -> list[Action]:
        if not importlib.util.find_spec("baxter_drl_msgs"):
            raise UserError(
                "baxter_drl_msgs is not built: add our interfaces/ to colcon's --base-paths"
            )
        given = dict(context.launch_configurations)
        # ros2 launch passes on any argument, and a mistyped stand_in must not reach a real robot.
        typed_names = {word.partition(":=")[0] for word in context.argv}
        return _start_next_stage(
            launch.plan_stages(
                {k: v for k, v in given.items() if k in launch.arguments or k in typed_names}
            )
        )

    return LaunchDescription([*declarations, OpaqueFunction(function=start_launch)])


def _start_next_stage(stages: Iterator[Stage]) -> list[Action]:
    stage = next(stages, None)
    if stage is None:
        return [Shutdown(reason="finished")]
    running: dict[int, Action] = {}  # by the identity of its `Process`
    has_succeeded = False

    def handle_exit(process: Process, event: ProcessExited, context: LaunchContext) -> list[Action]:
        nonlocal has_succeeded
        del running[id(process)]
        if context.is_shutdown or (process.is_optional and not has_succeeded):
            return []
        if not has_succeeded:
            # Only an exception gives ros2 launch a non-zero status.
            process.check_exit_status(event.returncode)
        others = (
            [] if has_succeeded else [_create_stop_event(action) for action in running.values()]
        )
        has_succeeded = True
        return others if running else _start_next_stage(stages)

    for process in stage.processes:
        running[id(process)] = _create_action(
            process, stage, functools.partial(handle_exit, process)
        )
    return list(running.values())


def _create_stop_event(action: Action) -> EmitEvent:
    return EmitEvent(event=ShutdownProcess(process_matcher=matches_action(action)))


def _create_action(
    process: Process, stage: Stage, handle_exit: Callable[..., list[Action]]
) -> Action:
    options = {
        "output": "screen",
        "additional_env": stage.get_variables(process),
        "on_exit": handle_exit,
    }
    if process.is_node:
        return Node(
            package="baxter_drl", executable=process.name, arguments=process.arguments, **options
        )
    return ExecuteProcess(cmd=process.command, name=process.name, **options)
