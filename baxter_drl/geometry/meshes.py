"""Triangle meshes, as (T, 3, 3) arrays of vertices that run anticlockwise seen from outside."""

from collections.abc import Sequence

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.geometry.pieces import HullPiece, Piece

_CYLINDER_SIDE_COUNT = 28


def _triangulate_prism(outline: Array) -> Array:
    """Return the triangles of a prism of unit height over an anticlockwise (K, 2) `outline`."""
    bottom, top = (np.column_stack([outline, np.full(len(outline), z)]) for z in (-0.5, 0.5))
    triangles = []
    for index in range(len(outline)):
        triangles.append((bottom[index - 1], bottom[index], top[index]))
        triangles.append((bottom[index - 1], top[index], top[index - 1]))
    for index in range(2, len(outline)):
        triangles.append((top[0], top[index - 1], top[index]))
        triangles.append((bottom[0], bottom[index], bottom[index - 1]))
    return np.array(triangles)


def triangulate_pieces(pieces: Sequence[Piece]) -> Array:
    """Return the triangles of all `pieces`, including those that another piece hides."""
    angles = np.linspace(0, 2 * np.pi, _CYLINDER_SIDE_COUNT, endpoint=False)
    unit_meshes = {
        "box": _triangulate_prism(np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) / 2),
        "cylinder": _triangulate_prism(np.column_stack([np.cos(angles), np.sin(angles)]) / 2),
    }
    return np.concatenate(
        [
            piece.triangles
            if isinstance(piece, HullPiece)
            else piece.scale_points(unit_meshes[piece.shape])
            for piece in pieces
        ]
    )


def compute_normals(triangles: Array) -> Array:
    """Return the (T, 3) outward unit normals."""
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-20)


def get_edges(triangles: Array) -> Array:
    """Return the (3 T, 2, 3) ends of all edges."""
    return triangles[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2, 3)


def clip_edges(edges: Array, axis: int, low: float, high: float) -> Array:
    """Return the (N, 3) ends of (E, 2, 3) `edges`, clipped to a range along `axis`."""
    edges = edges[(edges[..., axis].max(1) >= low) & (edges[..., axis].min(1) <= high)]
    coordinates, along = edges[..., axis, None], edges[:, 1:] - edges[:, :1]
    shifts = (coordinates.clip(low, high) - coordinates) / (along[..., axis, None] + 1e-12)
    return (edges + along * shifts).reshape(-1, 3)


def select_extreme_points(points: Array) -> Array:
    """Return a few of (N, 3) `points` whose hull approximates that of all, with equal bounds."""
    directions = np.vstack([np.eye(3), np.random.default_rng(0).normal(size=(40, 3))])
    extents = points / np.ptp(points, axis=0) @ directions.T
    return points[np.union1d(extents.argmax(0), extents.argmin(0))]
