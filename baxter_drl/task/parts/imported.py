"""Builds a task's geometry from the shapes that `import-parts` wrote."""

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.parts import Part
from baxter_drl.config.task import Task
from baxter_drl.geometry.meshes import select_extreme_points, triangulate_pieces
from baxter_drl.geometry.pieces import HullPiece, MassProperties, compute_mass_properties
from baxter_drl.geometry.transforms import X_AXIS, create_pose, create_rotation, transform_points
from baxter_drl.robot.grippers import Grippers, compute_grasp_frame
from baxter_drl.task.parts.fixture import build_fixture
from baxter_drl.task.parts.geometry import (
    PART_NAMES,
    PLASTIC_FRICTION,
    AssemblyGeometry,
    Body,
    PartGeometry,
    compute_meeting_frame,
    wrap_roll,
)
from baxter_drl.task.parts.shape import decode_shape

_FIXTURE_DENSITY = 1000  # kg/m³
_CAPTURE_MARGIN = 0.003  # m past the clearance


def build_imported_geometry(task: Task) -> AssemblyGeometry:
    """Return the geometry of a `task` whose parts have shapes."""
    fit = task.assembly.fit
    assert fit
    # If the parts do not start at rolls that fit, each hand rolls by half of the difference.
    mismatch = wrap_roll(np.radians(sum(part.roll_degrees for part in task.parts)), fit.symmetry)
    socket, peg = (
        _build_part(name, part, float(mismatch) / 2)
        for name, part in zip(PART_NAMES, task.parts, strict=True)
    )
    return AssemblyGeometry(
        parts=(socket, peg),
        grippers=Grippers(task),
        meeting_frame=compute_meeting_frame(task),
        depth=task.assembly.depth,
        max_depth=fit.depth,
        clearance=fit.clearance,
        lead_in=0.0,
        standoff=fit.standoff,
        capture_offset=fit.clearance + _CAPTURE_MARGIN,
        symmetry=fit.symmetry,
    )


def compute_shape_pose(part: Part) -> Array:
    """Return the (4, 4) pose of the part's shape in the part's frame."""
    return create_pose(part.mate, (np.radians(part.roll_degrees), 0, 0))


def _build_part(name: str, part: Part, mating_roll: float) -> PartGeometry:
    assert part.shape
    shape = decode_shape(part.shape, name)
    pose = compute_shape_pose(part)
    triangles = transform_points(pose, shape.triangles)
    volume, centre, inertia = shape.mass_properties
    fixture = None
    if pieces := build_fixture(triangles, part.supports, name):
        fixture = Body(
            name=f"{name}_fixture",
            pieces=pieces,
            visual_mesh=triangulate_pieces(pieces),
            mass_properties=compute_mass_properties(pieces, _FIXTURE_DENSITY),
        )
    return PartGeometry(
        name=name,
        pieces=tuple(HullPiece(transform_points(pose, p), PLASTIC_FRICTION) for p in shape.pieces),
        visual_mesh=triangles,
        mass_properties=MassProperties(
            part.density * volume,
            transform_points(pose, centre),
            part.density * pose[:3, :3] @ inertia @ pose[:3, :3].T,
        ),
        vertices=select_extreme_points(triangles.reshape(-1, 3)),
        grasp_frame=compute_grasp_frame(part.grasp.point, part.grasp.lean_degrees),
        grasp_width=part.grasp.width,
        mating_frame=create_pose(part.mate) @ create_rotation(X_AXIS, mating_roll),
        fixture=fixture,
    )
