"""Moves the parts without the policy's knowledge: a nudge on the table, and a slip in the hand."""

from collections.abc import Iterator

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.geometry.transforms import Y_AXIS, Z_AXIS, create_pose, create_rotation
from baxter_drl.robot.kinematics import compute_hand_poses, get_link_matrices
from baxter_drl.sim.randomization.parameters import EpisodeParameters
from baxter_drl.task.parts.factory import get_geometry
from baxter_drl.task.situation import State

_SLIP_HEIGHT = 0.02  # m above the table, from where a tilted part clears it
_NOMINAL_TOP = 0.05  # m; a taller part is nudged while its hand is higher by the difference


class Disturbances:
    """Each disturbance happens once in an episode."""

    def __init__(self, task: Task, batch_size: int) -> None:
        self._links = get_link_matrices(task.arm_mounts)
        geometry = get_geometry(task)
        self._grasp_points = geometry.grasp_frames[:, :3, 3]
        self._fixture_indices = {arm: 2 + n for n, arm in enumerate(geometry.fixture_arms)}
        self._extra_heights = np.maximum(geometry.tops - _NOMINAL_TOP, 0)
        self._slip_heights = _SLIP_HEIGHT + geometry.fixture_depths
        self._is_nudge_pending = np.zeros((batch_size, 2), bool)
        self._is_slip_pending = np.zeros((batch_size, 2), bool)

    def reset(self, indices: Array, parameters: EpisodeParameters) -> None:
        """Start new episodes at `indices`, whose rows `parameters` holds."""
        self._is_nudge_pending[indices] = np.isfinite(parameters.nudge_heights)
        self._is_slip_pending[indices] = parameters.slips != 0

    def pop_moves(
        self, state: State, parameters: EpisodeParameters, is_active: Array
    ) -> Iterator[tuple[int, int, Array]]:
        """Yield the environment's index, the body's index and its new (4, 4) pose for each move."""
        table_height = state.table_height[:, None]
        if self._is_nudge_pending.any():
            heights = compute_hand_poses(state.angles, self._links)[..., 2, 3] - table_height
            heights -= self._extra_heights
            is_due = (
                self._is_nudge_pending & is_active[:, None] & (heights < parameters.nudge_heights)
            )
            self._is_nudge_pending &= ~is_due
            for index, part in np.argwhere(is_due).tolist():
                rotation = create_rotation(Z_AXIS, parameters.nudge_yaw[index])
                shift = create_pose(parameters.nudge_shift[index])
                pose = shift @ state.parts[index, part] @ rotation
                yield index, part, pose
                if part in self._fixture_indices:
                    yield index, self._fixture_indices[part], pose
        if self._is_slip_pending.any():
            is_lifted = state.parts[..., 2, 3] > table_height + self._slip_heights
            is_due = self._is_slip_pending & is_active[:, None] & is_lifted
            self._is_slip_pending &= ~is_due
            for index, part in np.argwhere(is_due).tolist():
                point = self._grasp_points[part]
                rotation = create_rotation(Y_AXIS, parameters.slips[index, part])
                slip = create_pose(point) @ rotation @ create_pose(-point)
                yield index, part, state.parts[index, part] @ slip
