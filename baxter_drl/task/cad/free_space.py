"""The space that a part's convex pieces must leave free, as probes in its mating frame."""

import numpy as np
import trimesh
from manifold3d import Manifold

from baxter_drl.arrays import Array
from baxter_drl.task.cad.decomposition import Probes, join_probes
from baxter_drl.task.cad.solids import get_bounds, sample_surface

_RAY_LENGTH = 1.0  # m
_END_GAP = 3e-4  # m along the axis, between a probe and the face that stops it
_RIM_WIDTH = 0.004  # m around the other part's path, where a misplaced part lands
_RIM_TOLERANCE = 5e-4  # m


def create_insertion_probes(
    solid: Manifold, other: Manifold, clearance: float, tolerance: float
) -> Probes:
    """Return probes along the path of `other`, which is assembled and withdraws along x.

    Pieces that respect them have `clearance` less `tolerance`, and no funnel that `solid` lacks.
    """
    low, high = get_bounds(solid) + np.array([[-1], [1]]) * (clearance + _RIM_WIDTH)
    box = Manifold.cube(high - low + (_RAY_LENGTH, 0, 0)).translate(low - (_RAY_LENGTH, 0, 0))
    points, normals = sample_surface(other ^ box, 8000)
    sideways = trimesh.unitize(normals * (0, 1, 1)) * (abs(normals[:, :1]) < 0.9)
    # A tolerance shrinks the piece, which hides a thin one. So most of it is in the offset.
    path = points + sideways * (clearance - 0.9 * tolerance)
    rim = (path + sideways * np.random.default_rng(0).uniform(0, _RIM_WIDTH, (len(path), 1)))[::3]
    return join_probes(
        _create_rays(solid, path, 0.1 * tolerance), _create_rays(solid, rim, _RIM_TOLERANCE)
    )


def create_point_probes(solid: Manifold, points: Array, tolerance: float) -> Probes:
    """Return probes at those of the (N, 3) `points` that are outside `solid`."""
    points = points[np.array(solid.winding_number(points)) == 0]
    return Probes(points, np.zeros(len(points)), np.full(len(points), tolerance))


def _create_rays(solid: Manifold, points: Array, tolerance: float) -> Probes:
    """Return a ray along x from each point, or from where that ray last leaves `solid`."""
    starts = points.copy()
    for start in starts:
        if hits := solid.ray_cast(start, (_RAY_LENGTH, start[1], start[2])):
            start[0] = hits[-1].position[0]
    starts[:, 0] += _END_GAP
    return Probes(starts, np.full(len(starts), _RAY_LENGTH), np.full(len(starts), tolerance))
