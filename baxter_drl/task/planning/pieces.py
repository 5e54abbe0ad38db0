"""The convex pieces of a planned task's parts. Lengths are in metres."""

from collections.abc import Iterator

import numpy as np
import trimesh
from manifold3d import Manifold

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.geometry.transforms import (
    X_AXIS,
    create_rotation,
    invert_transform,
    transform_points,
)
from baxter_drl.robot.grippers import PAD_BOUNDS, SHANK_BOUNDS
from baxter_drl.task.cad import solids
from baxter_drl.task.cad.decomposition import Probes, decompose_solid, join_probes
from baxter_drl.task.cad.fit import Fit
from baxter_drl.task.cad.free_space import create_insertion_probes, create_point_probes
from baxter_drl.task.parts.factory import get_geometry
from baxter_drl.task.parts.geometry import PART_NAMES, wrap_roll
from baxter_drl.task.parts.imported import compute_shape_pose
from baxter_drl.task.planning.grasps import FLATNESS, GRASP_ERROR

# By which the clearance may have shrunk after each part's decomposition.
_CLEARANCE_TOLERANCES = 6.5e-5, 8e-5
_BRIDGE_THICKNESS = 2 * FLATNESS
_FINGER_SPACING = 0.0015  # between probes


def decompose_parts(fit: Fit, task: Task) -> list[tuple[Array, ...]]:
    """Return each part's pieces, which leave room for the other's, the fingers and the fixture."""
    # Symmetric parts meet at an equivalent roll, where a coarse mesh can have less clearance.
    total_roll = np.radians(sum(part.roll_degrees for part in task.parts))
    roll = float(total_roll - wrap_roll(total_roll, fit.symmetry)) if fit.symmetry else total_roll
    turns = [create_rotation(X_AXIS, -angle) for angle in {0.0, round(roll, 6)}]
    pieces, other = [], fit.solids[1]
    for arm, (name, solid) in enumerate(zip(PART_NAMES, fit.solids, strict=True)):
        groups = [_create_handling_probes(solid, task, arm)]
        for turn in turns:
            assembled = solids.transform_solid(other, turn @ fit.get_other_pose(fit.depth))
            clearance = _measure_clearance(fit, turn)
            groups.append(
                create_insertion_probes(solid, assembled, clearance, _CLEARANCE_TOLERANCES[arm])
            )
        probes = join_probes(*groups)
        hulls = tuple(decompose_solid(solid, probes, name))
        pieces.append(hulls + tuple(_bridge_grooves(solid, solids.unite_pieces(hulls), task, arm)))
        other = solids.unite_pieces(pieces[-1])
    return pieces


def _measure_clearance(fit: Fit, turn: Array) -> float:
    """Return the clearance of the meshes, with the peg rotated about the axis by `turn`."""
    socket, peg = fit.solids
    poses = (turn @ fit.get_other_pose(depth) for depth in np.linspace(0, fit.depth - 0.002, 12))
    return min(socket.min_gap(solids.transform_solid(peg, pose), fit.clearance) for pose in poses)


def _create_handling_probes(solid: Manifold, task: Task, arm: int) -> Probes:
    """Return probes on the fingers' inner faces, closed and half open, and on the fixture."""
    part, geometry = task.parts[arm], get_geometry(task).parts[arm]
    offsets = np.outer((-1, 1), part.grasp.width / 2 + np.array([0, 0.003, 0.008])).ravel()
    groups = []
    for low, high in (PAD_BOUNDS, SHANK_BOUNDS):
        xs, zs = map(np.arange, low - GRASP_ERROR, high + GRASP_ERROR, [_FINGER_SPACING] * 2)
        grid = np.stack(np.meshgrid(xs, offsets, zs), -1).reshape(-1, 3)
        groups.append(transform_points(geometry.grasp_frame, grid))
    for piece in geometry.fixture.pieces[1:] if geometry.fixture else ():
        mesh = trimesh.convex.convex_hull(piece.vertices)
        groups.append(trimesh.sample.sample_surface(mesh, 600, seed=0)[0])
    points = transform_points(invert_transform(compute_shape_pose(part)), np.concatenate(groups))
    return create_point_probes(solid, points, FLATNESS)


def _bridge_grooves(solid: Manifold, pieces: Manifold, task: Task, arm: int) -> Iterator[Array]:
    """Yield the hull of a pad's contact if it has a groove in `pieces`, which a ridge enters."""
    part, grasp_frame = task.parts[arm], get_geometry(task).grasp_frames[arm]
    hand = invert_transform(compute_shape_pose(part)) @ grasp_frame
    (x, z), (length, height) = PAD_BOUNDS.mean(0), np.ptp(PAD_BOUNDS, axis=0)
    for y in np.array([-0.5, 0.5]) * part.grasp.width:
        layer = Manifold.cube((length, 2 * _BRIDGE_THICKNESS, height), True).translate((x, y, z))
        bridge = (solid ^ solids.transform_solid(layer, hand)).hull()
        if (bridge - pieces).volume() > 0.2 * bridge.volume():
            yield solids.get_vertices(solids.simplify_solid(bridge, 40))
