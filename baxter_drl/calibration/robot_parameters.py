"""Reads a robot's arm mounts and protections from its ROS 1 parameters."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from baxter_drl.config.robot import ArmMounts, Protections
from baxter_drl.config.task import Task
from baxter_drl.errors import UserError
from baxter_drl.robot.constants import SIDES
from baxter_drl.robot.description import get_attribute
from baxter_drl.ros1.network import Peer

DESCRIPTION = "/robot_description"
BLOCK_DESCRIPTION = "/robot/armnav_robot_description"
SQUISH_THRESHOLDS = "/collision/{}/baxter/squish_thresholds"
BLOCK_LINKS = ("upper_forearm_visual", "lower_forearm", "wrist", "hand")
HIGH_SPEED_LINKS = tuple(
    f"{name}_highspeed_collision" for name in ("lower_elbow", "lower_forearm", "wrist")
)
_MOUNT_TOLERANCE = 0.001  # m and rad

T = TypeVar("T")
ParameterGetter = Callable[[str], Any]


def connect_to_parameters(master_uri: str) -> ParameterGetter:
    """Return the function that gets a parameter from the master, by its name."""
    master = Peer(master_uri, "/baxter_drl")
    return lambda name: master.call_method("getParam", name)


def read_arm_mounts(get_parameter: ParameterGetter) -> ArmMounts:
    """Return the origins of both `SIDE_torso_arm_mount` joints."""

    def parse_mounts(text: str) -> ArmMounts:
        robot, origin = ElementTree.fromstring(text), "joint[@name='{}_torso_arm_mount']/origin"
        return ArmMounts.model_validate(
            {
                side: {
                    key: [
                        round(float(word), 6)
                        for word in get_attribute(robot, origin.format(side), key).split()
                    ]
                    for key in ("xyz", "rpy")
                }
                for side in SIDES
            }
        )

    return _parse_value(DESCRIPTION, parse_mounts, get_parameter(DESCRIPTION))


def read_protections(get_parameter: ParameterGetter) -> Protections:
    """Return the lower squish threshold of the two arms, and the larger of their blocks."""
    force = min(
        _parse_value(name, lambda thresholds: float(thresholds[0]), get_parameter(name))
        for name in map(SQUISH_THRESHOLDS.format, SIDES)
    )

    def parse_blocks(text: str) -> Protections:
        robot = ElementTree.fromstring(text)
        sizes = {
            name: np.max([_get_block_size(robot, f"{side}_{name}") for side in SIDES], 0)
            for name in (*BLOCK_LINKS, *HIGH_SPEED_LINKS)
        }
        radii = [round(math.hypot(sizes[n][0], sizes[n][1] / 2), 4) for n in BLOCK_LINKS]
        values = {
            "squish_force": force,
            "block_radii": radii,
            "high_speed_radius": max(sizes[name][0] for name in HIGH_SPEED_LINKS),
            "torso_radius": _get_block_size(robot, "torso")[0],
        }
        return Protections.model_validate(values)

    return _parse_value(BLOCK_DESCRIPTION, parse_blocks, get_parameter(BLOCK_DESCRIPTION))


def check_robot_identity(master_uri: str, task: Task, measurement: Path) -> None:
    """Raise `UserError` unless the robot has the arm mounts of `task`, as no other robot does."""
    mounts = read_arm_mounts(connect_to_parameters(master_uri))
    for side in SIDES:
        for key, actual in getattr(mounts, side):
            expected = getattr(getattr(task.arm_mounts, side), key)
            if abs(np.subtract(actual, expected)).max() > _MOUNT_TOLERANCE:
                raise UserError(
                    f"the robot's {side} arm mount has {key} {list(actual)}, and {measurement} was"
                    f" measured with {list(expected)}: run baxter-drl calibrate --master-uri"
                    f" {master_uri}"
                )


def _get_block_size(robot: Element, link: str) -> tuple[float, float]:
    """Return the radius and the length in m. A sphere has no length."""
    path = f"link[@name='{link}']/collision/geometry/*"
    if not (radius := get_attribute(robot, path, "radius")):
        raise ValueError(f"the link {link} has no round collision block")
    return float(radius), float(get_attribute(robot, path, "length", "0"))


def _parse_value(name: str, parse: Callable[[Any], T], value: Any) -> T:
    try:
        return parse(value)
    except (ElementTree.ParseError, LookupError, TypeError, ValueError) as error:
        cause = " ".join(str(error).split())
        raise UserError(
            f"the robot's parameter {name} is unlike a Baxter's ({cause:.200}):"
            " check that the URI is the robot's"
        ) from None
