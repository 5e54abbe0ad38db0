"""Finds how a part rests with its axis of insertion level. Lengths are in metres."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from baxter_drl.arrays import Array
from baxter_drl.task.parts.fixture import compute_notch

_STATION_PITCH = 0.002
_MAX_STATION_COUNT = 60
_CONTACT_TOLERANCE = 1e-4
# As tangents of the tilt at which the part would topple.
_MIN_STABILITY, _MIN_FREE_STABILITY, _AMPLE_STABILITY = 0.05, 0.2, 0.5
_MAX_SLOPE = 0.3  # of the underside along x, on which friction holds a post


class Support(NamedTuple):
    """Where a fixture's posts are, and whether the part needs one at all."""

    stations: tuple[float, float]  # x of both posts
    cost: float
    stands_free: bool


def find_support(triangles: Array, centre_of_mass: Array) -> Support | None:
    """Return the steadiest two posts under (T, 3, 3) `triangles`, or None if all would topple."""
    low, high = triangles[..., 0].min() + _STATION_PITCH, triangles[..., 0].max() - _STATION_PITCH
    count = int(np.clip((high - low) / _STATION_PITCH + 1, 2, _MAX_STATION_COUNT))
    notches = {x: n for x in np.linspace(low, high, count) if (n := compute_notch(triangles, x))}
    xs = np.array(list(notches))
    floors = np.array([notch.floor_height for notch in notches.values()])
    contacts = np.array([notch.contacts for notch in notches.values()]) - centre_of_mass[1:]
    backs, fronts = np.nonzero((xs[:, None] < centre_of_mass[0]) & (xs > centre_of_mass[0]))
    if not len(backs):
        return None

    # The post's inner edge touches a slope, so slopes that form a pocket hold the part too.
    slopes = np.gradient(floors, xs)
    steepest = np.maximum(abs(slopes[backs]), abs(slopes[fronts]))
    is_held = (steepest < _MAX_SLOPE) | (steepest < 1) & (slopes[backs] < 0) & (slopes[fronts] > 0)
    back_reach, front_reach = centre_of_mass[0] - xs[backs], xs[fronts] - centre_of_mass[0]
    weights = (back_reach / (back_reach + front_reach))[:, None, None]
    middle = contacts[backs] + weights * (contacts[fronts] - contacts[backs])
    margins = np.min([back_reach, front_reach, -middle[:, 0, 0], middle[:, 1, 0]], 0)
    stabilities = margins / np.maximum(-middle[..., 1].min(1), 0.01)
    lifts = np.maximum(floors[backs], floors[fronts]) - triangles[..., 2].min()
    costs = 1 - np.minimum(stabilities / _AMPLE_STABILITY, 1) + steepest + lifts / 0.06
    costs += 0.2 * np.exp(-np.minimum(back_reach, front_reach) / 0.02)
    costs[~is_held | (stabilities < _MIN_STABILITY)] = np.inf
    best = costs.argmin()
    if not np.isfinite(costs[best]):
        return None
    stations = float(xs[backs[best]]), float(xs[fronts[best]])
    return Support(stations, float(costs[best]), _check_stands_free(triangles, centre_of_mass))


def _check_stands_free(triangles: Array, centre_of_mass: Array) -> bool:
    points = triangles.reshape(-1, 3) - centre_of_mass
    bottom = points[:, 2].min()
    try:
        base = ConvexHull(points[points[:, 2] < bottom + _CONTACT_TOLERANCE, :2])
    except QhullError:  # the part rests on a point or a line
        return False
    return bool(base.equations[:, 2].max() < _MIN_FREE_STABILITY * bottom)
