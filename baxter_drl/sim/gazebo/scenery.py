"""An episode's scenery as a Gazebo model."""

from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import cv2
import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.geometry.transforms import create_pose
from baxter_drl.sim.gazebo.sdf import (
    add_element,
    add_model,
    add_pose,
    add_shape,
    convert_to_linear_colour,
    set_material,
)
from baxter_drl.sim.randomization.scenery import LAMP_CONE, SUN_SCALE_WITH_LAMP, Scenery

_SUN_INTENSITY = 1.2  # as in worlds/assembly.sdf
_PLANE_HEIGHT = 2e-4  # m above the table


def create_scenery_model(
    task: Task, scenery: Scenery, table_height: float, sun_direction: Array, texture_path: Path
) -> str:
    """Return SDF with its own lights. It writes `texture_path`, whose stem names the model."""
    root = Element("sdf", version="1.9")
    link = add_model(root, texture_path.stem, create_pose((0, 0, table_height)), static=True)
    cv2.imwrite(str(texture_path), scenery.texture[..., ::-1])
    plane = add_element(link, "visual", name="plane")
    add_pose(plane, create_pose((*task.table.centre, _PLANE_HEIGHT)))
    add_element(plane, "geometry/plane/normal", 0, 0, 1)
    add_element(plane, "geometry/plane/size", *task.table.size)
    set_material(plane, (1, 1, 1))
    for key, value in {"albedo_map": texture_path, "metalness": 0, "roughness": 1}.items():
        add_element(plane, f"material/pbr/metal/{key}", value)

    for index, distractor in enumerate(scenery.distractors):
        visual = add_element(link, "visual", name=f"distractor_{index}")
        add_shape(visual, distractor.shape, distractor.size, distractor.pose)
        set_material(visual, distractor.colour)

    lamp = scenery.lamp
    intensity = _SUN_INTENSITY * (SUN_SCALE_WITH_LAMP if lamp else 1)
    _add_light(
        link, "directional", sun_direction, np.ones(3), intensity, scenery.has_shadows and not lamp
    )
    if lamp:
        spot = _add_light(
            link, "spot", lamp.direction, lamp.colour, _SUN_INTENSITY, scenery.has_shadows
        )
        add_pose(spot, create_pose(lamp.position - (0, 0, table_height)))
        for key, value in {"inner_angle": 0, "outer_angle": 2 * LAMP_CONE, "falloff": 1}.items():
            add_element(spot, f"spot/{key}", value)
        for key, value in {"range": 10, "constant": 1, "linear": 0, "quadratic": 0}.items():
            add_element(spot, f"attenuation/{key}", value)
    return ElementTree.tostring(root, encoding="unicode")


def _add_light(
    link: Element, light_type: str, direction: Array, colour: Array, intensity: float, shadows: bool
) -> Element:
    light = add_element(link, "light", name=light_type, type=light_type)
    add_element(light, "direction", *direction)
    add_element(light, "diffuse", *convert_to_linear_colour(colour), 1)
    add_element(light, "specular", 0, 0, 0, 1)
    add_element(light, "intensity", intensity)
    add_element(light, "cast_shadows", str(bool(shadows)).lower())
    add_element(light, "visualize", "false")
    return light
