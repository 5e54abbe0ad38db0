"""How far the arms are from their joint limits, the table, each other and the torso."""

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.robot import blocks, kinematics
from baxter_drl.robot.constants import SIDES
from baxter_drl.robot.description import get_joint_limits
from baxter_drl.robot.hand_shape import BODY_RADIUS, create_hand_shapes

TABLE_MARGIN = 0.006  # m
HAND_MARGIN = 0.004  # m
BLOCK_MARGIN = 0.02  # m; the robot knows its own arm mounts better than the configuration does
JOINT_MARGIN = 0.05  # rad
_MIN_MARGIN_FRACTION = 0.25  # that must remain of a margin
MIN_HAND_DISTANCE = 2 * BODY_RADIUS + HAND_MARGIN  # m between the axes of parallel hands


class Clearances:
    """Distances in m or rad, less their margins. Blocks count only with the onboard controller."""

    def __init__(self, task: Task) -> None:
        self._protections = task.protections
        self._links = kinematics.get_link_matrices(task.arm_mounts)
        self._has_blocks = task.has_onboard_controller
        tips, centres, self._radii = create_hand_shapes(task)
        self._points = np.concatenate([tips, centres, [blocks.HAND_CENTRES] * 2], 1)
        self._spheres = slice(tips.shape[1], tips.shape[1] + len(self._radii))
        # The tips stand for the fingers, whose spheres reach below them.
        body_radii = np.pad(self._radii * (self._radii == BODY_RADIUS), (tips.shape[1], 0))
        self._min_heights = task.table.height + (body_radii + TABLE_MARGIN)
        lower, upper = get_joint_limits()
        self._lower = lower + JOINT_MARGIN
        self._upper = upper - JOINT_MARGIN

    def compute_along_path(self, path: Array, table_offsets: Array | float = 0.0) -> Array:
        """Return (S, 2, constraints, N) clearances, at (S, N, 2, 7) angles.

        Each arm meets the other where that is at the first sample. `table_offsets` are (N,).
        """
        groups = self._compute_groups(path, table_offsets)
        for name in groups.keys() & {"the other hand", "the other arm's collision blocks"}:
            # The other arm moves too, so each may use half of the distance between them.
            groups[name][0][:] -= np.maximum(groups[name][0][:, :, :1], 0) / 2
        return np.concatenate([values for values, _ in groups.values()], 1).transpose(2, 0, 1, 3)

    def find_violation(self, angles: Array) -> str | None:
        """Name an arm that has used up most of a margin at the (2, 7) `angles`, or return None."""
        for obstacle, (values, margin) in self._compute_groups(angles[None, None], 0.0).items():
            distances = values.min((1, 2, 3)) + margin
            if distances.min() < _MIN_MARGIN_FRACTION * margin:
                return f"the {SIDES[distances.argmin()]} arm came too near {obstacle}"
        return None

    def _compute_groups(
        self, path: Array, table_offsets: Array | float
    ) -> dict[str, tuple[Array, float]]:
        """Return the (2, constraints, S, N) clearances and their margin, by obstacle."""
        elbows, hands = kinematics.compute_arm_points(
            path, self._links, blocks.ELBOW_CENTRES, self._points
        )
        heights = (
            hands[:, : self._spheres.stop, 2] - self._min_heights[:, None, None] - table_offsets
        )
        spheres = hands[:, self._spheres]
        separations = blocks.compute_sphere_clearances(spheres, self._radii, spheres[:, :, :, :1])
        joints = np.concatenate([path - self._lower, self._upper - path], -1).transpose(2, 3, 0, 1)
        groups = {
            "a joint limit": (joints, JOINT_MARGIN),
            "the table": (heights, TABLE_MARGIN),
            "the other hand": (separations - HAND_MARGIN, HAND_MARGIN),
        }
        if self._has_blocks:
            centres = np.concatenate([elbows, hands[:, self._spheres.stop :]], 1)
            to_arm = blocks.compute_arm_clearances(self._protections, centres, centres[:, :, :, :1])
            to_torso = blocks.compute_torso_clearances(self._protections, centres)
            groups["the other arm's collision blocks"] = to_arm - BLOCK_MARGIN, BLOCK_MARGIN
            groups["the torso"] = to_torso - BLOCK_MARGIN, BLOCK_MARGIN
        return groups
