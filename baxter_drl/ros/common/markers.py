"""The workcell, the parts, the hands' motion and the status, as rviz markers in the base frame."""

import functools
import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Vector3
from numpy.typing import ArrayLike
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.geometry.pieces import ConvexPiece
from baxter_drl.geometry.transforms import create_pose
from baxter_drl.robot import kinematics
from baxter_drl.ros.common.messages import convert_to_pose_message
from baxter_drl.sim import scene
from baxter_drl.task.parts.factory import get_geometry

FRAME = "base"
_LIFETIME = 2  # s; without one, rviz would keep the pieces of an earlier graph's parts
_TYPES = {"box": Marker.CUBE, "cylinder": Marker.CYLINDER}


def create_workcell_markers(task: Task) -> Iterator[Marker]:
    """Yield the table and the workspace's edges."""
    size = (*task.table.size, scene.TABLE_THICKNESS)
    pose = scene.compute_table_pose(task, task.table.height)
    yield _create_marker("table", 0, Marker.CUBE, pose, size, task.table.colour)
    corners = list(itertools.product(*zip(task.workspace.low, task.workspace.high, strict=True)))
    edges = [
        (a, b)
        for a, b in itertools.combinations(corners, 2)
        if np.count_nonzero(np.subtract(a, b)) == 1
    ]
    table_frame = create_pose((0, 0, task.table.height))
    box = _create_marker(
        "workspace", 0, Marker.LINE_LIST, table_frame, (0.003, 0, 0), (1, 0.8, 0.1)
    )
    box.points = [_create_point(corner) for edge in edges for corner in edge]
    yield box


def create_part_markers(task: Task, part_poses: Array | None) -> Iterator[Marker]:
    """Yield the parts at (2, 4, 4) `part_poses`. For None, the markers delete them."""
    for arm, part in enumerate(get_geometry(task).parts):
        pose = create_pose() if part_poses is None else part_poses[arm]
        colour = task.parts[arm].colour
        if task.assembly.fit:
            markers = [_create_marker(part.name, 0, Marker.TRIANGLE_LIST, pose, (1, 1, 1), colour)]
            markers[0].points = _get_triangle_points(task, arm)
        else:
            markers = [
                _create_marker(part.name, number, _TYPES[p.shape], pose @ p.pose, p.size, colour)
                for number, p in enumerate(part.pieces)
                if isinstance(p, ConvexPiece)
            ]
        for marker in markers:
            marker.action = Marker.DELETE if part_poses is None else Marker.ADD
            yield marker


@functools.lru_cache(2)
def _get_triangle_points(task: Task, arm: int) -> list[Point]:
    return list(map(_create_point, get_geometry(task).parts[arm].visual_mesh.reshape(-1, 3)))


def create_motion_markers(task: Task, angles: Array, velocities: Array) -> Iterator[Marker]:
    """Yield an arrow from each hand to where the (2, 7) `velocities` take it in one second."""
    frames = kinematics.compute_joint_frames(angles, kinematics.get_link_matrices(task.arm_mounts))
    in_hands = (velocities[:, None] @ kinematics.compute_jacobian(frames))[:, 0, :3]
    for arm, (hand, travel) in enumerate(zip(frames[:, kinematics.HAND], in_hands, strict=True)):
        arrow = _create_marker("motion", arm, Marker.ARROW, hand, (0.008, 0.02, 0), (0.1, 0.9, 0.2))
        arrow.points = [Point(), _create_point(travel)]
        arrow.action = Marker.ADD if np.linalg.norm(travel) > 0.002 else Marker.DELETE
        yield arrow


def create_text_marker(task: Task, lines: Sequence[str]) -> Marker:
    """Return `lines` as a label ahead of the workspace, where the white torso is not behind it."""
    pose = create_pose((task.workspace.high[0] + 0.1, 0, task.table.height + 0.08))
    label = _create_marker("status", 0, Marker.TEXT_VIEW_FACING, pose, (0.012, 0, 0.04), (1, 1, 1))
    label.text = "\n".join(lines)
    return label


def _create_point(position: ArrayLike) -> Point:
    x, y, z = np.asarray(position, float).tolist()
    return Point(x=x, y=y, z=z)


def _create_marker(
    name: str, number: int, marker_type: int, pose: Array, size: ArrayLike, colour: ArrayLike
) -> Marker:
    (x, y, z), (r, g, b) = np.array([size, colour], float).tolist()
    return Marker(
        header=Header(frame_id=FRAME),
        ns=name,
        id=number,
        type=marker_type,
        lifetime=Duration(sec=_LIFETIME),
        pose=convert_to_pose_message(pose),
        scale=Vector3(x=x, y=y, z=z),
        color=ColorRGBA(r=r, g=g, b=b, a=1.0),
    )
