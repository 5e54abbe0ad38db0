"""Writes the STL files beside this one: two pairs in their assembled pose, in millimetres."""

from pathlib import Path

import trimesh
from manifold3d import CrossSection, Manifold

_SEGMENT_COUNT = 48


def revolve_profile(*points: tuple[float, float]) -> Manifold:
    """Return the solid of revolution about z of an anticlockwise outline of radii and heights."""
    return Manifold.revolve(CrossSection([points]), _SEGMENT_COUNT)


def create_body(width: float, thickness: float, bottom: float, top: float) -> Manifold:
    """Return a bar along z with rounded edges."""
    outline = CrossSection.square((width - 8, thickness - 8), True).offset(4, quality=16)
    return outline.extrude(top - bottom).translate((0, 0, bottom))


def create_pair(solid: Manifold) -> Manifold:
    """Return two copies of `solid`, 19 mm apart."""
    return solid.translate((-9.5, 0, 0)) + solid.translate((9.5, 0, 0))


def create_plug() -> dict[str, Manifold]:
    """Return a plug with two round pins, and the outlet of an extension lead."""
    pin = revolve_profile((0, -19), (1.2, -19), (2.4, -17.5), (2.4, 1), (0, 1))
    hole = revolve_profile((0, -22), (3.2, -22), (3.2, -1.2), (4.4, 0), (4.4, 1), (0, 1))
    return {
        "plug": create_body(38, 22, 0, 70) + create_pair(pin),
        "outlet": create_body(42, 28, -80, 0) - create_pair(hole),
    }


def create_bottle() -> dict[str, Manifold]:
    """Return a bottle, and a cap that slides over its neck."""
    outside = (0, -110), (22, -110), (24, -108), (24, -30), (14, -12), (14, 18), (12, 20)
    cap = (15, 2), (17, 0), (19, 0), (19, 48), (17, 50), (0, 50), (0, 20), (15, 20)
    return {
        "bottle": revolve_profile(*outside, (10, 20), (10, 0), (0, 0)),
        "cap": revolve_profile(*cap),
    }


if __name__ == "__main__":
    for name, solid in (create_plug() | create_bottle()).items():
        mesh = solid.to_mesh()
        path = Path(__file__).with_name(f"{name}.stl")
        trimesh.Trimesh(mesh.vert_properties, mesh.tri_verts).export(path)
