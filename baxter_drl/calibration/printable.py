"""A part or a fixture as one closed surface, for a 3D printer."""

import numpy as np
import trimesh

from baxter_drl.config.task import Task
from baxter_drl.geometry.pieces import HullPiece, Piece
from baxter_drl.task.parts.factory import get_geometry
from baxter_drl.task.parts.geometry import Body

_OVERLAP = 2e-6  # m by which each piece grows, so that those which touch become one
_SECTIONS = 96  # of a cylinder


def export_printable_bodies(task: Task) -> dict[str, bytes]:
    """Return STL files by name: of the parts, or of their fixtures if the parts are imported."""
    geometry = get_geometry(task)
    bodies = geometry.bodies[2:] if task.assembly.fit else geometry.parts
    return {f"{b.name}.stl": build_printable_mesh(b).export(file_type="stl") for b in bodies}


def build_printable_mesh(body: Body) -> trimesh.Trimesh:
    """Return the surface of the union of the body's pieces, in millimetres."""
    return trimesh.boolean.union(
        [_create_piece_mesh(piece) for piece in body.pieces], engine="manifold"
    )


def _create_piece_mesh(piece: Piece) -> trimesh.Trimesh:
    if isinstance(piece, HullPiece):
        grown = piece.vertices + np.sign(piece.vertices - piece.centre) * _OVERLAP / 2
        return trimesh.convex.convex_hull(grown * 1000)
    size = piece.size + _OVERLAP
    if piece.shape == "box":
        mesh = trimesh.creation.box(size, piece.pose)
    else:
        mesh = trimesh.creation.cylinder(size[0] / 2, size[2], _SECTIONS, transform=piece.pose)
    return mesh.apply_scale(1000)
