"""Where the flat pads of the fingers touch an imported part. Lengths are in metres.

Under DART, flat pads let a held part swing, so a pad touches through a few small shapes. The
spheres of urdf/ need flat faces. Upright ridges, two on one finger and one opposite their middle,
also hold a round or a short part.
"""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from baxter_drl.config.parts import Grasp
from baxter_drl.config.task import Task
from baxter_drl.robot import description
from baxter_drl.robot.constants import SIDES
from baxter_drl.robot.grippers import PAD_BOUNDS

NAME_PREFIX = "pad_"  # of each ridge, before its arm's side
_RIDGE_WIDTH, _RIDGE_DEPTH = 0.002, 0.006


def replace_pad_spheres(robot: Element, task: Task) -> None:
    """Give the URDF `robot` ridges on each gripper whose part has `grasp.contacts`."""
    for side, part in zip(SIDES, task.parts, strict=True):
        if part.grasp.contacts:
            positions = {"l": part.grasp.contacts, "r": (sum(part.grasp.contacts) / 2,)}
            for finger, xs in positions.items():
                [link] = robot.findall(f"link[@name='{side[0]}_gripper_{finger}_finger']")
                spheres = link.findall("collision/geometry/sphere/../..")
                for sphere in spheres:
                    link.remove(sphere)
                y = description.parse_origin(spheres[0])[1, 3]
                for index, x in enumerate(xs):
                    name = f"{NAME_PREFIX}{side}_{finger}{index}"
                    link.append(_create_ridge(name, part.grasp, x, y))


def _create_ridge(name: str, grasp: Grasp, x: float, y: float) -> Element:
    """Return the pad's section by the plane at `x` in the part. `y` is in the finger's link."""
    lean = np.radians(grasp.lean_degrees)
    # As the hand's x and z:
    origin = (x - grasp.point[0]) * np.array([np.cos(lean), np.sin(lean)])
    down = np.array([-np.sin(lean) - 1e-9, np.cos(lean)])
    crossings = np.sort((PAD_BOUNDS - origin) / down, 0)
    start, end = crossings[0].max() + _RIDGE_WIDTH / 2, crossings[1].min() - _RIDGE_WIDTH / 2
    centre_x, centre_z = origin + down * (start + end) / 2
    ridge = Element("collision", name=name)
    position = f"{centre_x} {y} {centre_z + description.FINGER_LENGTH}"
    ElementTree.SubElement(ridge, "origin", xyz=position, rpy=f"0 {-lean} 0")
    size = f"{_RIDGE_WIDTH} {_RIDGE_DEPTH} {max(end - start, _RIDGE_WIDTH)}"
    ElementTree.SubElement(ElementTree.SubElement(ridge, "geometry"), "box", size=size)
    return ridge
