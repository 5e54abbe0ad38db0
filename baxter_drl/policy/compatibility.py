"""Compares the task that a policy was trained for with the task that it is to run in."""

import json
import math
import zlib
from collections.abc import Iterator

import numpy as np
from pydantic import JsonValue

from baxter_drl.config import shapes
from baxter_drl.config.task import LEVELS, MIN_COLOUR_DISTANCE, TABLE_HEIGHT_TOLERANCE, Task
from baxter_drl.robot import kinematics
from baxter_drl.robot.constants import JOINT_NAMES, TICK
from baxter_drl.robot.inverse_kinematics import compute_start_angles
from baxter_drl.robot.response import MEASUREMENT_MARGINS, ROUGH_MAXIMA, TRAINING_RANGE_SCALE
from baxter_drl.task.camera import compute_mount_errors

_ROUNDING = 1e-6  # m
_CAMERA_TOLERANCE = 0.003 + _ROUNDING  # m
_MOUNT_TOLERANCE = 0.006  # m by which other arm mounts may move a hand, apart from a common rise
_RADIUS_TOLERANCE = 0.002  # m
_START_TOLERANCE = 0.02  # rad

Difference = tuple[str, JsonValue, JsonValue]  # dotted key, trained value, configured value


def format_value(value: JsonValue) -> str:
    """Return `value` on one line, as in a configuration file, or the checksum of a shape."""
    if isinstance(value, str) and value.startswith(shapes.PREFIX):
        return f"the shape {zlib.crc32(value.encode()):08x}"
    return json.dumps(value).replace('"', "")


def find_differences(trained: Task, configured: Task, *keys: str) -> Iterator[Difference]:
    """Yield each value under the top-level `keys` that differs between the tasks."""
    trained_values = trained.model_dump(mode="json")
    configured_values = configured.model_dump(mode="json")
    for key in keys:
        yield from _compare_values(key, trained_values[key], configured_values[key])


def find_workcell_differences(
    trained: Task, configured: Task, serves_easier_level: bool, serves_any_colours: bool
) -> Iterator[Difference]:
    """Yield each physical difference that the policy's training did not cover."""
    yield from _compare_levels(trained, configured, serves_easier_level)
    visible_colour_keys = [
        f"{name}.colour"
        for name, part in zip(("socket", "peg"), configured.parts, strict=True)
        if math.dist(part.colour, configured.table.colour) >= MIN_COLOUR_DISTANCE
    ]
    for difference in find_differences(trained, configured, "socket", "peg", "assembly"):
        if not (serves_any_colours and difference[0] in visible_colour_keys):
            yield difference
    yield from _compare_table_and_arms(trained, configured)
    yield from _compare_protections(trained, configured)
    yield from find_dynamics_differences(trained, configured)
    trained_angles, configured_angles = (
        compute_start_angles(trained),
        compute_start_angles(configured),
    )
    follows_table = trained.start_pose is None and configured.start_pose is None
    if not follows_table and abs(trained_angles - configured_angles).max() > _START_TOLERANCE:
        yield (
            "start_pose",
            trained_angles[0].round(3).tolist(),
            configured_angles[0].round(3).tolist(),
        )
    trained_shifts = compute_mount_errors(trained)[:, :3, 3]
    configured_shifts = compute_mount_errors(configured)[:, :3, 3]
    for side, expected, actual in zip(
        ("left", "right"), trained_shifts, configured_shifts, strict=True
    ):
        if np.abs(expected - actual).max() > _CAMERA_TOLERANCE:
            yield f"camera_mounts.{side}.shift", expected.tolist(), actual.tolist()


def find_dynamics_differences(trained: Task, configured: Task) -> Iterator[Difference]:
    """Yield each measurement outside training's range. The commands make up for any gain."""
    if not configured.dynamics:
        if trained.dynamics:
            yield "dynamics", "a measured robot's", None
        return
    for key, maximum in ROUGH_MAXIMA.items():
        lows, highs = np.outer([0, maximum * TRAINING_RANGE_SCALE], np.ones(len(JOINT_NAMES)))
        if trained.dynamics:
            centres = np.array(getattr(trained.dynamics, key))
            margin = MEASUREMENT_MARGINS[key] * TRAINING_RANGE_SCALE
            lows, highs = np.maximum(centres - margin, 0), centres + margin
        for name, low, high, value in zip(
            JOINT_NAMES, lows, highs, getattr(configured.dynamics, key), strict=True
        ):
            if not low <= value <= high:
                yield f"dynamics.{key} of {name}", f"{low:.3g} to {high:.3g}", value
    # Training draws two ages in ticks, each of which stands for the latencies nearest to it.
    first_age = int(trained.dynamics.image_latency / TICK) if trained.dynamics else 0
    low, high = max(first_age - 0.5, 0) * TICK, (first_age + 1.5) * TICK
    if not low <= (latency := configured.dynamics.image_latency) <= high:
        yield "dynamics.image_latency", f"{low:.3g} to {high:.3g}", latency


def _compare_protections(trained: Task, configured: Task) -> Iterator[Difference]:
    """Only protections that act sooner matter."""
    for key, expected, actual in find_differences(trained, configured, "protections"):
        growth = np.subtract(np.array(actual), np.array(expected)).max()
        if growth < 0 if key.endswith("force") else growth > _RADIUS_TOLERANCE:
            yield key, expected, actual


def _compare_table_and_arms(trained: Task, configured: Task) -> Iterator[Difference]:
    """To a policy, arms that are mounted higher are the same as a table that is lower."""
    trained_hands, configured_hands = (
        kinematics.compute_hand_poses(
            compute_start_angles(trained), kinematics.get_link_matrices(task.arm_mounts)
        )
        for task in (trained, configured)
    )
    shifts = (configured_hands - trained_hands)[:, :3, 3]
    rise = shifts[:, 2].mean()
    if abs(shifts - (0, 0, rise)).max() > _MOUNT_TOLERANCE:
        yield from find_differences(trained, configured, "arm_mounts")
    table_offset = configured.table.height - trained.table.height
    # A rise within the tolerance of the mounts does not narrow that of the table.
    covered_rise = rise if abs(rise) > _MOUNT_TOLERANCE else 0
    if abs(table_offset - covered_rise) > TABLE_HEIGHT_TOLERANCE + _ROUNDING:
        yield "table.height", round(trained.table.height + covered_rise, 4), configured.table.height


def _compare_levels(
    trained: Task, configured: Task, serves_easier_level: bool
) -> Iterator[Difference]:
    index = LEVELS.index(trained.level)
    served_names = LEVELS[max(index - serves_easier_level, 0) : index + 1]
    if configured.level not in served_names:
        yield "level", " or ".join(served_names), configured.level
        return
    yield from _compare_values(
        f"levels.{configured.level}",
        getattr(trained.levels, configured.level).model_dump(),
        configured.difficulty.model_dump(),
    )


def _compare_values(key: str, trained: JsonValue, configured: JsonValue) -> Iterator[Difference]:
    if isinstance(trained, dict) and isinstance(configured, dict):
        for name in trained:
            yield from _compare_values(f"{key}.{name}", trained[name], configured[name])
    elif trained != configured:
        yield key, trained, configured
