"""rviz and what feeds it. All of it, transforms included, stays under NAMESPACE/view."""

import contextlib
import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from baxter_drl.config.task import Task
from baxter_drl.errors import UserError
from baxter_drl.files import get_resource_path
from baxter_drl.robot import description
from baxter_drl.ros.launch.plan import Process, create_node_process
from baxter_drl.sim import meshes

_PROGRAMS = ("robot_state_publisher", "rviz2")


def check_windows(rviz: bool, gui: bool) -> None:
    """Raise `UserError` if a requested window lacks its program or a display."""
    if rviz:
        for name in _PROGRAMS:
            _find_program(name)
    if (rviz or gui) and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise UserError("there is no display for a window: set DISPLAY, or record and use report")


def create_robot_description(task: Task) -> str:
    """Return the URDF with file paths, as rviz cannot find meshes in a Python package."""
    robot = ElementTree.fromstring(description.load_urdf(task.arm_mounts, task.fingers))
    for mesh in robot.iter("mesh"):
        mesh.set("filename", meshes.get_source_path(mesh.attrib["filename"]).resolve().as_uri())
    return ElementTree.tostring(robot, encoding="unicode")


@contextlib.contextmanager
def create_rviz_processes(namespace: str, task: Task, alone: bool) -> Iterator[list[Process]]:
    """Yield rviz and its sources. Closing rviz ends the launch only if it runs `alone`."""
    view_namespace = f"{namespace.rstrip('/')}/view"
    ros_arguments = ["--ros-args", "-r", f"__ns:={view_namespace}"]
    ros_arguments += [
        "-r",
        f"/tf:={view_namespace}/tf",
        "-r",
        f"/tf_static:={view_namespace}/tf_static",
    ]
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        json.dump(
            {"/**": {"ros__parameters": {"robot_description": create_robot_description(task)}}},
            file,
        )
        file.flush()
        publisher, rviz = ([str(_find_program(name))] for name in _PROGRAMS)
        yield [
            create_node_process("view", namespace, is_optional=not alone),
            Process(
                _PROGRAMS[0],
                publisher,
                [*ros_arguments, "--params-file", file.name],
                is_optional=not alone,
            ),
            Process(
                _PROGRAMS[1],
                rviz,
                ["-d", str(get_resource_path("config/monitor.rviz")), *ros_arguments],
                is_leader=alone,
                is_optional=not alone,
            ),
        ]


def _find_program(name: str) -> Path:
    for prefix in filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)):
        if (path := Path(prefix, "lib", name, name)).is_file():
            return path
    raise UserError(
        f"{name} is not installed: it needs ROS 2 Jazzy and ros2 launch. With ./run, use web:=true"
    )
