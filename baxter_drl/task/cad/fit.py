"""Measures the depth, clearance and symmetry of two assembled solids. In metres."""

import math
from dataclasses import dataclass

import numpy as np
from manifold3d import Manifold
from scipy.optimize import brentq, minimize

from baxter_drl.arrays import Array
from baxter_drl.errors import UserError
from baxter_drl.geometry.transforms import (
    Y_AXIS,
    Z_AXIS,
    create_pose,
    create_rotation,
    invert_transform,
)
from baxter_drl.task.cad.solids import get_bounds, transform_solid
from baxter_drl.task.cad.withdrawal import (
    FIRST_WITHDRAWAL,
    MAX_CLEARANCE,
    MIN_CLEARANCE,
    SWEEP_STEP,
    Sweep,
    create_clearance_error,
    find_free_sweep,
    find_near_samples,
    sweep_along,
)
from baxter_drl.task.parts.geometry import FACING

MIN_DEPTH = 0.004
_MIN_CENTRING_GAIN = 5e-5
_SYMMETRY_ORDERS = (12, 10, 9, 8, 7, 6, 5, 4, 3, 2)
_ODD_ANGLES = np.radians([17, 101, 233])  # multiples of no order's angle


@dataclass(frozen=True)
class Fit:
    """Two solids, each in its mating frame. The frames meet as the parts begin to engage."""

    solids: tuple[Manifold, Manifold]  # the socket, then the peg
    direction: Array  # (3,) in which the peg withdraws, along the files' axes
    depth: float  # of insertion, in the files' pose
    clearance: float  # on each side, at the tightest point of the insertion
    standoff: float  # the distance between the frames from which no points lie side by side
    symmetry: int  # equivalent poses in one turn about the axis; 0 for any angle

    def get_other_pose(self, depth: float) -> Array:
        """Return the (4, 4) pose of one part's mating frame in the other's, at `depth`."""
        return create_pose((-depth, 0, 0)) @ FACING


def find_fit(socket: Manifold, peg: Manifold) -> Fit:
    """Return the fit, or raise a `UserError` if the parts do not join in one straight motion."""
    sweep = find_free_sweep(socket, peg)
    socket, peg = (transform_solid(s, invert_transform(sweep.frame)) for s in (socket, peg))
    peg, sweep = _centre_peg(socket, peg, sweep)
    clearance = float(sweep.gaps.min())
    if clearance < MIN_CLEARANCE:
        raise create_clearance_error(f"the clearance is {clearance * 1000:.2f} mm on each side")

    # Past the mouth, the gap is the hypotenuse of the clearance and the axial distance.
    last = sweep.travel
    exit_withdrawal = brentq(
        lambda z: (
            socket.min_gap(peg.translate((0, 0, z)), 1.1 * MAX_CLEARANCE) - MAX_CLEARANCE + 1e-9
        ),
        last,
        sweep.withdrawals[sweep.withdrawals > last][0],
        xtol=5e-5,
    )
    depth = exit_withdrawal - math.sqrt(MAX_CLEARANCE**2 - clearance**2)
    if depth < MIN_DEPTH:
        raise UserError(
            f"the peg enters the socket by {max(depth, 0) * 1000:.1f} mm, and at least"
            f" {MIN_DEPTH * 1000:g} mm are needed: export both parts in their assembled pose"
        )
    tightest = min(sweep.withdrawals[sweep.gaps < 1.1 * clearance][0], depth - SWEEP_STEP)
    centre = _find_centre(socket, peg.translate((0, 0, tightest)), clearance)
    points, _ = find_near_samples(socket, peg.translate((0, 0, depth)))
    mouth = create_pose((*centre, np.median(points[:, 2]))) @ create_rotation(Y_AXIS, -np.pi / 2)
    tip = create_pose((0, 0, -depth)) @ mouth @ FACING
    return Fit(
        solids=(
            transform_solid(socket, invert_transform(mouth)),
            transform_solid(peg, invert_transform(tip)),
        ),
        direction=sweep.frame[:3, 2],
        depth=depth,
        clearance=clearance,
        standoff=max(get_bounds(socket)[1, 2] - get_bounds(peg)[0, 2] - depth, 0),
        symmetry=_find_symmetry(socket, peg, centre, sweep),
    )


def _centre_peg(socket: Manifold, peg: Manifold, sweep: Sweep) -> tuple[Manifold, Sweep]:
    """Return `peg` shifted and tilted for the most clearance, as files are often off centre."""
    withdrawals = {sweep.withdrawals[0], sweep.withdrawals[sweep.gaps.argmin()], 0.7 * sweep.travel}
    pivot = create_pose(find_near_samples(socket, peg)[0].mean(0))

    def move_peg(values: Array) -> Manifold:
        """`values` are the shift, and what the tilt adds to it at the end of the travel."""
        offset = create_pose((*values[:2], 0), (*values[2:] / sweep.travel, 0))
        return transform_solid(peg, pivot @ offset @ invert_transform(pivot))

    def compute_cost(values: Array) -> float:
        moved, gap = move_peg(values), 2 * sweep.gaps.min() + 2 * MIN_CLEARANCE
        for withdrawal in withdrawals:
            gap = socket.min_gap(moved.translate((0, 0, max(withdrawal, FIRST_WITHDRAWAL))), gap)
        return 0.05 * np.linalg.norm(values) - gap

    options = {"initial_simplex": np.eye(5, 4, -1) * 2e-4, "xatol": 2e-5, "maxfev": 70}
    centred = move_peg(minimize(compute_cost, np.zeros(4), method="Nelder-Mead", options=options).x)
    centred_sweep = sweep_along(socket, centred, np.eye(4))._replace(frame=sweep.frame)
    if centred_sweep.gaps.min() > sweep.gaps.min() + _MIN_CENTRING_GAIN:
        return centred, centred_sweep
    return peg, sweep


def _find_centre(socket: Manifold, peg: Manifold, clearance: float) -> Array:
    """Return the (2,) point nearest to the normals of the tight surfaces, in a section across z."""
    lows, highs = np.stack([get_bounds(socket)[:, 2], get_bounds(peg)[:, 2]], 1)
    heights = np.linspace(lows.max() - clearance, highs.min() + clearance, 200)
    for reach in (1.5 * clearance, MAX_CLEARANCE + clearance):
        bands = [peg.slice(z) ^ socket.slice(z).offset(reach) for z in heights[1::3]]
        if polygons := max(bands, key=lambda band: band.area()).to_polygons():
            break
    else:
        return find_near_samples(socket, peg)[0][:, :2].mean(0)
    starts = np.concatenate(polygons)
    edges = np.concatenate([np.roll(polygon, -1, 0) for polygon in polygons]) - starts
    middles, lengths = starts + edges / 2, np.linalg.norm(edges, axis=1)
    weighted = edges / np.sqrt(lengths + 1e-12)[:, None]
    mean = np.average(middles, 0, lengths)
    return mean + np.linalg.lstsq(weighted, (weighted * (middles - mean)).sum(1), rcond=0.1)[0]


def _find_symmetry(socket: Manifold, peg: Manifold, centre: Array, sweep: Sweep) -> int:
    """Return the number of rotations about z through `centre` that keep 70% of the clearance."""
    min_gap, pivot = 0.7 * sweep.gaps.min(), create_pose((*centre, 0))
    withdrawals = sweep.withdrawals[:: len(sweep.withdrawals) // 8 + 1]

    def check_fit(angle: float) -> bool:
        turned = transform_solid(
            peg, pivot @ create_rotation(Z_AXIS, angle) @ invert_transform(pivot)
        )
        return all(
            socket.min_gap(turned.translate((0, 0, z)), min_gap) >= min_gap for z in withdrawals
        )

    if all(map(check_fit, _ODD_ANGLES)):
        return 0
    for order in _SYMMETRY_ORDERS:
        if all(check_fit(2 * np.pi * step / order) for step in range(1, order)):
            return order
    return 1
