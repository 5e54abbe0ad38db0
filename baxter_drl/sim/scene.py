"""What both simulators build their scene from. Lengths are in metres."""

import copy
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from numpy.typing import ArrayLike

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.geometry.transforms import create_pose
from baxter_drl.robot import description
from baxter_drl.robot.constants import SIDES
from baxter_drl.sim import meshes, pads

FINGER_JOINTS = tuple(
    f"{side[0]}_gripper_{finger}_finger_joint" for side in SIDES for finger in "lr"
)
FINGER_TRAVEL = 0.020833
FRICTION = 1.0
FIXTURE_COLOUR = (0.3, 0.3, 0.3)
TABLE_THICKNESS = 0.04
FLOOR_HEIGHT = -0.93
NEAR_CLIP = 0.01
_RED_MESHES, _ARM_COLOUR = ("W0.DAE", "E1.DAE", "E0.DAE"), (0.65, 0.1, 0.1)

OVERVIEW_SIZE = (480, 360)  # pixels
OVERVIEW_DEGREES = 40.0  # from top to bottom
OVERVIEW_POSE = create_pose((1.75, 0.25, 0.4), (-1.88, 0, 1.57 + 0.2))  # z along the view, y down


def get_sample_count(pixels: int) -> int:
    """Return the samples for each pixel. A small image shows a millimetre only in its shades."""
    return 4 if pixels <= 256 else 0


def compute_table_pose(task: Task, height: ArrayLike) -> Array:
    """Return the (..., 4, 4) pose of the table's centre, with its top at each `height`."""
    centre = np.multiply.outer(height, (0, 0, 1))
    return create_pose(centre + np.array([*task.table.centre, -TABLE_THICKNESS / 2]))


def get_camera_mounts() -> Array:
    """Return (2, 4, 4): each hand camera in its wrist link, with z along the view and y down."""
    return np.array([description.compute_fixed_offset(f"{side}_hand_camera") for side in SIDES])


def load_robot(task: Task) -> ElementTree.Element:
    """Return the description, with the arm mounts, the fingers and the pads of `task`."""
    robot = ElementTree.fromstring(description.load_urdf(task.arm_mounts, task.fingers))
    pads.replace_pad_spheres(robot, task)
    return robot


def create_robot_urdf(task: Task, has_body: bool) -> ElementTree.Element:
    """Return the description, with meshes that a simulator can read.

    Visuals named hand_* are for the hand cameras. The rest, body_*, are kept with `has_body`.
    If a hand camera can face the robot, outline_* stand for them in its images.
    """
    robot = load_robot(task)
    can_face_robot = bool(task.assembly.fit) or task.has_wide_turns
    for link in robot.findall("link"):
        for index, visual in enumerate(link.findall("visual")):
            link.remove(visual)
            uri = description.get_attribute(visual, "geometry/mesh", "filename")
            outlines = {"hand": meshes.OUTLINES.get(Path(uri).name)}
            if not outlines["hand"]:
                outlines = {"body": None} if has_body else {}
                if can_face_robot and Path(uri).name in meshes.BODY_OUTLINES:
                    outlines["outline"] = meshes.BODY_OUTLINES[Path(uri).name]
            files = [
                (k, *f) for k, ranges in outlines.items() for f in meshes.get_stl_files(uri, ranges)
            ]
            for kind, path, colour in files:
                piece = copy.deepcopy(visual)
                name = f"{kind}_{link.get('name')}_{index}_{path.stem}"
                piece.set("name", name)
                next(piece.iter("mesh")).set("filename", str(path))
                material = ElementTree.SubElement(piece, "material", name=name)
                rgba = [
                    *(colour or (_ARM_COLOUR if Path(uri).name in _RED_MESHES else [0.16] * 3)),
                    1,
                ]
                ElementTree.SubElement(material, "color", rgba=" ".join(map(str, rgba)))
                link.append(piece)
    return robot
