"""The situation on a real robot, where nothing reports the parts' poses."""

import dataclasses

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.geometry.transforms import (
    Z_AXIS,
    compute_yaw,
    convert_from_pose_vector,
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
from baxter_drl.task.situation import PAD_REACH, Situation, State

_MAX_DEPTH_MARGIN = 0.003  # m; a false assembly is worse than one that is reported a tick late
_CONFIRMATION_TICKS = 4
_VISIBLE_GAP = 0.012  # m between the parts, from which the cameras see a vertical offset
_KINEMATIC_ERROR = 0.022  # m by which the readings of a `rough` robot may misplace the peg


def estimate_state(task: Task, readings: Array, part_poses: Array) -> State:
    """Return a batch of one, from (16,) `readings` and the network's (3, 6) `part_poses` alone."""
    angles = get_joint_angles(readings).astype(float)
    hands = compute_hand_poses(angles, get_link_matrices(task.arm_mounts))
    grasps = hands @ convert_from_pose_vector(part_poses[:2].astype(float))
    parts = grasps @ invert_transform(get_geometry(task).grasp_frames)
    gaps = get_geometry(task).grippers.convert_positions_to_gaps(
        readings[JOINT_COUNT:].astype(float)
    )
    return State(angles[None], gaps[None], parts[None], np.array([task.table.height]))


def estimate_control_situation(task: Task, readings: Array, part_poses: Array) -> Situation:
    """Return a batch of one for the expert to act on. It has none of the monitor's margins."""
    state = estimate_state(task, readings, part_poses)
    widths = get_geometry(task).grasp_widths
    gaps = np.where(abs(state.gaps - widths) < GAP_ERROR, widths, state.gaps)
    return Situation(task, dataclasses.replace(state, gaps=gaps), part_poses[None].astype(float))


class SituationEstimator:
    """Follows one episode by the grippers, the kinematics and the network's part poses."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._geometry = get_geometry(task)
        overtravel = self._geometry.max_depth - self._geometry.depth
        self._depth_margin = min(_MAX_DEPTH_MARGIN, overtravel / 2)
        self._is_held = np.zeros(2, bool)
        self._deep_tick_count = 0
        self._entry_offset = np.zeros(2)  # the largest from the axis, since the parts were apart

    def estimate_situation(self, readings: Array, part_poses: Array) -> Situation:
        """Return a batch of one, from (16,) `readings` and the network's (3, 6) `part_poses`."""
        geometry, poses = self._geometry, np.array(part_poses, float)
        state = self._estimate_state(readings, poses)

        # The network's direct view of the mating is the finer one, if the kinematics confirm it.
        # If not, the shallower of the two counts: parts that jam slide back in the hands.
        coarse = Situation(self._task, state).part_poses[0, 2]
        is_beside = abs(coarse[1:3]).max() > geometry.clearance + _KINEMATIC_ERROR
        if is_beside or abs(poses[2, :3] - coarse[:3]).max() > _KINEMATIC_ERROR:
            poses[2] = max(poses[2, 0], coarse[0], self._depth_margin - geometry.depth), *coarse[1:]
        poses[2, 0] += self._depth_margin

        # A peg beside the socket can be hidden, and look inserted. It cannot have got in sideways.
        if poses[2, 0] > _VISIBLE_GAP or abs(poses[2, 1:3]).max() > abs(self._entry_offset).max():
            self._entry_offset = poses[2, 1:3].copy()
        poses[2, 1:3] = self._entry_offset

        # The estimate runs up to 9 mm ahead of a moving peg, so an assembly must last.
        self._deep_tick_count = (self._deep_tick_count + 1) * (-poses[2, 0] >= geometry.depth)
        if 0 < self._deep_tick_count < _CONFIRMATION_TICKS:
            poses[2, 0] = -np.nextafter(geometry.depth, 0)
        return Situation(self._task, state, poses[None])

    def _estimate_state(self, readings: Array, poses: Array) -> State:
        """Also move each held part's row of `poses` between the finger pads, in place."""
        widths, table_height = self._geometry.grasp_widths, self._task.table.height
        gaps = self._geometry.grippers.convert_positions_to_gaps(readings[JOINT_COUNT:])
        # The cameras show that a part is between the fingers, and the gap that it still is.
        is_between_pads = (abs(poses[:2, :3]) < PAD_REACH).all(1)
        is_held = (abs(gaps - widths) < GAP_ERROR) & (self._is_held | is_between_pads)
        self._is_held = is_held
        poses[:2, :3][is_held] = poses[:2, :3][is_held].clip(-0.99 * PAD_REACH, 0.99 * PAD_REACH)

        state = estimate_state(self._task, readings, poses)
        parts = state.parts[0]
        resting = create_rotation(Z_AXIS, compute_yaw(parts))
        resting[:, :2, 3] = parts[:, :2, 3]
        resting[:, 2, 3] = table_height
        parts = np.where(is_held[:, None, None], parts, resting)
        return dataclasses.replace(state, gaps=(widths * is_held)[None], parts=parts[None])
