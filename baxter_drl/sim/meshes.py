"""Baxter's meshes, converted once to STL files that both simulators draw."""

import hashlib
import importlib.metadata
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.directories import create_cache_directory
from baxter_drl.files import write_atomically
from baxter_drl.geometry.meshes import clip_edges
from baxter_drl.geometry.transforms import Z_AXIS

if TYPE_CHECKING:
    from trimesh import Trimesh

# Triangles are what rendering costs. What the hand cameras see is therefore drawn as a few convex
# hulls: for each, the range of z that it covers and its vertex count.
OUTLINES: dict[str, list[tuple[float, float, int]]] = {
    "extended_narrow.DAE": [(-1, 0.018, 10), (0.018, 0.029, 8), (0.029, 1, 8)],
    "extended_wide.DAE": [(-1, 0.018, 10), (0.018, 0.029, 8), (0.029, 1, 8)],
    "paddle_tip.DAE": [(-1, 1, 12)],
    "electric_gripper_base.DAE": [(-1, 1, 24)],
}
# Likewise, for the tasks in which a hand camera can face the other arm or the torso.
BODY_OUTLINES = {
    name: [(-1.0, 1.0, 14)]
    for name in ("W2.DAE", "W1.DAE", "W0.DAE", "E1.DAE", "E0.DAE", "base_link.DAE")
} | {"PEDESTAL.DAE": [(-1, -0.7, 12), (-0.7, 1, 12)]}
_VOXEL_SIZE = 0.008  # m; the other meshes' vertices are merged within voxels of this size


def get_source_path(uri: str) -> Path:
    """Return the file of a package://example-robot-data/ `uri`."""
    relative_path = "cmeel.prefix/share/" + uri.removeprefix("package://")
    return Path(
        str(importlib.metadata.distribution("example-robot-data").locate_file(relative_path))
    )


def get_stl_files(
    uri: str, outline: list[tuple[float, float, int]] | None
) -> list[tuple[Path, list[float] | None]]:
    """Return the STL files of a mesh, each with its colour, or with None those of its `outline`."""
    key = hashlib.sha256(f"{uri}{outline or _VOXEL_SIZE}".encode()).hexdigest()[:12]
    directory = create_cache_directory("meshes") / key
    index = directory / "colours.json"
    if not index.exists():
        directory.mkdir(parents=True, exist_ok=True)
        colours = []
        for number, (mesh, colour) in enumerate(_convert_mesh(get_source_path(uri), outline)):
            write_atomically(directory / f"{key}_{number}.stl", mesh.export(file_type="stl"))
            colours.append(colour)
        write_atomically(index, json.dumps(colours))
    return [(directory / f"{key}_{n}.stl", c) for n, c in enumerate(json.loads(index.read_text()))]


def get_triangle_file(triangles: Array) -> Path:
    """Return a cached STL file of (T, 3, 3) `triangles`, for Gazebo, which reads meshes by name."""
    path = (
        create_cache_directory("meshes") / f"{hashlib.sha256(triangles.tobytes()).hexdigest()}.stl"
    )
    if not path.exists():
        import trimesh

        mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles), process=False)
        write_atomically(path, mesh.export(file_type="stl"))
    return path


def _convert_mesh(
    path: Path, outline: list[tuple[float, float, int]] | None
) -> Iterator[tuple["Trimesh", list[float] | None]]:
    import trimesh

    meshes: list[Trimesh] = trimesh.load_scene(path).dump()
    if not outline:
        by_colour: dict[tuple[int, ...], list[Trimesh]] = {}
        for mesh in meshes:
            colour = tuple(getattr(mesh.visual, "material", mesh.visual).main_color[:3].tolist())
            by_colour.setdefault(colour, []).append(trimesh.Trimesh(mesh.vertices, mesh.faces))
        for colour, group in by_colour.items():
            coarse = _coarsen_mesh(trimesh.util.concatenate(group))
            if len(coarse.faces) >= 4:  # MuJoCo's minimum
                yield coarse, [(value / 255) ** 0.6 for value in colour]
        return
    edges = np.concatenate([mesh.vertices[mesh.edges_unique] for mesh in meshes])
    for low, high, vertex_count in outline:
        yield (
            trimesh.convex.convex_hull(
                _simplify_hull(clip_edges(edges, Z_AXIS, low, high), vertex_count)
            ),
            None,
        )


def _coarsen_mesh(mesh: "Trimesh") -> "Trimesh":
    _, voxels = np.unique(mesh.vertices // _VOXEL_SIZE, axis=0, return_inverse=True)
    sums = np.transpose([np.bincount(voxels.ravel(), axis) for axis in mesh.vertices.T])
    mesh.vertices = (sums / np.bincount(voxels.ravel())[:, None])[voxels.ravel()]
    mesh.update_faces(mesh.nondegenerate_faces())
    return mesh


def _simplify_hull(points: Array, count: int) -> Array:
    """Return `count` hull vertices, by removing in turn the one that loses the least volume."""
    from scipy.spatial import ConvexHull

    directions = np.random.default_rng(0).normal(size=(3, 400))
    points = points[np.unique((points / np.ptp(points, axis=0) @ directions).argmax(0))]
    while len(points) > count:
        candidates = [np.delete(points, vertex, 0) for vertex in range(len(points))]
        points = max(candidates, key=lambda candidate: ConvexHull(candidate).volume)
    return points
