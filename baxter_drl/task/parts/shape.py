"""An imported part's shape, and its file. Lengths are in metres, in the part's mating frame."""

import functools
from dataclasses import dataclass

import numpy as np
import safetensors.numpy

from baxter_drl.arrays import Array
from baxter_drl.config.shapes import decode_shape_file
from baxter_drl.errors import UserError
from baxter_drl.geometry.pieces import MassProperties

MAX_PIECE_COUNT = 200
_FORMAT = 1
_MAX_COORDINATE = 2.0


@dataclass(frozen=True)
class PartShape:
    """What the simulators need of a mesh."""

    pieces: tuple[Array, ...]  # the (V, 3) vertices of each convex piece
    triangles: Array  # (T, 3, 3), for drawing
    mass_properties: MassProperties  # of the mesh, at 1 kg/m³

    def encode_file(self) -> bytes:
        """Return the content of a shape file, which is a safetensors file."""
        vertices, faces = np.unique(self.triangles.reshape(-1, 3), axis=0, return_inverse=True)
        volume, centre, inertia = self.mass_properties
        arrays: dict[str, Array] = {
            "format": np.array([_FORMAT], np.uint16),
            "piece_vertices": np.concatenate(self.pieces).astype(np.float32, order="C"),
            "piece_sizes": np.array([len(piece) for piece in self.pieces], np.uint16),
            "vertices": vertices.astype(np.float32, order="C"),
            "faces": faces.reshape(-1, 3).astype(np.uint16),
            "volume": np.array([volume], float),
            "centre": np.array(centre, float),
            "inertia": np.array(inertia, float, order="C"),
        }
        return safetensors.numpy.save(arrays)


@functools.lru_cache(8)
def decode_shape(text: str, name: str) -> PartShape:
    """Return the shape in the value `text` of the key `shape` of the part `name`."""
    try:
        arrays = safetensors.numpy.load(decode_shape_file(text))
        sizes, points = arrays["piece_sizes"].astype(int), arrays["piece_vertices"].astype(float)
        triangles = arrays["vertices"].astype(float)[arrays["faces"]].reshape(-1, 3, 3)
        mass_properties = MassProperties(
            arrays["volume"].item(), arrays["centre"].reshape(3), arrays["inertia"].reshape(3, 3)
        )
        is_valid = (
            arrays["format"].item() == _FORMAT
            and len(sizes) <= MAX_PIECE_COUNT
            and sizes.min() >= 4
            and points.shape == (sizes.sum(), 3)
            and all(abs(v).max() < _MAX_COORDINATE for v in (points, triangles, arrays["centre"]))
            and min(mass_properties.mass, *np.linalg.eigvalsh(mass_properties.inertia)) > 0
        )
    except (safetensors.SafetensorError, LookupError, ValueError):
        is_valid = False
    if not is_valid:
        raise UserError(
            f"task.{name}.shape is damaged, or is no shape file of format {_FORMAT}:"
            " run baxter-drl import-parts again"
        )
    return PartShape(tuple(np.split(points, sizes.cumsum()[:-1])), triangles, mass_properties)
