"""What a state of the workcell means: what is held, lifted, aligned or joined.

Lengths are in metres and angles in radians. Poses are in the base frame. Pairs are ordered left
then right, or socket then peg. N is the batch size.
"""

from dataclasses import dataclass

import numpy as np

from baxter_drl.arrays import Array, ArrayBatch
from baxter_drl.config.task import Task
from baxter_drl.geometry.transforms import (
    compose_transforms,
    compute_norm,
    compute_relative_pose,
    convert_to_pose_vector,
)
from baxter_drl.robot.kinematics import compute_hand_poses, get_link_matrices
from baxter_drl.robot.workspace import is_in_workspace
from baxter_drl.task.parts.factory import get_geometry
from baxter_drl.task.parts.geometry import FACING, wrap_roll

MIN_LIFT = 0.005  # above where it rests, for a part to count as lifted
PAD_REACH = np.array([0.04, 0.008, 0.03])  # from the tool point to a held part's grasp frame
_GRIP_TOLERANCE = 0.002  # between a gripper's gap and the grasp's width
_DEPTH_TOLERANCE = 0.005  # past the depth at which the parts bottom out
_LIST_ATTRIBUTES = ("reaches", "held", "heights", "lifted")


@dataclass(frozen=True)
class State(ArrayBatch):
    """The true state of the workcell."""

    angles: Array  # (N, 2, 7)
    gaps: Array  # (N, 2) between the finger pads
    parts: Array  # (N, 2, 4, 4)
    table_height: Array  # (N,)


class Situation:
    """The relations in a state that the rewards, the terminations and the expert read.

    The shapes below have a batch axis. `situation[index]`, which a user's reward term receives,
    has none: its numbers are Python scalars, and its pairs of numbers are lists.
    """

    state: State
    hands: Array  # (N, 2, 4, 4) hand frames
    grasps: Array  # (N, 2, 4, 4) grasp frames
    mates: Array  # (N, 2, 4, 4) mating frames
    # (N, 3, 6) positions and rotation vectors: each grasp frame in its hand, then the peg's mating
    # frame in the socket's. All are zero at perfect grasps, and as the aligned parts meet.
    part_poses: Array
    reaches: Array  # (N, 2) from each hand to its grasp frame
    held: Array  # (N, 2) bool
    heights: (
        Array  # (N, 2) of each part's lowest point, above the table or its level in its fixture
    )
    lifted: Array  # (N, 2) bool
    depth: Array  # (N,) of insertion; negative while the parts are apart
    off_axis: Array  # (N,) of the peg from the direction of insertion
    skew: Array  # (N,) angle between the mating frames
    in_bore: Array  # (N,) bool: the parts are engaged, at any depth
    carried: Array  # (N,) bool: both parts are held and lifted
    assembled: Array  # (N,) bool
    in_workspace: Array  # (N,) bool: both hands are
    protective_stop: Array  # (N,) bool: the robot's collision avoidance or squish stop acts

    def __init__(
        self,
        task: Task,
        state: State,
        part_poses: Array | None = None,
        protective_stop: Array | bool = False,
    ) -> None:
        """`part_poses`, if given, replace those that follow from `state`."""
        geometry = get_geometry(task)
        self.state = state
        self.hands = compute_hand_poses(state.angles, get_link_matrices(task.arm_mounts))
        self.grasps = compose_transforms(state.parts, geometry.grasp_frames)
        self.mates = compose_transforms(state.parts, geometry.mating_frames)
        if part_poses is None:
            origins = np.concatenate([self.hands, self.mates[..., :1, :, :]], -3)
            facing_peg = compose_transforms(self.mates[..., 1:, :, :], FACING)
            targets = np.concatenate([self.grasps, facing_peg], -3)
            part_poses = convert_to_pose_vector(compute_relative_pose(origins, targets))
        self.part_poses = part_poses

        grasp_offsets = part_poses[..., :2, :3]
        self.reaches = compute_norm(grasp_offsets)
        is_closed_on_part = abs(state.gaps - geometry.grasp_widths) < _GRIP_TOLERANCE
        self.held = is_closed_on_part & (abs(grasp_offsets) < PAD_REACH).all(-1)
        table_height = np.asarray(state.table_height)[..., None]
        self.heights = state.parts[..., 2, 3] - table_height - geometry.rest_heights
        for arm, part in enumerate(geometry.parts):
            self.heights[..., arm] += (state.parts[..., arm, 2, :3] @ part.vertices.T).min(-1)
        self.lifted = self.heights > MIN_LIFT
        self.carried = (self.held & self.lifted).all(-1)

        mating = part_poses[..., 2, :]
        self.depth = -mating[..., 0]
        if not geometry.symmetry:
            self.off_axis = compute_norm(mating[..., 1:3])
            self.skew = compute_norm(mating[..., 4:])
        else:
            self.off_axis = abs(mating[..., 1:3]).max(-1)
            roll = wrap_roll(mating[..., 3], geometry.symmetry)
            self.skew = np.hypot(roll, compute_norm(mating[..., 4:]))
        is_inserted = (self.depth > 0) & (self.depth < geometry.max_depth + _DEPTH_TOLERANCE)
        self.in_bore = is_inserted & (self.off_axis < geometry.capture_offset)
        self.assembled = self.carried & self.in_bore & (self.depth >= geometry.depth)
        self.in_workspace = np.asarray(is_in_workspace(task, self.hands).all(-1))
        self.protective_stop = np.full(self.depth.shape, protective_stop)

    def __getitem__(self, index: int) -> "Situation":
        """Return one environment's situation, without the batch axis."""
        situation = object.__new__(Situation)
        for name, values in vars(self).items():
            row = values[index]
            is_python_value = name in _LIST_ATTRIBUTES or isinstance(row, np.generic)
            setattr(situation, name, row.tolist() if is_python_value else row)
        return situation
