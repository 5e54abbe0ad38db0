"""Finds the straight line along which two solids come apart. Lengths are in metres."""

import math
from typing import NamedTuple

import numpy as np
import trimesh
from manifold3d import Manifold
from scipy.spatial import KDTree

from baxter_drl.arrays import Array
from baxter_drl.errors import UserError
from baxter_drl.geometry.transforms import (
    invert_transform,
)
from baxter_drl.task.cad.solids import get_bounds, sample_surface, transform_solid

MIN_CLEARANCE = 0.00015
MAX_CLEARANCE = 0.004  # surfaces that are further apart do not guide each other
SWEEP_STEP = 0.002
FIRST_WITHDRAWAL = 0.002  # at less, the nearest surfaces may be those on which the parts rest
_SAMPLE_COUNT = 60_000
_MAX_AXIS_COUNT = 6  # that are tried
_SNAP_ANGLE = 0.015  # rad


class Sweep(NamedTuple):
    """The gaps between the parts as the peg withdraws along the z axis of `frame`."""

    frame: Array
    withdrawals: Array
    gaps: Array

    @property
    def is_free(self) -> bool:
        return bool(self.gaps.min() > 0)

    @property
    def travel(self) -> float:
        return float(self.withdrawals[self.gaps < MAX_CLEARANCE].max(initial=0))


def create_clearance_error(finding: str) -> UserError:
    """Return an error that adds the least clearance and the remedy to `finding`."""
    return UserError(
        f"{finding}, and the robot needs a clearance of {MIN_CLEARANCE * 1000:g} mm:"
        " export the parts with the clearance that the real ones have"
    )


def find_near_samples(socket: Manifold, peg: Manifold) -> tuple[Array, Array]:
    """Return points of `peg` within `MAX_CLEARANCE` of `socket`, and the normals that face it."""
    ours, theirs = (sample_surface(solid, _SAMPLE_COUNT) for solid in (peg, socket))
    distances, indices = KDTree(theirs.points).query(
        ours.points, distance_upper_bound=MAX_CLEARANCE + 0.001
    )
    is_near = np.isfinite(distances)
    normals = ours.normals[is_near]
    is_facing = (normals * theirs.normals[indices[is_near]]).sum(1) < -0.9
    return ours.points[is_near], normals[is_facing]


def _list_axes(normals: Array) -> list[Array]:
    """Return distinct unit vectors, from the one that the (N, 3) `normals` surround best."""
    first, second, third = normals[np.random.default_rng(0).integers(len(normals), size=(3, 150))]
    axes = np.vstack([np.eye(3), np.cross(first, second), np.cross(first - second, first - third)])
    axes = trimesh.unitize(axes[np.linalg.norm(axes, axis=1) > 0.2])
    sample = normals[:: len(normals) // 4000 + 1]
    sines = abs(sample @ axes.T)
    weights = (sines < 0.02) + 0.2 * (sines < 0.2)
    # A bore guides in two directions, and a slot or a shoulder in only one.
    guidance = np.linalg.eigvalsh(np.einsum("na,ni,nj->aij", weights, sample, sample))
    scores = guidance[:, 1] + 0.01 * guidance[:, 2]
    scores[:3] *= 1.02  # among equals, an axis of the files is the likely one
    result: list[Array] = []
    for axis in axes[np.argsort(-scores, kind="stable")]:
        for max_sine in (0.02, 0.005):
            across = normals[abs(normals @ axis) < max_sine]
            variances, directions = np.linalg.eigh(across.T @ across)
            if variances[1] > 0.05 * variances[2]:
                axis = directions[:, 0]
        if all(abs(axis @ other) < 0.98 for other in result):
            # A coarse mesh tilts the estimate, so an axis of the files that is near goes first.
            if abs(axis).max() > math.cos(_SNAP_ANGLE):
                result.append(axis.round())
            if abs(axis).max() < 1 - 1e-8:
                result.append(axis)
        if len(result) >= _MAX_AXIS_COUNT:
            break
    return result


def find_free_sweep(socket: Manifold, peg: Manifold) -> Sweep:
    """Return the sweep along the likeliest axis that is free, or raise a `UserError`."""
    _, normals = find_near_samples(socket, peg)
    if len(normals) < 10:
        raise UserError(
            f"no faces of the parts are within {MAX_CLEARANCE * 1000:g} mm of each other (the"
            f" nearest points are {socket.min_gap(peg, 10) * 1000:.1f} mm apart): export both in"
            " their assembled pose, in the same coordinates"
        )
    farthest = 0.0
    for axis in _list_axes(normals):
        frames = [trimesh.geometry.align_vectors((0, 0, 1), sign * axis) for sign in (1, -1)]
        sweeps = [sweep_along(socket, peg, frame) for frame in frames]
        if free := [sweep for sweep in sweeps if sweep.is_free and sweep.travel]:
            return min(free, key=lambda sweep: sweep.withdrawals[-1])
        farthest = max(farthest, *(s.withdrawals[-1] for s in sweeps if not s.is_free), 0)
    if farthest > FIRST_WITHDRAWAL:
        raise UserError(
            f"the peg does not leave the socket along a straight line: it is blocked after"
            f" {farthest * 1000:.0f} mm at most. A snap fit, a thread or a bayonet cannot be used"
        )
    overlap = abs((socket ^ peg).volume()) * 1e9
    raise create_clearance_error(
        f"the parts touch in every direction of withdrawal (they overlap by {overlap:.0f} mm³)"
    )


def sweep_along(socket: Manifold, peg: Manifold, frame: Array) -> Sweep:
    """Withdraw `peg` along the z axis of `frame`, until it is clear of `socket` or touches it."""
    socket, peg = (transform_solid(solid, invert_transform(frame)) for solid in (socket, peg))
    end = get_bounds(socket)[1, 2] - get_bounds(peg)[0, 2] + MAX_CLEARANCE + 2 * SWEEP_STEP
    withdrawals, gaps = np.arange(FIRST_WITHDRAWAL, max(end, 0.003), SWEEP_STEP), []
    gap = 0.0
    for withdrawal in withdrawals:
        moved = peg.translate((0, 0, withdrawal))
        # The search's time grows with its range, so the previous gap bounds the first attempt.
        max_gap = min(gap + MIN_CLEARANCE, MAX_CLEARANCE)
        if (gap := socket.min_gap(moved, max_gap)) >= max_gap:
            gap = socket.min_gap(moved, MAX_CLEARANCE)
        gaps.append(gap if gap > 1e-6 else 0.0)
        if not gaps[-1]:
            break
    return Sweep(frame, withdrawals[: len(gaps)], np.array(gaps))
