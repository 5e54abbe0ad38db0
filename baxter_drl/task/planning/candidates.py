"""Everything that one part offers a plan: its rolls, and its support and grasps at each."""

import dataclasses
from collections import Counter, defaultdict

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.errors import UserError
from baxter_drl.geometry.pieces import MassProperties
from baxter_drl.geometry.transforms import X_AXIS, create_rotation, transform_points
from baxter_drl.task.cad import solids
from baxter_drl.task.cad.fit import Fit
from baxter_drl.task.parts.geometry import PART_NAMES
from baxter_drl.task.parts.shape import PartShape
from baxter_drl.task.planning.grasps import WIDTH_RANGE, GraspOption, GraspProblem, list_grasps
from baxter_drl.task.planning.supports import Support, find_support

_MAX_TRIANGLE_COUNT = 1200  # that the cameras draw of a part
_ROLL_COUNT = 24
_SAMPLE_AREA = 3e-7  # m² of the surface for each sample
_MAX_SAMPLE_COUNT = 400_000
_GRAVITY = 9.8  # m/s²


class PartCandidates:
    """Raises a `UserError` with the cause if the part `arm` of `fit` cannot be used."""

    def __init__(self, fit: Fit, arm: int, density: float) -> None:
        self.name, self.solid = PART_NAMES[arm], fit.solids[arm]
        mesh = solids.convert_to_mesh(self.solid)
        drawn = solids.convert_to_mesh(solids.simplify_solid(self.solid, _MAX_TRIANGLE_COUNT))
        # Its one piece serves until the grasp and the fixture say what else must stay free.
        self.shape = PartShape(
            pieces=(np.asarray(drawn.convex_hull.vertices),),
            triangles=np.asarray(drawn.triangles),
            mass_properties=MassProperties(mesh.volume, mesh.center_mass, mesh.moment_inertia),
        )
        count = int(np.clip(mesh.area / _SAMPLE_AREA, 20_000, _MAX_SAMPLE_COUNT))
        points, normals = solids.sample_surface(self.solid, count)
        problem = GraspProblem(
            points, _sample_obstacle(fit, arm), mesh.center_mass, mesh.volume * density * _GRAVITY
        )
        self.supports: dict[float, Support] = {}  # by roll
        options, counts = list[GraspOption](), Counter[str]()
        for roll in _list_rolls(normals):
            if not (grasps := list(list_grasps(problem, roll, counts))):
                continue
            rotation = create_rotation(X_AXIS, roll)
            triangles = transform_points(rotation, self.shape.triangles)
            if support := find_support(triangles, transform_points(rotation, mesh.center_mass)):
                self.supports[roll] = support
                cost = support.cost + np.ptp(triangles[..., 2]) / 0.15 - 0.2 * support.stands_free
                options += [dataclasses.replace(g, cost=g.cost + cost) for g in grasps]
        if not options:
            raise UserError(self._explain_failure(counts, problem))
        self.options = _select_best_rolls(options, 12 if fit.symmetry else 3)

    def _explain_failure(self, counts: Counter[str], problem: GraspProblem) -> str:
        length, *sides = np.ptp(problem.points, axis=0) * 1000
        low, high = np.multiply(WIDTH_RANGE, 1000)
        causes = {
            "faces": f"has no two opposite surfaces along its axis, at least {low:g} mm apart and"
            " 6 mm long, on which the pads could close",
            "width": f"is wider than the widest grasp, of {high:.0f} mm",
            "load": f"weighs {problem.weight / _GRAVITY * 1000:.0f} g, and would turn or slip in"
            " every grasp: check --density",
            "access": "stands in the way of the hand at every grasp: the fingers are 113 mm long",
            "assembly": "has no surface left for a pad of 41 mm once the parts are assembled",
        }
        cause = next(
            (text for condition, text in causes.items() if not counts[condition]),
            "would topple from two posts at every roll at which it can be grasped",
        )
        size = f"{length:.0f} mm long and {sides[0]:.0f} x {sides[1]:.0f} mm across"
        return f"the {self.name}, which is {size}, {cause}"


def _list_rolls(normals: Array) -> list[float]:
    """Return evenly spaced rolls in rad, one of which turns the largest flat side to face y."""
    angles = np.arctan2(normals[:, 2], normals[:, 1])[abs(normals[:, 0]) < 0.05]
    step = 2 * np.pi / _ROLL_COUNT
    phases, counts = np.unique((angles % step).round(3), return_counts=True)
    phase = phases[counts.argmax()] if len(phases) else 0.0
    return (step * np.arange(-_ROLL_COUNT // 2, _ROLL_COUNT // 2) - phase).tolist()


def _sample_obstacle(fit: Fit, arm: int) -> Array:
    """Return (M, 3) points of the other part, assembled in every equivalent pose."""
    turns = fit.symmetry or _ROLL_COUNT
    points = solids.sample_surface(fit.solids[1 - arm], 48_000 // turns).points
    poses = create_rotation(X_AXIS, 2 * np.pi * np.arange(turns) / turns)
    return np.concatenate(
        [transform_points(p, points) for p in poses @ fit.get_other_pose(fit.depth)]
    )


def _select_best_rolls(options: list[GraspOption], count: int) -> list[GraspOption]:
    """Return the `count` cheapest `options` for each lean and position along the axis."""
    groups = defaultdict(list)
    for option in sorted(options, key=lambda option: option.cost):
        groups[option.lean_degrees, option.point[0] // 0.004].append(option)
    return [option for group in groups.values() for option in group[:count]]
