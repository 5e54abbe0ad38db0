"""Cuts a solid into convex pieces that stay out of given free space. Lengths are in metres.

A general decomposition closes a bore or narrows it. Here only the space that matters is kept free,
each region to its own tolerance, and every other concavity may be filled.
"""

import heapq
import itertools
from typing import NamedTuple

import numpy as np
from manifold3d import Manifold
from scipy.spatial import ConvexHull, KDTree

from baxter_drl.arrays import Array
from baxter_drl.errors import UserError
from baxter_drl.task.cad.solids import convert_to_mesh, get_vertices
from baxter_drl.task.parts.shape import MAX_PIECE_COUNT

_MAX_SPLIT_COUNT = 3 * MAX_PIECE_COUNT
_MIN_THICKNESS = 2.5e-5  # as volume over area, below which a piece is dropped
_BISECTION_BONUS = 0.2  # in the units of a split's cost
_FINE_TOLERANCE, _COARSE_TOLERANCE = 1.5e-5, 4e-4  # by which a piece's vertices are thinned out
_FINE_RANGE = 0.003  # from a probe, within which the fine tolerance applies


class Probes(NamedTuple):
    """Segments along x that must stay outside all pieces."""

    starts: Array  # (N, 3)
    lengths: Array  # (N,)
    tolerances: Array  # (N,) by which each may be inside a piece

    def select_rows(self, rows: Array) -> "Probes":
        """Return the probes at `rows`."""
        return Probes(*(values[rows] for values in self))


def join_probes(*groups: Probes) -> Probes:
    """Return all probes of `groups`."""
    return Probes(*map(np.concatenate, zip(*groups, strict=True)))


class _Piece:
    """A part of the solid, with the probes that its convex hull contains."""

    def __init__(self, solid: Manifold, probes: Probes) -> None:
        self.solid = solid
        self.hull = ConvexHull(get_vertices(solid), qhull_options="QJ")
        self.probes, self.intrusions = _find_intrusions(self.hull, probes)


def decompose_solid(solid: Manifold, probes: Probes, name: str) -> list[Array]:
    """Return each convex piece's (V, 3) vertices. `name` is the part's, for an error."""
    pending, hulls = _create_pieces(solid, probes), []
    for _ in range(_MAX_SPLIT_COUNT):
        hulls += [piece.hull for piece in pending if not len(piece.intrusions)]
        pending = [piece for piece in pending if len(piece.intrusions)]
        if not pending:
            break
        pending += _split_piece(pending.pop())
    if pending or len(hulls := _merge_hulls(hulls, probes)) > MAX_PIECE_COUNT:
        raise UserError(
            f"the {name}'s mating surfaces need more than {MAX_PIECE_COUNT} convex pieces:"
            " remove fine detail, such as teeth or a thread, from them"
        )
    fine_probes = probes.select_rows(probes.tolerances < _COARSE_TOLERANCE / 2)
    return [_thin_vertices(hull.points[hull.vertices], fine_probes) for hull in hulls]


def _create_pieces(solid: Manifold, probes: Probes) -> list[_Piece]:
    bodies = solid.decompose()
    return [_Piece(b, probes) for b in bodies if b.volume() > _MIN_THICKNESS * b.surface_area()]


def _find_intrusions(hull: ConvexHull, probes: Probes) -> tuple[Probes, Array]:
    """Return the probes that are in `hull` by more than their tolerance, and a point of each."""
    ends = probes.starts + probes.lengths[:, None] * (1, 0, 0)
    probes = probes.select_rows(((ends > hull.min_bound) & (probes.starts < hull.max_bound)).all(1))
    entries, exits = np.zeros(len(probes.starts)), probes.lengths
    # In groups, because the first few planes exclude most probes.
    for planes in np.array_split(hull.equations, len(hull.equations) // 24 + 1):
        distances = probes.starts @ planes[:, :3].T + planes[:, 3] + probes.tolerances[:, None]
        slopes = np.where(abs(planes[:, 0]) < 1e-12, 1e-12, planes[:, 0])
        crossings = -distances / slopes
        entries = np.maximum(entries, crossings.max(1, where=slopes < 0, initial=0))
        exits = np.minimum(exits, crossings.min(1, where=slopes > 0, initial=np.inf))
        is_inside = entries <= exits
        probes, entries, exits = probes.select_rows(is_inside), entries[is_inside], exits[is_inside]
    return probes, probes.starts + np.outer(entries + exits, (0.5, 0, 0))


def _split_piece(piece: _Piece) -> list[_Piece]:
    """Return the children of the best plane, by the intrusions and the hull volume that remain."""
    best_cost, best = np.inf, []
    for index, (normal, offset) in enumerate(_list_planes(piece)):
        halves = piece.solid.split_by_plane(normal, offset)
        if min(half.volume() for half in halves) < 1e-3 * piece.solid.volume():
            continue
        children = [child for half in halves for child in _create_pieces(half, piece.probes)]
        cost = sum(len(child.intrusions) for child in children) / len(piece.intrusions)
        cost += sum(child.hull.volume for child in children) / piece.hull.volume
        cost += 0.01 * len(children) - _BISECTION_BONUS * (index == 0)
        if cost < best_cost:
            best_cost, best = cost, children
    return best


def _list_planes(piece: _Piece) -> list[tuple[Array, float]]:
    """Return normals and offsets. The first plane cuts a bore's arc into equal wedges."""
    points = piece.intrusions
    tolerances = piece.probes.tolerances
    lateral = points[tolerances == tolerances.min()] * (0, 1, 1)
    centred = lateral - lateral.mean(0)
    chord = np.linalg.eigh(centred.T @ centred + np.diag([0, 1e-15, 0]))[1][:, 2]
    offsets = lateral @ chord
    planes = [(chord, (offsets.min() + offsets.max()) / 2)]
    planes.append((np.array([1.0, 0, 0]), np.median(points[:, 0])))

    # The planes of the largest faces that lie in a concavity.
    mesh = convert_to_mesh(piece.solid)
    equations = np.column_stack(
        [mesh.face_normals, (mesh.face_normals * mesh.triangles[:, 0]).sum(1)]
    )
    groups = np.unique((equations * (100, 100, 100, 5000)).round(), axis=0, return_inverse=True)[1]
    areas = np.bincount(groups.ravel(), mesh.area_faces)[groups.ravel()]
    faces = np.lexsort((-mesh.area_faces, -areas))
    faces = faces[np.sort(np.unique(groups.ravel()[faces], return_index=True)[1])][:200]
    protrusions = (points[:: len(points) // 200 + 1] @ equations[faces, :3].T).max(0)
    vertices = piece.hull.points[piece.hull.vertices]
    overhangs = (vertices @ equations[faces, :3].T).max(0)
    is_concave = np.minimum(protrusions, overhangs - 1e-4) > equations[faces, 3]
    planes += [(equations[face, :3], equations[face, 3] + 2e-5) for face in faces[is_concave][:3]]

    # This one always cuts the piece, so that splitting ends.
    longest = np.eye(3)[np.ptp(vertices, axis=0).argmax()]
    return [*planes, (longest, mesh.center_mass @ longest)]


def _merge_hulls(hulls: list[ConvexHull], probes: Probes) -> list[ConvexHull]:
    """Replace neighbours by their common hull if it has no intrusion, the least growth first."""
    remaining = dict(enumerate(hulls))
    keys, queue = itertools.count(len(hulls)), list[tuple[float, int, int, ConvexHull]]()

    def queue_pair(first: int, second: int) -> None:
        pair = remaining[first], remaining[second]
        gaps = np.max([h.min_bound for h in pair], 0) - np.min([h.max_bound for h in pair], 0)
        if gaps.max() < 1e-4:
            points = np.concatenate([hull.points[hull.vertices] for hull in pair])
            merged = ConvexHull(points, qhull_options="QJ")
            growth = merged.volume / sum(hull.volume for hull in pair)
            if growth < 1.5:
                heapq.heappush(queue, (growth, first, second, merged))

    for indices in itertools.combinations(remaining, 2):
        queue_pair(*indices)
    while queue:
        _, first, second, merged = heapq.heappop(queue)
        if {first, second} <= remaining.keys() and not len(_find_intrusions(merged, probes)[1]):
            del remaining[first], remaining[second]
            others, key = list(remaining), next(keys)
            remaining[key] = merged
            for other in others:
                queue_pair(other, key)
    return list(remaining.values())


def _thin_vertices(vertices: Array, fine_probes: Probes) -> Array:
    """Return few of the `vertices`, whose hull is within tolerance of all the others."""
    distances = KDTree(fine_probes.starts[:, 1:]).query(vertices[:, 1:])[0]
    is_fine = (distances < _FINE_RANGE) & (
        vertices[:, 0] > fine_probes.starts[:, 0].min() - _FINE_RANGE
    )
    tolerances = np.where(is_fine, _FINE_TOLERANCE, _COARSE_TOLERANCE)
    directions = np.random.default_rng(0).normal(size=(3, 40)) / np.ptp(vertices, axis=0)[:, None]
    kept = np.unique((vertices @ directions).argmax(0))
    while 4 <= len(kept) < len(vertices):
        planes = ConvexHull(vertices[kept], qhull_options="QJ").equations
        errors = (vertices @ planes[:, :3].T + planes[:, 3]) / tolerances[:, None]
        if errors.max() <= 1:
            return vertices[kept]
        kept = np.union1d(kept, errors.argmax(0)[errors.max(0) > 1])
    return vertices
