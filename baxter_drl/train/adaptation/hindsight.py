"""Where the parts must have been in a recorded episode, from the joints and grippers alone.

A part stood where a hand later grasped it, and moved with that hand from then on. If the insertion
became deep, the parts were aligned, whatever the arms' readings say.
"""

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.geometry.transforms import (
    Z_AXIS,
    compute_relative_pose,
    compute_yaw,
    create_pose,
    create_rotation,
    invert_transform,
)
from baxter_drl.robot.constants import (
    GAP_ERROR,
    JOINT_COUNT,
    get_joint_angles,
)
from baxter_drl.robot.kinematics import compute_hand_poses, get_link_matrices
from baxter_drl.task.parts.factory import get_geometry
from baxter_drl.task.parts.geometry import PartGeometry
from baxter_drl.task.situation import Situation, State

_MIN_GRASP_TICKS = 4  # for which the fingers must rest at the part's width
_GRASP_HEIGHT_TOLERANCE = 0.02  # m by which a grasping hand may be above or below the grasp frame
_JOINED_TOLERANCE = 0.012  # m off the axis, by the readings, of an insertion that is deep enough
_MATING_RANGE = 0.05  # m between the parts, within which only an assembly tells their offset


def infer_states(task: Task, readings: Array) -> list[State | None]:
    """Return the state at each of the (ticks, 16) `readings`, or None where it is unknown."""
    geometry = get_geometry(task)
    angles = get_joint_angles(readings).astype(float)
    gaps = geometry.grippers.convert_positions_to_gaps(readings[:, JOINT_COUNT:])
    hands = compute_hand_poses(angles, get_link_matrices(task.arm_mounts))
    parts, is_held = np.full_like(hands, np.nan), np.zeros(gaps.shape, bool)
    for arm, part in enumerate(geometry.parts):
        parts[:, arm], is_held[:, arm] = _track_part(
            part, task.table.height, hands[:, arm], gaps[:, arm]
        )
    gaps = np.where(is_held, geometry.grasp_widths, gaps)
    state = State(angles, gaps, parts, np.full(len(readings), task.table.height))

    is_known = np.asarray(np.isfinite(parts).all((1, 2, 3)))
    carried_ticks = np.flatnonzero(is_held.all(1))
    carried = Situation(task, state[carried_ticks])
    is_deep = carried.depth > 0.6 * geometry.depth
    is_plausible = carried.off_axis < _JOINED_TOLERANCE
    is_plausible &= carried.depth < geometry.max_depth + _JOINED_TOLERANCE
    if is_deep.any() and is_plausible[is_deep][-1]:
        offset = carried.part_poses[is_deep][-1, 2, :3] * (0, 1, -1)
        mating_frame = geometry.mating_frames[1]
        parts[:, 1] = parts[:, 1] @ (
            mating_frame @ create_pose(offset) @ invert_transform(mating_frame)
        )
    else:
        is_known[carried_ticks[carried.depth > -_MATING_RANGE]] = False
    return [state[tick] if is_known[tick] else None for tick in range(len(readings))]


def _track_part(
    part: PartGeometry, table_height: float, hands: Array, gaps: Array
) -> tuple[Array, Array]:
    """Return the part's (ticks, 4, 4) poses, NaN after its first grasp, and (ticks,) held flags."""
    poses, is_held = np.full_like(hands, np.nan), np.zeros(len(hands), bool)
    is_at_width = abs(gaps - part.grasp_width) < GAP_ERROR
    height_errors = hands[:, 2, 3] - table_height - part.grasp_frame[2, 3]
    for first in np.flatnonzero(
        is_at_width & (abs(height_errors) < _GRASP_HEIGHT_TOLERANCE)
    ).tolist():
        tick_count = int(np.append(is_at_width[first:], False).argmin())
        if tick_count >= _MIN_GRASP_TICKS:
            grasped_pose = hands[first] @ invert_transform(part.grasp_frame)
            resting_pose = create_rotation(Z_AXIS, compute_yaw(grasped_pose))
            resting_pose[:3, 3] = (
                hands[first, :3, 3] - resting_pose[:3, :3] @ part.grasp_frame[:3, 3]
            )
            resting_pose[2, 3] = table_height
            during = slice(first, first + tick_count)
            poses[:first] = resting_pose
            poses[during] = hands[during] @ compute_relative_pose(hands[first], resting_pose)
            is_held[during] = True
            break
    return poses, is_held
