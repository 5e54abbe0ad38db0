"""Convex pieces of a rigid body, and their mass properties. Lengths are in metres."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.geometry.transforms import transform_points

_RIM_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_UNIT_VERTICES = {
    "box": np.array(list(itertools.product((-0.5, 0.5), repeat=3))),
    "cylinder": np.array([(np.cos(a), np.sin(a), z) for a in _RIM_ANGLES for z in (-1, 1)]) / 2,
}


@dataclass(frozen=True)
class ConvexPiece:
    """A box or a cylinder, in the frame of its body."""

    shape: Literal["box", "cylinder"]
    pose: Array  # (4, 4)
    size: Array  # (3,) extents; a cylinder's axis is z
    friction: float | None = None  # of every contact with this piece; None for the scene's own

    @property
    def volume(self) -> float:
        """In cubic metres."""
        return float(self.size.prod()) * (1 if self.shape == "box" else np.pi / 4)

    @property
    def centre(self) -> Array:
        """(3,) of its volume."""
        return self.pose[:3, 3]

    @property
    def vertices(self) -> Array:
        """(V, 3) points whose convex hull is the piece, or approximates a cylinder."""
        return self.scale_points(_UNIT_VERTICES[self.shape])

    def scale_points(self, unit_points: Array) -> Array:
        """Return (..., 3) points of the shape with unit extents, in the body's frame."""
        return transform_points(self.pose, unit_points * self.size)

    def compute_second_moment(self, origin: Array) -> Array:
        """Return the (3, 3) mean of r rᵀ over the volume, where r starts at `origin`."""
        axes = self.pose[:3, :3]
        offset = self.centre - origin
        variances = self.size**2 / (12 if self.shape == "box" else np.array([16, 16, 12]))
        return axes * variances @ axes.T + np.outer(offset, offset)


@dataclass(frozen=True)
class HullPiece:
    """The convex hull of (V, 3) `vertices`. Its properties are those of `ConvexPiece`."""

    vertices: Array
    friction: float | None = None

    @functools.cached_property
    def triangles(self) -> Array:
        """(T, 3, 3) vertices that run anticlockwise seen from outside."""
        from scipy.spatial import ConvexHull

        hull = ConvexHull(self.vertices)
        corners = self.vertices[hull.simplices]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        is_reversed = (normals * hull.equations[:, :3]).sum(1) < 0
        return np.where(is_reversed[:, None, None], corners[:, ::-1], corners)

    @property
    def volume(self) -> float:
        return float(self._compute_tetrahedra()[1].sum())

    @property
    def centre(self) -> Array:
        corners, volumes = self._compute_tetrahedra()
        return np.average(corners.mean(1), 0, volumes)

    def compute_second_moment(self, origin: Array) -> Array:
        corners, volumes = self._compute_tetrahedra()
        offsets = np.concatenate([corners - origin, (corners - origin).sum(1, keepdims=True)], 1)
        return np.average(offsets.swapaxes(1, 2) @ offsets / 20, 0, volumes)

    def _compute_tetrahedra(self) -> tuple[Array, Array]:
        """Return the (T, 4, 3) corners and (T,) volumes of tetrahedra that fill the hull."""
        apex = self.vertices.mean(0)
        return np.insert(self.triangles, 0, apex, 1), np.linalg.det(self.triangles - apex) / 6


Piece: TypeAlias = ConvexPiece | HullPiece


class MassProperties(NamedTuple):
    """A rigid body's mass in kg, its (3,) centre, and the (3, 3) inertia about it in kg m²."""

    mass: float
    centre: Array
    inertia: Array


def compute_mass_properties(pieces: Sequence[Piece], density: float) -> MassProperties:
    """Return the mass properties at `density` kg/m³. Volume where pieces overlap counts twice."""
    masses = density * np.array([piece.volume for piece in pieces])
    centre = masses @ [piece.centre for piece in pieces] / masses.sum()
    moments = np.array([piece.compute_second_moment(centre) for piece in pieces])
    moment = np.tensordot(masses, moments, 1)
    return MassProperties(float(masses.sum()), centre, np.trace(moment) * np.eye(3) - moment)
