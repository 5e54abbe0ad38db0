"""Plans a task for two parts. Lengths are in metres."""

import dataclasses
import itertools
from typing import Any, NamedTuple

import numpy as np

from baxter_drl.config.loading import load_config
from baxter_drl.config.shapes import encode_shape_file
from baxter_drl.config.task import Task
from baxter_drl.errors import UserError
from baxter_drl.geometry.transforms import X_AXIS, create_rotation, transform_points
from baxter_drl.robot.clearances import TABLE_MARGIN
from baxter_drl.robot.hand_shape import compute_fingertip_heights, create_hand_shape
from baxter_drl.task.cad.fit import Fit
from baxter_drl.task.feasibility import check_feasibility
from baxter_drl.task.parts.factory import get_geometry
from baxter_drl.task.parts.fixture import MIN_POST_HEIGHT, PLATE_THICKNESS
from baxter_drl.task.parts.geometry import PART_NAMES
from baxter_drl.task.parts.shape import PartShape
from baxter_drl.task.planning.candidates import PartCandidates
from baxter_drl.task.planning.grasps import GraspOption
from baxter_drl.task.planning.pairs import list_pairs
from baxter_drl.task.planning.pieces import decompose_parts

_MAX_ATTEMPT_COUNT = 40
_REQUIRED_DEPTH = 0.9  # of the files' depth
_MIN_DEPTH_MARGIN = 0.0015
_FREE_TIP_HEIGHT = TABLE_MARGIN + 0.002  # of the fingertips, which a part without a fixture needs
_TIP_HEIGHT = TABLE_MARGIN + 0.01  # to which a fixture raises them
_CARRY_HEIGHT = 0.045  # of the lowest point of a part, over its fixture
_START_GAP = 0.025  # from a part to the robot's middle
# A hand that leans reaches less far, so everything moves towards the robot.
_FREE_LEAN, _PULL_PER_DEGREE = 20, 0.0035
# A hand that has turned half way round leans towards the other, and reaches less far.
_WIDE_TURN_Y, _WIDE_TURN_SIZE = 0.4, (0.08, 0.06)
_CLEAR_TOP = 0.07  # of a part that the default start pose clears and sees


class Plan(NamedTuple):
    """A task, and what a configuration needs to describe it."""

    task: Task
    values: dict[str, Any]  # the keys of `task` that the plan sets, apart from the shapes
    shapes: tuple[PartShape, ...]


def plan_task(fit: Fit, base: Task, density: float, turn_degrees: float | None = None) -> Plan:
    """Return the cheapest feasible plan in the workcell of `base`, for parts of `density` kg/m³.

    `turn_degrees` replaces that of the level of `base`.
    """
    levels = {} if turn_degrees is None else {str(base.level): {"turn_degrees": turn_degrees}}
    try:
        return _search_plan(fit, base, density, levels)
    except UserError:
        if fit.symmetry == 1:
            raise
    # The fingers may find room in the files' own pose, though not in every equivalent one.
    return _search_plan(dataclasses.replace(fit, symmetry=1), base, density, levels)


def _search_plan(fit: Fit, base: Task, density: float, levels: dict[str, Any]) -> Plan:
    parts = [PartCandidates(fit, arm, density) for arm in range(len(PART_NAMES))]
    shapes = tuple(part.shape for part in parts)
    pairs, errors = list_pairs(base, fit, [part.options for part in parts]), []
    # Neighbours in cost are nearly the same grasps, so each failure skips more of them.
    for attempt in range(_MAX_ATTEMPT_COUNT):
        if not (pair := next(itertools.islice(pairs, attempt**2, None), None)):
            break
        values = _describe_fit(fit, base) | ({"levels": levels} if levels else {})
        for part, option in zip(parts, pair, strict=True):
            values[part.name] = _describe_part(part, option) | {"density": density}
        try:
            _add_layout(values, _create_task(base, values, shapes))
            check_feasibility(task := _create_task(base, values, shapes))
        except UserError as error:
            errors.append(error)
            continue
        pieces = decompose_parts(fit, task)
        shapes = tuple(
            dataclasses.replace(s, pieces=p) for s, p in zip(shapes, pieces, strict=True)
        )
        return Plan(_create_task(base, values, shapes), values, shapes)
    raise UserError(f"no grasps suit this workcell. With the best ones, {errors[0]}")


def _create_task(base: Task, values: dict[str, Any], shapes: tuple[PartShape, ...]) -> Task:
    parts = {
        name: values[name] | {"shape": encode_shape_file(shape.encode_file())}
        for name, shape in zip(PART_NAMES, shapes, strict=True)
    }
    return load_config({"task": values | parts}, base=base).task


def _round_values(values: Any, digits: int = 5) -> Any:
    return (np.round(values, digits) + 0.0).tolist()


def _describe_fit(fit: Fit, base: Task) -> dict[str, Any]:
    depth = min(_REQUIRED_DEPTH * fit.depth, fit.depth - _MIN_DEPTH_MARGIN)
    measurements = {
        key: _round_values(getattr(fit, key)) for key in ("clearance", "depth", "standoff")
    }
    return {
        "assembly": {
            "depth": _round_values(depth, 4),
            "fit": measurements | {"symmetry": fit.symmetry},
        },
        "pace": {"waiting": _round_values(max(base.pace.waiting, fit.standoff + 0.04), 3)},
    }


def _describe_part(part: PartCandidates, option: GraspOption) -> dict[str, Any]:
    """Return the part's keys. Its frame is on the table, under the tool point."""
    support = part.supports[option.roll]
    bottom = transform_points(create_rotation(X_AXIS, option.roll), part.shape.triangles)[
        ..., 2
    ].min()
    tips = create_hand_shape(option.fingers, True).tips
    tip_height = compute_fingertip_heights(option.frame[None], tips[None])[0]
    stands_free = support.stands_free and tip_height - bottom >= _FREE_TIP_HEIGHT
    in_fixture = max(PLATE_THICKNESS + MIN_POST_HEIGHT - bottom, _TIP_HEIGHT - tip_height)
    mate = np.array([*-option.point[:2], -bottom if stands_free else in_fixture])
    return {
        "roll_degrees": _round_values(np.degrees(option.roll), 3),
        "mate": _round_values(mate),
        "supports": [] if stands_free else _round_values(support.stations + mate[0], 4),
        "grasp": {
            "point": _round_values(option.point + mate, 4),
            "width": _round_values(option.width, 4),
            "lean_degrees": option.lean_degrees,
            "fingers": option.fingers.kind,
            "slot": option.fingers.slot,
            "contacts": _round_values(option.contacts + mate[0], 4),
        },
    }


def _add_layout(values: dict[str, Any], task: Task) -> None:
    """Add the start areas, the start height and the meeting point, for the parts of `task`."""
    geometry = get_geometry(task)
    max_turn = np.radians(max(level.turn_degrees for _, level in task.levels))
    turns = np.linspace(-max_turn, max_turn, 13)
    heights, shifts = [], []
    pull = _PULL_PER_DEGREE * (max(part.grasp.lean_degrees for part in task.parts) - _FREE_LEAN)
    for arm, (name, part) in enumerate(zip(PART_NAMES, geometry.parts, strict=True)):
        (x, y), size = task.parts[arm].start.centre, task.parts[arm].start.size
        min_y = _WIDE_TURN_Y if task.has_wide_turns else 0
        if task.has_wide_turns:
            size = _WIDE_TURN_SIZE
        reach = (part.vertices[:, :2] @ [np.cos(turns), np.sin(turns)]).max()
        shifts.append(max(reach + size[1] / 2 + _START_GAP, min_y, abs(y)) - abs(y))
        centre = _round_values([x - pull, y + np.copysign(shifts[-1], y)], 3)
        values[name]["start"] = {"centre": centre, "size": list(size)}
        underside = transform_points(np.linalg.inv(part.mating_frame), part.vertices)[:, 2].min()
        heights.append(geometry.rest_heights[arm] + geometry.fixture_depths[arm] - underside)
    height = max(task.assembly.point[2], max(heights) + _CARRY_HEIGHT)
    x, y, _ = task.assembly.point
    values["assembly"]["point"] = _round_values([x - pull, y, height], 3)
    rise = max(geometry.tops.max() - _CLEAR_TOP, 0)
    values["start_shift"] = _round_values(
        np.add(task.start_shift, (-pull, np.mean(shifts), rise)), 3
    )
