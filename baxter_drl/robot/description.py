"""The robot's description in urdf/, and the values that the code takes from it."""

import functools
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import xacro

from baxter_drl.arrays import Array
from baxter_drl.config.fingers import Fingers
from baxter_drl.config.robot import NOMINAL_ARM_MOUNTS, ArmMounts
from baxter_drl.files import get_resource_path
from baxter_drl.geometry.transforms import create_pose
from baxter_drl.robot.constants import JOINT_NAMES, SIDES

FINGER_LENGTH = 0.1127  # m from a finger's link to the tool point
_DEFAULT_FINGERS = Fingers(), Fingers()


@functools.cache
def load_urdf(
    mounts: ArmMounts = NOMINAL_ARM_MOUNTS, fingers: tuple[Fingers, Fingers] = _DEFAULT_FINGERS
) -> str:
    """Return the expanded URDF, with the arms on `mounts` and each gripper with its `fingers`."""
    robot = ElementTree.fromstring(_expand_xacro(fingers))
    for side in SIDES:
        [origin] = robot.findall(f"joint[@name='{side}_arm_mount_fixed']/origin")
        for key, values in getattr(mounts, side):
            origin.set(key, " ".join(map(str, values)))
    return ElementTree.tostring(robot, encoding="unicode")


@functools.cache
def _expand_xacro(fingers: tuple[Fingers, Fingers]) -> str:
    mappings = {
        f"{side}_fingers": " ".join(map(str, (pair.kind, pair.pad_offset, *pair.gap_range)))
        for side, pair in zip(SIDES, fingers, strict=True)
    }
    path = get_resource_path("urdf/baxter.urdf.xacro")
    return xacro.process_file(str(path), mappings=mappings).toxml()


@functools.cache
def _load_joints() -> list[Element]:
    return ElementTree.fromstring(_expand_xacro(_DEFAULT_FINGERS)).findall("joint")


def get_attribute(element: Element, child_path: str, name: str, default: str = "") -> str:
    """Return the attribute `name` of the child at `child_path`, or `default`."""
    child = element.find(child_path)
    return default if child is None else child.get(name, default)


def parse_origin(element: Element) -> Array:
    """Return the (4, 4) transform in a URDF element's <origin>."""
    xyz, rpy = (get_attribute(element, "origin", name, "0 0 0").split() for name in ("xyz", "rpy"))
    return create_pose(np.array(xyz, float), np.array(rpy, float))


def find_joint(name: str) -> Element:
    """Return the <joint> element `name`."""
    return next(joint for joint in _load_joints() if joint.get("name") == name)


@functools.cache
def compute_fixed_offset(link: str) -> Array:
    """Return the (4, 4) pose of `link` in the nearest moving link above it, or in the base."""
    for joint in _load_joints():
        if get_attribute(joint, "child", "link") == link and joint.get("type") == "fixed":
            parent = get_attribute(joint, "parent", "link")
            return compute_fixed_offset(parent) @ parse_origin(joint)
    return np.eye(4)


@functools.cache
def get_joint_limits() -> tuple[Array, Array]:
    """Return the lower and the upper joint limits in radians, each of shape (2, 7)."""
    lower, upper = (
        np.array([get_attribute(find_joint(name), "limit", bound) for name in JOINT_NAMES], float)
        for bound in ("lower", "upper")
    )
    return lower.reshape(2, 7), upper.reshape(2, 7)
