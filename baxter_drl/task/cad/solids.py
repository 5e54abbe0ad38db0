"""Closed solids, and the queries on them that manifold3d lacks. Lengths are in metres."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import manifold3d
import numpy as np
import trimesh
from manifold3d import Manifold
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from baxter_drl.arrays import Array

TOLERANCE = 1e-5  # by which a solid may differ from its mesh


class SurfaceSamples(NamedTuple):
    """(N, 3) points, and their outward unit normals."""

    points: Array
    normals: Array


def create_solid(mesh: trimesh.Trimesh) -> Manifold:
    """Return the solid that `mesh` bounds. Cracks are welded, holes capped and bodies united."""
    mesh.merge_vertices(merge_tex=True, merge_norm=True)
    faces = _weld_cracks(mesh.vertices, mesh.faces)
    if len(_find_open_edges(faces)):
        mesh = trimesh.Trimesh(mesh.vertices, faces, process=False)
        trimesh.repair.fix_winding(mesh)
        caps = [_triangulate_loop(mesh.vertices, loop) for loop in _find_loops(mesh.faces)]
        faces = np.concatenate([mesh.faces, *caps])
    solid = _convert_to_manifold(mesh.vertices, faces)
    if solid.volume() < 0:
        solid = _convert_to_manifold(mesh.vertices, faces[:, ::-1])
    # A shell of negative volume is a closed cavity, which nothing can touch.
    bodies = [body for body in solid.simplify(TOLERANCE).decompose() if body.volume() > 0]
    return unite_solids(bodies)


def unite_solids(solids: list[Manifold]) -> Manifold:
    """Return the union of `solids`."""
    return Manifold.batch_boolean(solids, manifold3d.OpType.Add)


def unite_pieces(pieces: Sequence[Array]) -> Manifold:
    """Return the solid that the convex hulls of the (V, 3) `pieces` fill."""
    return unite_solids([Manifold.hull_points(piece) for piece in pieces])


def transform_solid(solid: Manifold, transform: Array) -> Manifold:
    """Return `solid` moved by a (4, 4) `transform`."""
    return solid.transform(transform[:3])


def convert_to_mesh(solid: Manifold) -> trimesh.Trimesh:
    """Return the surface of `solid`."""
    mesh = solid.to_mesh64()
    return trimesh.Trimesh(mesh.vert_properties[:, :3], mesh.tri_verts, process=False)


def get_vertices(solid: Manifold) -> Array:
    """Return the (V, 3) vertices of `solid`."""
    return np.array(solid.to_mesh64().vert_properties[:, :3])


def get_bounds(solid: Manifold) -> Array:
    """Return the (2, 3) lowest and highest coordinates of `solid`."""
    return np.reshape(solid.bounding_box(), (2, 3))


def sample_surface(solid: Manifold, count: int) -> SurfaceSamples:
    """Return `count` uniform samples. They are the same for every call."""
    mesh = convert_to_mesh(solid)
    points, faces = trimesh.sample.sample_surface(mesh, count, seed=0)
    return SurfaceSamples(np.asarray(points), mesh.face_normals[faces])


def simplify_solid(solid: Manifold, max_triangle_count: int) -> Manifold:
    """Return `solid` at the finest tolerance that leaves at most `max_triangle_count`."""
    simplified, tolerance = solid, TOLERANCE
    while simplified.num_tri() > max_triangle_count:
        tolerance *= 1.5
        simplified = simplified.simplify(tolerance)
    return simplified


def _convert_to_manifold(vertices: Array, faces: Array) -> Manifold:
    return Manifold(manifold3d.Mesh64(np.array(vertices), np.array(faces, np.uint64, order="C")))


def _find_open_edges(faces: Array) -> Array:
    """Return the (E, 2) directed edges that no opposite edge cancels."""
    starts, ends = faces.ravel(), np.roll(faces, -1, 1).ravel()
    size = int(faces.max()) + 1
    counts = coo_array((np.ones(len(starts), int), (starts, ends)), (size, size)).tocsr()
    excess = (counts - counts.T).tocoo()
    return np.repeat(np.column_stack([excess.row, excess.col]), excess.data.clip(0), 0)


def _weld_cracks(vertices: Array, faces: Array) -> Array:
    """Return `faces` with one index for all vertices of open edges that lie within `TOLERANCE`."""
    indices = np.unique(_find_open_edges(faces))
    pairs = indices[KDTree(vertices[indices]).query_pairs(TOLERANCE, output_type="ndarray")]
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), (len(vertices),) * 2)
    labels = connected_components(graph, directed=False)[1]
    faces = np.unique(labels, return_index=True)[1][labels][faces]
    return faces[(faces != np.roll(faces, 1, 1)).all(1)]


def _find_loops(faces: Array) -> Iterator[Array]:
    """Yield the vertex indices around each hole, in the order that its cap needs."""
    successors: dict[int, list[int]] = defaultdict(list)
    for start, end in _find_open_edges(faces).tolist():
        successors[end].append(start)
    for first in list(successors):
        path = {first: None}  # an ordered set
        while candidates := successors[next(reversed(path))]:
            vertex = candidates.pop()
            if vertex in path:
                loop = []
                while next(reversed(path)) != vertex:
                    loop.append(path.popitem()[0])
                yield np.array([vertex, *reversed(loop)])
            path[vertex] = None


def _triangulate_loop(vertices: Array, loop: Array) -> Array:
    points = vertices[loop] - vertices[loop].mean(0)
    outline = points @ np.linalg.svd(points, full_matrices=False)[2][:2].T
    (x, y), (next_x, next_y) = outline.T, np.roll(outline, -1, 0).T
    if x @ next_y < y @ next_x:
        outline[:, 0] *= -1
    return loop[manifold3d.triangulate([outline])]
