"""Refuses a task that the robot cannot complete.

These checks are no part of loading, so a stored file opens even if its task cannot be run.
"""

import functools
import math

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.errors import UserError
from baxter_drl.geometry.transforms import Z_AXIS, create_pose, create_rotation
from baxter_drl.robot import blocks, kinematics
from baxter_drl.robot.clearances import (
    BLOCK_MARGIN,
    HAND_MARGIN,
    MIN_HAND_DISTANCE,
    TABLE_MARGIN,
)
from baxter_drl.robot.constants import SIDES
from baxter_drl.robot.hand_shape import FINGERTIP, compute_fingertip_heights, create_hand_shapes
from baxter_drl.robot.inverse_kinematics import (
    REFERENCE_TABLE_HEIGHT,
    compute_start_angles,
    solve_inverse_kinematics,
)
from baxter_drl.task.parts.factory import get_geometry
from baxter_drl.task.parts.geometry import PART_NAMES, PartGeometry
from baxter_drl.task.situation import MIN_LIFT
from baxter_drl.task.terminations import MAX_TILT
from baxter_drl.task.turns import MAX_SHORT_TURN, SHORT_DIRECTIONS

_MIN_GRIP_HEIGHT = 0.006  # m of the handle between the fingertips
_CONTACT_TOLERANCE = 2e-4  # m above the table, for a corner to support its part
_TURN_STEP = 0.55  # rad between the start poses that are checked
_ROUNDING = 1e-6  # m


@functools.lru_cache(64)
def check_feasibility(task: Task) -> None:
    """Raise a `UserError` with the first cause for which `task` cannot be completed.

    The conditions are necessary, not sufficient: only a simulation shows that a grasp holds.
    """
    for index in range(len(PART_NAMES)):
        if not task.parts[index].supports:
            _check_stability(task, index)
        _check_grasp_height(task, index)
    _check_hand_distance(task)
    _check_assembly_height(task)
    _check_start_pose(task)
    start_poses = _compute_extreme_start_poses(task)
    _check_start_overlap(task, np.concatenate(start_poses))
    grasps = start_poses @ get_geometry(task).grasp_frames
    keys = [f"task.{name}.start" for name in PART_NAMES]
    # Each turn is approached from the last, as the arm does, which decides how its wrist winds.
    angles = [_check_hand_poses(task, grasps[0], keys)]
    for turned_grasps in grasps[1:]:
        angles.append(_check_hand_poses(task, turned_grasps, keys, angles[-1]))
    if task.has_wide_turns and task.has_onboard_controller:
        _check_turning_clearance(task, np.concatenate(angles))
    separations = -task.assembly.depth, task.pace.waiting
    meetings = np.array([_compute_meeting_poses(task, separation) for separation in separations])
    _check_hand_poses(task, meetings, ["task.assembly.point"] * 2)
    if task.has_onboard_controller:
        _check_block_clearance(task, meetings[0])


def _check_stability(task: Task, index: int) -> None:
    part_geometry = get_geometry(task).parts[index]
    if abs(lowest := part_geometry.vertices[:, 2].min()) > 2 * _CONTACT_TOLERANCE:
        raise UserError(
            f"task.{PART_NAMES[index]} has its underside at z = {lowest:.4g}: move its mate by as"
            " much to put it on the table, or give it supports"
        )
    if (tilt := _compute_resting_tilt(part_geometry)) > MAX_TILT:
        x, y, _ = part_geometry.mass_properties[1]
        raise UserError(
            f"task.{PART_NAMES[index]} cannot stand: its centre of mass, at x = {x:.3f},"
            f" y = {y:.3f} m, is outside its base, so it tilts by {math.degrees(tilt):.0f} degrees"
            f" (at most {math.degrees(MAX_TILT):.0f}): extend the base under that point"
        )


def _compute_resting_tilt(part_geometry: PartGeometry) -> float:
    """Return the angle by which a part tips over an edge of its base until a corner lands."""
    centre_of_mass = part_geometry.mass_properties[1]
    heights = part_geometry.vertices[:, 2]
    tilt = 0.0
    for direction in np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)]):
        offsets = part_geometry.vertices @ direction
        edge = offsets[heights < heights.min() + _CONTACT_TOLERANCE].max()
        if centre_of_mass @ direction > edge + _ROUNDING:
            overhangs = offsets > edge + _ROUNDING
            tilt = max(tilt, np.arctan2(heights[overhangs], offsets[overhangs] - edge).min())
    return tilt


def _check_grasp_height(task: Task, index: int) -> None:
    name, part = PART_NAMES[index], task.parts[index]
    tips = create_hand_shapes(task).tips
    tip_height = compute_fingertip_heights(get_geometry(task).grasp_frames, tips)[index]
    min_height = part.grasp.point[2] - tip_height + TABLE_MARGIN - task.pace.closing_height
    if part.grasp.point[2] <= min_height + _ROUNDING:
        raise UserError(
            f"task.{name}.grasp.point is {part.grasp.point[2]:.4g} m above the table, and the"
            f" fingertips stay {TABLE_MARGIN} m above it: raise its z above {min_height:.4g}"
        )
    if part.shape:
        return
    top = max(box.centre[2] + box.size[2] / 2 for box in part.handles)
    if top < TABLE_MARGIN + _MIN_GRIP_HEIGHT - _ROUNDING:
        raise UserError(
            f"the box at task.{name}.grasp.point ends {top:.4g} m above the table, and the"
            f" fingertips stay {TABLE_MARGIN} m above it: make it at least"
            f" {TABLE_MARGIN + _MIN_GRIP_HEIGHT:.4g} m high"
        )


def _check_hand_distance(task: Task) -> None:
    hands = _compute_meeting_poses(task, -task.assembly.depth)
    if task.assembly.fit:
        _, centres, radii = create_hand_shapes(task)
        spheres = (centres @ hands.swapaxes(1, 2))[..., :3]
        if (gap := blocks.compute_sphere_clearances(spheres, radii, spheres).min()) < HAND_MARGIN:
            raise UserError(
                f"the hands have a clearance of {gap:.4f} m at task.assembly.depth, and the limiter"
                f" needs {HAND_MARGIN} m: move each grasp.point away from its mate"
            )
        return
    left, right = hands[:, :2, 3]
    if (distance := math.dist(left, right)) < MIN_HAND_DISTANCE + _ROUNDING:
        raise UserError(
            f"the grasp points are {distance:.4g} m apart at task.assembly.depth, and the limiter"
            f" keeps the hands more than {MIN_HAND_DISTANCE:.4g} m apart: move each grasp.point"
            " away from its mate, or lengthen the parts"
        )


def _check_block_clearance(task: Task, joined_poses: Array) -> None:
    links, start_angles = kinematics.get_link_matrices(task.arm_mounts), compute_start_angles(task)
    joined_angles, _ = solve_inverse_kinematics(joined_poses, start_angles, links)
    for angles, situation, remedy in (
        (start_angles, "task.start_pose", "choose other angles, or null"),
        (joined_angles, "task.assembly.depth", "raise each part's grasp.lean_degrees"),
    ):
        centres = blocks.compute_block_centres(angles, links)
        if (
            clearance := blocks.compute_arm_clearances(task.protections, centres, centres).min()
        ) < BLOCK_MARGIN:
            raise UserError(
                f"the robot's collision blocks have a clearance of {clearance:.3f} m at"
                f" {situation}, and the limiter needs {BLOCK_MARGIN} m: {remedy}"
            )


def _check_assembly_height(task: Task) -> None:
    # Yielding joints need a lift that also lets the parts be carried at full speed.
    min_lift = MIN_LIFT + task.pace.clear * task.has_onboard_controller
    geometry = get_geometry(task)
    min_height = (geometry.mating_frames[:, 2, 3] + geometry.fixture_depths).max() + min_lift
    if task.assembly.point[2] <= min_height + _ROUNDING:
        raise UserError(
            f"task.assembly.point is {task.assembly.point[2]:.4g} m above the table, where the"
            f" parts are not lifted by {min_lift:.4g} m: raise its z above {min_height:.4g}"
        )


def _check_start_pose(task: Task) -> None:
    links = kinematics.get_link_matrices(task.arm_mounts)
    positions = kinematics.compute_hand_poses(compute_start_angles(task), links)[:, :3, 3]
    positions -= (0, 0, task.table.height)
    remedy = "raise the hands with task.start_shift"
    if task.start_pose:
        remedy = "set task.start_pose to null, which follows the table, or choose other angles"
    top = get_geometry(task).tops.max()
    if (height := positions[:, 2].min()) < (min_height := top + FINGERTIP + TABLE_MARGIN):
        raise UserError(
            f"task.start_pose puts the hands {height:.3f} m above the table (task.table.height"
            f" {task.table.height:.4g}), and they need {min_height:.3f} m to clear the parts:"
            f" {remedy}"
        )
    if (distance := positions[0, 1] - positions[1, 1]) < MIN_HAND_DISTANCE:
        raise UserError(
            f"task.start_pose puts the left hand {distance:.3f} m to the left of the right hand,"
            f" and the limiter needs {MIN_HAND_DISTANCE:.4g} m: choose other angles, or null"
        )
    for side, position in zip(SIDES, positions, strict=True):
        _check_workspace(task, position, side, "task.start_pose")


def _check_start_overlap(task: Task, start_poses: Array) -> None:
    lows, highs = [], []
    for index, part_geometry in enumerate(get_geometry(task).parts):
        poses = start_poses[:, index]
        points = poses[:, :2, :3] @ part_geometry.vertices.T + poses[:, :2, 3:]
        lows.append(points.min((0, 2)))
        highs.append(points.max((0, 2)))
    overlap = np.min(highs, 0) - np.max(lows, 0)
    if overlap.min() > 0:
        raise UserError(
            f"the parts can start inside each other, as the regions that they cover from"
            f" task.socket.start and task.peg.start overlap by {overlap[0]:.3f} m in x and"
            f" {overlap[1]:.3f} m in y: move the areas apart, or shrink them"
        )


def _check_turning_clearance(task: Task, angles: Array) -> None:
    """Check that each arm at any of its (N, 2, 7) `angles` clears the other at any of its own."""
    centres = blocks.compute_block_centres(angles, kinematics.get_link_matrices(task.arm_mounts))
    clearances = {
        "each other": blocks.compute_arm_clearances(
            task.protections, centres[..., None], centres[..., None, :]
        ),
        "the torso": blocks.compute_torso_clearances(task.protections, centres),
    }
    for obstacle, values in clearances.items():
        if values.min() < BLOCK_MARGIN:
            raise UserError(
                f"with turn_degrees {task.difficulty.turn_degrees:g}, the arms' collision blocks"
                f" have a clearance of {values.min():.3f} m from {obstacle}, and the limiter needs"
                f" {BLOCK_MARGIN} m: move the start areas away from it, or lean the hands less"
            )


def _check_hand_poses(
    task: Task, hand_poses: Array, keys: list[str], initial_angles: Array | None = None
) -> Array:
    """Return the angles for (N, 2, 4, 4) poses. `keys` names the setting behind each arm's."""
    links = kinematics.get_link_matrices(task.arm_mounts)
    if initial_angles is None:
        initial_angles = compute_start_angles(task)
    angles, reached = solve_inverse_kinematics(hand_poses, initial_angles, links)
    for index, arm in np.ndindex(reached.shape):
        position = hand_poses[index, arm, :3, 3] - (0, 0, task.table.height)
        if not reached[index, arm]:
            raise UserError(
                f"{keys[arm]} needs the {SIDES[arm]} hand at {_format_position(position)}, which is"
                f" out of reach with task.table.height {task.table.height:.4g}: move it towards"
                f" its default, or the table towards {REFERENCE_TABLE_HEIGHT} m"
            )
        _check_workspace(task, position, SIDES[arm], keys[arm])
    return angles


def _check_workspace(task: Task, position: Array, side: str, key: str) -> None:
    workspace = task.workspace
    if (position.round(6) != position.round(6).clip(workspace.low, workspace.high)).any():
        raise UserError(
            f"{key} needs the {side} hand at {_format_position(position)}, outside task.workspace"
            f" (low {list(workspace.low)}, high {list(workspace.high)}): move it into the"
            " workspace, or enlarge task.workspace in your configuration file"
        )


def _compute_extreme_start_poses(task: Task) -> Array:
    """Return (T, 8, 2, 4, 4) part poses: T growing turns, each both ways at each area's corners."""
    short = long = np.radians(task.difficulty.turn_degrees)
    if short > MAX_SHORT_TURN:
        short, long = MAX_SHORT_TURN, 2 * np.pi - MAX_SHORT_TURN
    turns = np.linspace(0, np.repeat((-long, short), 4), math.ceil(long / _TURN_STEP) + 1)
    yaws = turns[..., None] * SHORT_DIRECTIONS + get_geometry(task).start_yaws
    poses = create_rotation(Z_AXIS, yaws)
    poses[..., :2, 3] = np.swapaxes([part.start.corners * 2 for part in task.parts], 0, 1)
    poses[..., 2, 3] = task.table.height
    return poses


def _compute_meeting_poses(task: Task, separation: float) -> Array:
    """Return (2, 4, 4) hand poses, with the mating frames `separation` metres apart."""
    geometry = get_geometry(task)
    mating_frames = geometry.approach_frames @ create_pose((-separation / 2, 0, 0))
    return mating_frames @ np.linalg.inv(geometry.mating_frames_in_hands)


def _format_position(position: Array) -> str:
    return "x = {:.3f}, y = {:.3f}, {:.3f} m above the table".format(*position)
