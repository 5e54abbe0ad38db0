"""Reads two parts as CAD programs export them, and finds their unit of length."""

import io
from pathlib import Path
from typing import NamedTuple

import numpy as np
import trimesh
from manifold3d import Manifold, ManifoldError

from baxter_drl.errors import UserError
from baxter_drl.task.cad.solids import create_solid

FORMATS = ("stl", "obj", "ply", "3mf", "gltf", "glb")
MAX_BYTES = 400_000_000
MAX_TRIANGLES = 2_000_000
_SIZE_RANGE = 0.01, 0.6  # m, of the larger part
_UNITS = {"metres": 1.0, "millimetres": 0.001}
_MIN_THICKNESS = 1e-4  # m, as a solid's volume over its area


class CadPair(NamedTuple):
    """Both solids in metres, in their assembled pose around the origin."""

    socket: Manifold
    peg: Manifold
    unit: str  # in which the files' numbers were read, after the scale


def load_pair(socket_path: Path, peg_path: Path, scale: float = 1.0) -> CadPair:
    """Return the parts in two files, whose numbers are multiplied by `scale`."""
    paths = socket_path, peg_path
    meshes = [_read_mesh(path) for path in paths]
    size = scale * max(mesh.extents.max() for mesh in meshes)
    low, high = _SIZE_RANGE
    unit = next((name for name, length in _UNITS.items() if low <= size * length <= high), None)
    if unit is None:
        raise UserError(
            f"the larger part is {size:.4g} units long, which is within {low:g} to {high:g} m"
            " neither as metres nor as millimetres: give the factor to one of them as --scale,"
            " such as 25.4 for inches or 10 for centimetres"
        )
    centre, solids = meshes[0].bounds.mean(0), []
    for path, mesh in zip(paths, meshes, strict=True):
        mesh.vertices = (mesh.vertices - centre) * (scale * _UNITS[unit])
        try:
            solid = create_solid(mesh)
        except ManifoldError as error:
            raise UserError(f"{path} cannot be closed ({error}): export it as a solid") from None
        if solid.volume() <= _MIN_THICKNESS * solid.surface_area():
            raise UserError(f"{path} encloses no volume: export the part as a solid")
        solids.append(solid)
    return CadPair(solids[0], solids[1], unit)


def _read_mesh(path: Path) -> trimesh.Trimesh:
    """Return all triangles of a file. A unit that a 3MF file states becomes millimetres."""
    file_type = path.suffix.lower().removeprefix(".")
    if file_type not in FORMATS:
        raise UserError(f"{path} is not in a known format: export it as {', '.join(FORMATS)}")
    if not path.is_file():
        raise UserError(f"{path} is not a file: name the exported part")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is larger than {MAX_BYTES // 10**6} MB: export it more coarsely")
    content = io.BytesIO(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    resolver = trimesh.resolvers.FilePathResolver(str(path))
    try:
        scene = trimesh.load_scene(content, file_type, resolver, process=False, skip_materials=True)
        mesh = scene.to_mesh()
        if file_type == "3mf":
            mesh.apply_scale(trimesh.units.unit_conversion(scene.units, "millimeters"))
    except Exception as error:  # trimesh's loaders share no other base
        raise UserError(f"{path} is not readable as {file_type}: export it again") from error
    if not 4 <= len(mesh.faces) <= MAX_TRIANGLES:
        raise UserError(
            f"{path} has {len(mesh.faces):,} triangles, and 4 to {MAX_TRIANGLES:,} are needed:"
            " export the part again"
        )
    if not np.isfinite(mesh.vertices).all():
        raise UserError(f"{path} has a coordinate that is not finite: export it again")
    return trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
