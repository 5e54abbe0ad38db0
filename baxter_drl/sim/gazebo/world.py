"""Fills worlds/assembly.sdf with the robot, the table, the parts and the cameras."""

import math
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.files import get_resource_path
from baxter_drl.geometry.pieces import ConvexPiece
from baxter_drl.geometry.transforms import create_pose
from baxter_drl.robot import description, kinematics
from baxter_drl.robot.constants import SIDES, TICK
from baxter_drl.sim import scene
from baxter_drl.sim.gazebo.bodies import add_bodies, add_pieces
from baxter_drl.sim.gazebo.modules import sdformat
from baxter_drl.sim.gazebo.sdf import add_element, add_model, set_material
from baxter_drl.sim.gazebo.sensors import FORCE_TOPIC, IMAGE_TOPIC
from baxter_drl.sim.protocol import COMMAND_PERIOD, GRIP_FORCE

# Gazebo's cameras look along x, with z up.
FROM_OPTICAL = np.array([[0, -1, 0, 0], [0, 0, -1, 0], [1, 0, 0, 0], [0, 0, 0, 1]], float)
_BODY_FLAG, _HAND_FLAG, _OUTLINE_FLAG = 1, 2, 4
# Past each limit, in rad or m, because a velocity-driven joint sticks at the limit itself.
_LIMIT_MARGINS = {"revolute": 0.1, "prismatic": 0.002}


def build_world(task: Task, has_overview: bool, has_body: bool) -> Element:
    """Return the SDF. With `has_body`, the robot has all its meshes, not only its hands'."""
    root = ElementTree.parse(get_resource_path("worlds/assembly.sdf")).getroot()
    world = root[0]
    world.append(_create_robot_model(task, has_body))
    table = add_model(
        world, "table", scene.compute_table_pose(task, task.table.height), static=True
    )
    table_size = np.array([*task.table.size, scene.TABLE_THICKNESS])
    add_pieces(table, [ConvexPiece("box", create_pose(), table_size)], task.table.colour)
    add_bodies(world, task)
    # Cameras are models of their own, moved with the hands. A sensor on a link cannot be shifted
    # on its mount between episodes.
    links = kinematics.get_link_matrices(task.arm_mounts)
    wrists = kinematics.compute_hand_poses(np.zeros((2, 7)), links) @ np.linalg.inv(
        get_tool_offsets()
    )
    pixels = (task.camera.pixels,) * 2
    for side, pose in zip(SIDES, wrists @ scene.get_camera_mounts(), strict=True):
        _add_camera(world, side, pose, pixels, task.camera.view_degrees, _HAND_FLAG | _OUTLINE_FLAG)
    if has_overview:
        view = scene.OVERVIEW_POSE, scene.OVERVIEW_SIZE, scene.OVERVIEW_DEGREES
        _add_camera(world, "overview", *view, _HAND_FLAG | _BODY_FLAG)
    return root


def get_tool_offsets() -> Array:
    """Return (2, 4, 4): each hand's frame in its wrist link."""
    return np.array([description.compute_fixed_offset(f"{side}_gripper") for side in SIDES])


def _add_camera(
    world: Element, name: str, pose: Array, size: tuple[int, int], degrees: float, mask: int
) -> None:
    link = add_model(world, f"{name}_camera", pose @ FROM_OPTICAL, static=True)
    sensor = add_element(link, "sensor", name=name, type="camera")
    add_element(sensor, "topic", IMAGE_TOPIC.format(name))
    add_element(sensor, "update_rate", 1 / TICK)
    horizontal_fov = 2 * math.atan(math.tan(math.radians(degrees) / 2) * size[0] / size[1])
    add_element(sensor, "camera/horizontal_fov", horizontal_fov)
    add_element(sensor, "camera/image/width", size[0])
    add_element(sensor, "camera/image/height", size[1])
    add_element(sensor, "camera/image/anti_aliasing", scene.get_sample_count(size[0]))
    add_element(sensor, "camera/clip/near", scene.NEAR_CLIP)
    add_element(sensor, "camera/clip/far", 10)
    add_element(sensor, "camera/visibility_mask", mask)


def _create_robot_model(task: Task, has_body: bool) -> Element:
    urdf = scene.create_robot_urdf(task, has_body)
    colours = {}
    for visual in urdf.iter("visual"):
        rgba = description.get_attribute(visual, "material/color", "rgba").split()
        colours[description.get_attribute(visual, "geometry/mesh", "filename")] = rgba[:3]
    add_element(urdf, "link", name="world")
    anchor = add_element(urdf, "joint", name="anchor", type="fixed")
    add_element(anchor, "parent", link="world")
    add_element(anchor, "child", link="base")
    for joint in urdf.findall("joint[limit]"):
        limit, margin = next(joint.iter("limit")), _LIMIT_MARGINS[joint.attrib["type"]]
        limit.set("lower", str(float(limit.attrib["lower"]) - margin))
        limit.set("upper", str(float(limit.attrib["upper"]) + margin))
    for joint in urdf.findall("joint[@type='prismatic']"):
        # DART has no mimic joints. The second finger tracks the first with force to spare.
        force = GRIP_FORCE if joint.find("mimic") is None else 10 * GRIP_FORCE
        next(joint.iter("limit")).set("effort", str(force))
        for mimic in joint.findall("mimic"):
            joint.remove(mimic)

    converted = sdformat.Root()
    converted.load_sdf_string(ElementTree.tostring(urdf, encoding="unicode"))
    model = ElementTree.fromstring(converted.to_string())[0]
    add_element(model, "self_collide", "true")
    for side in SIDES:
        [wrist] = model.findall(f"joint[@name='{side}_w2']")
        sensor = add_element(wrist, "sensor", name=f"{side}_force", type="force_torque")
        add_element(sensor, "topic", FORCE_TOPIC.format(side))
        add_element(sensor, "update_rate", 1 / COMMAND_PERIOD)
        add_element(sensor, "force_torque/measure_direction", "parent_to_child")
    for visual in model.iter("visual"):
        set_material(visual, map(float, colours[visual.findtext("geometry/mesh/uri", "")]))
        flags = {"body_": _BODY_FLAG, "outline_": _OUTLINE_FLAG}
        flag = next((f for kind, f in flags.items() if kind in visual.attrib["name"]), _HAND_FLAG)
        add_element(visual, "visibility_flags", flag)
    return model
