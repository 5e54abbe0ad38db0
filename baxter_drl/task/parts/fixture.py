"""The fixture that a part starts in: a plate, with a notched post under each support position.

Lengths are in metres, in the part's frame. No post is wider than the part above it, so that the
fingers pass.
"""

from typing import NamedTuple

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.errors import UserError
from baxter_drl.geometry.meshes import clip_edges, get_edges
from baxter_drl.geometry.pieces import ConvexPiece, HullPiece, Piece
from baxter_drl.geometry.transforms import X_AXIS, create_pose

PLATE_THICKNESS = 0.002
MIN_POST_HEIGHT = 0.003
POST_THICKNESS = 0.005  # along x
_FRICTION = 0.4  # of printed plastic
_MIN_PLATE_MARGIN = 0.02
_MIN_SLOPE_HEIGHT = 0.0008  # a flat underside needs no slope
_MAX_SLOPE_EXTENSION = 0.004  # past the contact


class Notch(NamedTuple):
    """A flat floor between two slopes of 45 degrees, each of which touches the part."""

    floor_height: float
    contacts: Array  # (2, 2): y and z where the slopes touch, from -y to +y
    ends: Array  # (2,) y of the slopes' upper ends


def compute_notch(triangles: Array, x: float) -> Notch | None:
    """Return the notch at `x` under (T, 3, 3) `triangles`, or None if the part is not there."""
    half = POST_THICKNESS / 2
    points = clip_edges(get_edges(triangles), X_AXIS, x - half, x + half)[:, 1:]
    if not len(points):
        return None
    contacts = points[(points @ [[-1, 1], [-1, -1]]).argmax(0)]
    overhangs = np.array([points[:, 0].min(), points[:, 0].max()]) - contacts[:, 0]
    extensions = (overhangs / 2).clip(-_MAX_SLOPE_EXTENSION, _MAX_SLOPE_EXTENSION)
    return Notch(float(points[:, 1].min()), contacts, contacts[:, 0] + extensions)


def build_fixture(triangles: Array, supports: tuple[float, ...], name: str) -> tuple[Piece, ...]:
    """Return the pieces that hold the part `name`, with a post at each x of `supports`."""
    pieces: list[Piece] = []
    for x in supports:
        notch = compute_notch(triangles, x)
        if notch is None or notch.floor_height < PLATE_THICKNESS + MIN_POST_HEIGHT / 2:
            raise UserError(
                f"task.{name}.supports has a post at x = {x:.4g}, where the part is not above the"
                f" fixture's plate: move the post, or raise task.{name}.mate"
            )
        floor = notch.floor_height
        outlines = [
            [(y, z) for y in np.add(notch.ends, (-1e-4, 1e-4)) for z in (PLATE_THICKNESS, floor)]
        ]
        for sign, (y, z), end in zip((-1, 1), notch.contacts, notch.ends, strict=True):
            if (top := z + abs(end - y)) - floor > _MIN_SLOPE_HEIGHT:
                outlines.append([(end - sign * (top - floor), floor), (end, floor), (end, top)])
        sides = x - POST_THICKNESS / 2, x + POST_THICKNESS / 2
        pieces += [
            HullPiece(np.array([(side, *point) for side in sides for point in outline]), _FRICTION)
            for outline in outlines
        ]
    if not pieces:
        return ()
    corners = np.concatenate([piece.vertices for piece in pieces])[:, :2]
    margin = max(_MIN_PLATE_MARGIN, 0.2 * triangles[..., 2].max())
    centre = *(corners.min(0) + corners.max(0)) / 2, PLATE_THICKNESS / 2
    size = np.append(np.ptp(corners, axis=0) + 2 * margin, PLATE_THICKNESS)
    return ConvexPiece("box", create_pose(centre), size, _FRICTION), *pieces
