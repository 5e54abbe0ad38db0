"""The box that the hands must stay in."""

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task


def is_in_workspace(task: Task, hand_poses: Array) -> Array:
    """Return whether each of the (..., 4, 4) `hand_poses` in the base lies in `task.workspace`."""
    positions = hand_poses[..., :3, 3] - (0, 0, task.table.height)
    return np.asarray(
        ((positions >= task.workspace.low) & (positions <= task.workspace.high)).all(-1)
    )
