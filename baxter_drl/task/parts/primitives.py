"""Builds a task's geometry from the boxes, cylinders and bore in its configuration."""

from collections.abc import Iterator

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.parts import Part, Socket
from baxter_drl.config.task import Task
from baxter_drl.geometry.meshes import triangulate_pieces
from baxter_drl.geometry.pieces import ConvexPiece, compute_mass_properties
from baxter_drl.geometry.transforms import X_AXIS, create_pose, create_rotation
from baxter_drl.robot.grippers import Grippers, compute_grasp_frame
from baxter_drl.task.parts.geometry import (
    PART_NAMES,
    PLASTIC_FRICTION,
    AssemblyGeometry,
    PartGeometry,
    compute_meeting_frame,
)

ROUND_BORE_SIDE_COUNT = 16  # as neither simulator has hollow shapes
_CYLINDER_RPYS = {"x": (0, np.pi / 2, 0), "y": (np.pi / 2, 0, 0), "z": (0, 0, 0)}


def build_primitive_geometry(task: Task) -> AssemblyGeometry:
    """Return the geometry of `task` at its level."""
    bore, level = task.socket.bore, task.difficulty
    width = bore.width + 2 * level.clearance
    bore_pieces = tuple(_build_bore(task.socket, width, level.chamfer))
    socket_name, peg_name = PART_NAMES
    return AssemblyGeometry(
        parts=(_build_part(socket_name, task.socket, bore_pieces), _build_part(peg_name, task.peg)),
        grippers=Grippers(task),
        meeting_frame=compute_meeting_frame(task),
        depth=task.assembly.depth,
        max_depth=bore.depth,
        clearance=level.clearance,
        lead_in=level.chamfer,
        standoff=0.0,
        capture_offset=width / 2,
        symmetry=0 if bore.is_round else 4,
    )


def _build_part(name: str, part: Part, bore_pieces: tuple[ConvexPiece, ...] = ()) -> PartGeometry:
    pieces = [ConvexPiece("box", create_pose(box.centre), np.array(box.size)) for box in part.boxes]
    for cylinder in part.cylinders:
        pose = create_pose(cylinder.centre, _CYLINDER_RPYS[cylinder.axis])
        size = np.array([cylinder.diameter, cylinder.diameter, cylinder.length])
        pieces.append(ConvexPiece("cylinder", pose, size))
    pieces += bore_pieces
    return PartGeometry(
        name=name,
        pieces=tuple(pieces),
        visual_mesh=triangulate_pieces(pieces),
        mass_properties=compute_mass_properties(pieces, part.density),
        vertices=np.concatenate([piece.vertices for piece in pieces]),
        grasp_frame=compute_grasp_frame(part.grasp.point, part.grasp.lean_degrees),
        grasp_width=part.grasp.width,
        mating_frame=create_pose(part.mate),
    )


def _build_bore(socket: Socket, width: float, chamfer: float) -> Iterator[ConvexPiece]:
    """Yield the bottom, and a wall for each side. A chamfer is a step, filled by a bevel."""
    bore, mouth = socket.bore, create_pose(socket.mate)
    side_count = ROUND_BORE_SIDE_COUNT if bore.is_round else 4
    outer = width / 2 + bore.wall
    bottom = mouth @ create_pose((-bore.depth - bore.wall / 2, 0, 0), _CYLINDER_RPYS["x"])
    size = np.array([2 * outer, 2 * outer, bore.wall])
    yield ConvexPiece("cylinder" if bore.is_round else "box", bottom, size, PLASTIC_FRICTION)

    side_ratio = 2 * np.tan(np.pi / side_count)  # a side's length over its distance from the axis

    def build_wall(back: float, front: float, inner: float) -> tuple[Array, Array]:
        pose = create_pose(((back + front) / 2, (inner + outer) / 2, 0))
        return pose, np.array([front - back, outer - inner, outer * side_ratio])

    boxes = [build_wall(-bore.depth, -chamfer, width / 2)]
    if chamfer:
        edge = width / 2 + chamfer
        bevel_size = np.array([chamfer * np.sqrt(2), chamfer * np.sqrt(2), edge * side_ratio])
        boxes.append(build_wall(-chamfer, 0, edge))
        boxes.append((create_pose((-chamfer, edge, 0), (0, 0, np.pi / 4)), bevel_size))
    for pose, size in boxes:
        for rotation in create_rotation(X_AXIS, 2 * np.pi * np.arange(side_count) / side_count):
            yield ConvexPiece("box", mouth @ rotation @ pose, size, PLASTIC_FRICTION)
