"""Writes the parts and their fixtures as SDF."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.geometry.pieces import HullPiece, Piece
from baxter_drl.robot.constants import SIDES
from baxter_drl.sim import meshes, pads, scene
from baxter_drl.sim.gazebo.sdf import add_element, add_model, add_shape, set_material
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.sim.randomization.parameters import sample_episodes
from baxter_drl.task.parts.factory import get_geometry
from baxter_drl.task.parts.geometry import PART_NAMES, Body

# Two shapes collide if their masks share a bit.
_MASK_PATH = "surface/contact/collide_bitmask"
_PAD_MASKS, _GENERAL_MASK = (1, 2), 4
_OVERLAP = 5e-6  # m by which each piece grows, so that rounding leaves no crack between two
_OVERLAP_OFFSETS = _OVERLAP * np.vstack([np.eye(3), -np.eye(3)])


def add_bodies(world: Element, task: Task) -> None:
    """Add each part and each fixture to `world`, which must already hold everything solid."""
    geometry = get_geometry(task)
    poses = sample_episodes(task, np.array([0]), Conditions())[0].parts[0]
    colours = [part.colour for part in task.parts] + [scene.FIXTURE_COLOUR] * 2
    links = []
    for body, arm, colour in zip(
        geometry.bodies, [0, 1, *geometry.fixture_arms], colours, strict=False
    ):
        links.append(link := add_model(world, body.name, poses[arm], static=False))
        _add_inertia(link, body)
        if not task.assembly.fit:
            add_pieces(link, body.pieces, colour)
            continue
        set_material(_add_geometry(link, "visual", body.visual_mesh), colour)
        if body.name in PART_NAMES:
            _add_collision(link, _unite_hulls(body), body.pieces[0].friction)
        else:
            for piece in body.pieces:
                _add_collision(link, piece, piece.friction)
    if task.assembly.fit:
        _separate_pad_contacts(world, task, links[:2])
        # For each pair of shapes. With more, DART's solver fails at times, and the pads sink in.
        add_element(world, "physics/max_contacts", 3)


def add_pieces(link: Element, pieces: Sequence[Piece], colour: Sequence[float]) -> None:
    """Add the collisions and the visuals of `pieces`."""
    for piece in pieces:
        _add_collision(link, piece, piece.friction)
        set_material(_add_geometry(link, "visual", piece), colour)


def _unite_hulls(body: Body) -> Array:
    """Return the (T, 3, 3) surface of the union of the pieces.

    DART collides meshes by their triangles, and those inside a part would give wrong normals.
    """
    from baxter_drl.task.cad import solids

    grown = [(piece.vertices[:, None] + _OVERLAP_OFFSETS).reshape(-1, 3) for piece in body.pieces]
    return np.array(solids.convert_to_mesh(solids.unite_pieces(grown).simplify(_OVERLAP)).triangles)


def _separate_pad_contacts(world: Element, task: Task, part_links: list[Element]) -> None:
    """DART takes the lower friction of two shapes, so the pads touch a rougher copy of the part."""
    for collision in world.iter("collision"):
        add_element(collision, _MASK_PATH, _GENERAL_MASK)
    parts = get_geometry(task).parts
    for side, mask, link, part in zip(SIDES, _PAD_MASKS, part_links, parts, strict=True):
        ridges = [c for c in world.iter("collision") if pads.NAME_PREFIX + side in c.attrib["name"]]
        for collision in [*ridges, _add_collision(link, _unite_hulls(part), None)]:
            add_element(collision, _MASK_PATH, mask)


def _add_collision(link: Element, shape: Piece | Array, friction: float | None) -> Element:
    collision = _add_geometry(link, "collision", shape)
    friction = scene.FRICTION if friction is None else friction
    for direction in ("mu", "mu2"):
        add_element(collision, f"surface/friction/ode/{direction}", friction)
    return collision


def _add_geometry(link: Element, tag: str, shape: Piece | Array) -> Element:
    element = add_element(link, tag, name=f"{tag}_{len(link)}")
    if isinstance(shape, HullPiece | np.ndarray):
        triangles = shape.triangles if isinstance(shape, HullPiece) else shape
        add_element(element, "geometry/mesh/uri", meshes.get_triangle_file(triangles))
    else:
        add_shape(element, shape.shape, shape.size, shape.pose)
    return element


def _add_inertia(link: Element, body: Body) -> None:
    mass, centre, inertia = body.mass_properties
    add_element(link, "inertial/mass", mass)
    add_element(link, "inertial/pose", *centre, 0, 0, 0)
    for row, column in zip(*np.triu_indices(3), strict=True):
        add_element(link, f"inertial/inertia/i{'xyz'[row]}{'xyz'[column]}", inertia[row, column])
