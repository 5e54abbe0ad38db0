"""Writes elements of SDF, Gazebo's description of a world."""

from collections.abc import Iterable
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.geometry.transforms import convert_to_quaternion


def convert_to_linear_colour(colour: Iterable[float]) -> list[float]:
    """Return sRGB `colour` as linear values, in which Gazebo computes its light."""
    return [max(value, 0.0) ** 2.2 for value in colour]


def add_element(parent: Element, path: str, *values: object, **attributes: str) -> Element:
    """Add the element at `path`. One with `values` replaces any that was there."""
    *parent_tags, leaf_tag = path.split("/")
    for tag in parent_tags:
        found = parent.find(tag)
        parent = ElementTree.SubElement(parent, tag) if found is None else found
    for old in parent.findall(leaf_tag) if values else ():
        parent.remove(old)
    element = ElementTree.SubElement(parent, leaf_tag, attributes)
    element.text = " ".join(map(str, values)) or None
    return element


def add_pose(parent: Element, pose: Array) -> None:
    """Add a <pose> for a (4, 4) transform."""
    add_element(
        parent,
        "pose",
        *pose[:3, 3],
        *np.roll(convert_to_quaternion(pose), -1),
        rotation_format="quat_xyzw",
    )


def add_shape(parent: Element, shape: str, size: Array, pose: Array) -> None:
    """Add the <geometry> and <pose> of a box, cylinder or sphere with the extents `size`."""
    add_pose(parent, pose)
    dimensions = {
        "box": {"size": size},
        "cylinder": {"radius": size[:1] / 2, "length": size[2:]},
        "sphere": {"radius": size[:1] / 2},
    }
    for key, values in dimensions[shape].items():
        add_element(parent, f"geometry/{shape}/{key}", *values)


def add_model(world: Element, name: str, pose: Array, static: bool) -> Element:
    """Add a model, and return its only link."""
    model = add_element(world, "model", name=name)
    add_element(model, "static", str(static).lower())
    add_pose(model, pose)
    return add_element(model, "link", name="link")


def set_material(visual: Element, colour: Iterable[float]) -> None:
    """Replace the material of `visual` with a plain `colour`."""
    for old in visual.findall("material"):
        visual.remove(old)
    values = convert_to_linear_colour(colour)
    for component in ("ambient", "diffuse"):
        add_element(visual, f"material/{component}", *values, 1)
