"""Lists the grasps of one part. Lengths are in metres.

The part is in its mating frame, rolled about x. A hand comes from above, leans towards -x and
closes along y. Each roll is searched on maps of the part's greatest extent along +y and -y.
"""

import functools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.fingers import ALL_FINGERS, Fingers
from baxter_drl.geometry.transforms import X_AXIS, create_rotation, transform_points
from baxter_drl.robot.grippers import PAD_BOUNDS, PALM_BOUNDS, SHANK_BOUNDS, compute_grasp_frame

LEANS = (24, 32, 40, 46)  # degrees
GRASP_ERROR = 0.004  # in x and z, within which a hand must touch the same surfaces
FLATNESS = 4e-4  # within which a surface touches a pad
_CELL = 0.002
_EMPTY = np.float32(-1)
# The middle of the contact as the hand's x and z, and the half-lengths to try there. Those near the
# pad's front corner keep the hand back from the end of a short part.
_CONTACTS = {
    (0.0, -0.013): (0.016, 0.014, 0.012, 0.01, 0.008),
    (0.007, -0.008): (0.008, 0.006, 0.004, 0.002),
    (0.012, -0.004): (0.006, 0.004),
}
_CONTACT_MARGIN = 0.0025  # from a ridge of the pad to the end of the flat surface
_MAX_OVERHANG = 0.003  # of the part above a pad, which the open fingers must pass
_GRIP_FORCE = 12.0  # N of a finger's 20 that the plan relies on
_BIN = 0.004  # along x, for each of which the best grasp is kept
_FINGER_LIMITS = np.array([fingers.width_range[1] - 0.001 for fingers in ALL_FINGERS])
WIDTH_RANGE = ALL_FINGERS[0].width_range[0], float(_FINGER_LIMITS[-1])


@dataclass(frozen=True)
class GraspOption:
    """One way to hold a part."""

    roll: float  # rad
    lean_degrees: int
    point: Array  # (3,) of the tool
    width: float
    fingers: Fingers
    contacts: tuple[float, float]  # x of the pad's outer ridges
    cost: float

    @property
    def frame(self) -> Array:
        """(4, 4) of the hand."""
        return compute_grasp_frame(self.point, self.lean_degrees)


@dataclass(frozen=True)
class GraspProblem:
    """Surface points in the part's mating frame, before the roll."""

    points: Array  # (N, 3)
    obstacle_points: Array  # (M, 3) of the other part, assembled
    centre_of_mass: Array  # (3,)
    weight: float  # N


def list_grasps(problem: GraspProblem, roll: float, counts: Counter[str]) -> Iterator[GraspOption]:
    """Yield the best grasps at `roll`. `counts` gains the candidates that pass each condition."""
    rotation = create_rotation(X_AXIS, roll)
    points, obstacles, centre = (
        transform_points(rotation, values)
        for values in (problem.points, problem.obstacle_points, problem.centre_of_mass)
    )
    low = points[:, ::2].min(0) - 0.04
    shape = ((points[:, ::2].max(0) + np.array([0.04, 0.12]) - low) / _CELL).astype(int)
    xs, zs = np.meshgrid(*(low[:, None] + _CELL * (np.arange(shape.max()) + 0.5)), indexing="ij")
    xs, zs = xs[: shape[0], : shape[1]], zs[: shape[0], : shape[1]]
    sides, others = (_rasterize_points(values, low, shape) for values in (points, obstacles))
    others = np.maximum.accumulate(others, 0)  # it arrives along x
    above = np.maximum.accumulate(sides[:, ::-1], 1)[:, ::-1]
    # A pad bridges a groove, so only both ends of a contact need to touch.
    shifts = {n: round(n / _CELL) for lengths in _CONTACTS.values() for n in lengths}
    flats = {n: np.minimum(np.roll(sides, k, 0), np.roll(sides, -k, 0)) for n, k in shifts.items()}
    for lean in LEANS:
        for contact, lengths in _CONTACTS.items():
            finger = _create_kernel(lean, contact)
            reach = cv2.dilate(sides, finger)
            widths = reach.sum(-1)
            half_lengths = np.max([(flats[n] > reach - FLATNESS).all(-1) * n for n in lengths], 0)
            half_spans = np.maximum(half_lengths - _CONTACT_MARGIN, 0.001)
            ys = (reach[..., 0] - reach[..., 1]) / 2
            levers = np.hypot(xs - centre[0], 0.3 * (ys - centre[1]))
            loads = problem.weight * (levers / (half_spans + 0.001) + 0.5) / _GRIP_FORCE
            is_valid = (widths >= WIDTH_RANGE[0]) & (half_lengths > 0)
            counts["faces"] += is_valid.sum()
            is_valid &= widths <= WIDTH_RANGE[1]
            counts["width"] += is_valid.sum()
            is_valid &= loads < 1
            counts["load"] += is_valid.sum()
            if not is_valid.any():
                continue
            is_valid &= (cv2.dilate(above, finger) < reach + _MAX_OVERHANG).all(-1)
            is_valid &= zs > _compute_min_heights(np.maximum(sides, others), zs, lean, contact)
            counts["access"] += is_valid.sum()
            is_valid &= (cv2.dilate(others, finger) < reach - 0.001).all(-1)
            counts["assembly"] += is_valid.sum()

            costs = 1.5 * (1 - half_lengths / 0.016) ** 2 + 1.5 * loads + 0.02 * (lean - LEANS[0])
            costs += abs(zs) / 0.025 + abs(ys) / 0.06 + widths / 0.15
            offset = compute_grasp_frame((0, 0, 0), lean)[:3, [0, 2]] @ contact
            cells = np.argwhere(is_valid)[np.argsort(costs[is_valid], kind="stable")]
            for index in np.unique(cells[:, 0] // round(_BIN / _CELL), return_index=True)[1]:
                cell = tuple(cells[index])
                x, half_span = float(xs[cell]), float(half_spans[cell])
                yield GraspOption(
                    roll=roll,
                    lean_degrees=lean,
                    point=np.array([x, ys[cell], zs[cell]]) - offset,
                    width=float(widths[cell]),
                    fingers=ALL_FINGERS[np.searchsorted(_FINGER_LIMITS, widths[cell])],
                    contacts=(x - half_span, x + half_span),
                    cost=float(costs[cell]),
                )


def _rasterize_points(points: Array, low: Array, shape: Array) -> Array:
    """Return (X, Z, 2): the greatest y and the greatest -y of the `points` in each cell."""
    cells = np.floor((points[:, ::2] - low) / _CELL).astype(int)
    is_inside = (cells < shape).all(1) & (cells[:, 1] >= 0)
    indices = cells[is_inside].clip(0) @ (shape[1], 1)
    maps = np.full((2, shape.prod()), _EMPTY)
    for values, sign in zip(maps, (1, -1), strict=True):
        np.maximum.at(values, indices, (sign * points[is_inside, 1]).astype(np.float32))
    return np.ascontiguousarray(maps.T).reshape(*shape, 2)


def _mask_cells(lean: int, contact: tuple[float, float], bounds: Array, radius: int) -> Array:
    """Return a square of cells around the contact, flagged within the hand's `bounds`."""
    offsets = (np.indices((2 * radius + 1,) * 2).transpose(1, 2, 0) - radius) * _CELL
    in_hand = offsets @ compute_grasp_frame((0, 0, 0), lean)[:3:2, :3:2] + contact
    return ((in_hand > bounds[0] - GRASP_ERROR) & (in_hand < bounds[1] + GRASP_ERROR)).all(-1)


@functools.cache
def _create_kernel(lean: int, contact: tuple[float, float]) -> Array:
    pad, shank = (_mask_cells(lean, contact, b, 56) for b in (PAD_BOUNDS, SHANK_BOUNDS))
    return (pad | shank).astype(np.uint8)


@functools.cache
def _compute_palm_profile(lean: int, contact: tuple[float, float]) -> Array:
    """Return the height of the palm's underside over the contact, for each cell along x."""
    radius = 100
    palm = _mask_cells(lean, contact, PALM_BOUNDS, radius)
    return np.where(palm.any(1), (palm.argmax(1) - radius) * _CELL, 1.0)


def _compute_min_heights(sides: Array, zs: Array, lean: int, contact: tuple[float, float]) -> Array:
    """Return (X, 1): the z of the contact above which the palm clears everything in `sides`."""
    profile = _compute_palm_profile(lean, contact)
    tops = np.where(sides[..., 0] > _EMPTY, zs, -1).max(1)
    padded = np.pad(tops, len(profile) // 2, constant_values=-1)
    windows = np.lib.stride_tricks.sliding_window_view(padded, len(profile))
    return (windows - profile).max(1, keepdims=True)
