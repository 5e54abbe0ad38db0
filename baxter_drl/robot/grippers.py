"""The electric grippers, with the fingers that a task mounts on them. Lengths are in metres."""

import numpy as np
from numpy.typing import ArrayLike

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.geometry.transforms import Y_AXIS, create_pose, create_rotation
from baxter_drl.robot.constants import CLOSED

# In the hand's frame, the lowest and the highest x and z of what each finger has.
PAD_BOUNDS = np.array([(-0.0205, -0.033), (0.0205, 0.003)])
SHANK_BOUNDS = np.array([(-0.005, -0.113), (0.005, -0.033)])
PALM_BOUNDS = np.array([(-0.045, -0.25), (0.045, -0.096)])  # with the knuckles and the camera
FINGER_THICKNESS = 0.009  # outwards from the pad, at the tip
_GRASP_RPY = (np.pi, 0, 0)  # from above, with the fingers along y


class Grippers:
    """The (2,) gaps between the pads at which both grippers' strokes end."""

    def __init__(self, task: Task) -> None:
        self.closed_gaps, self.open_gaps = np.transpose([p.grasp.gap_range for p in task.parts])
        self._strokes = self.open_gaps - self.closed_gaps

    def convert_gaps_to_positions(self, gaps: Array) -> Array:
        """Return (..., 2) `gaps` as gripper positions from 0 (open) to 255 (closed)."""
        return np.minimum(np.maximum((self.open_gaps - gaps) / self._strokes, 0), 1) * CLOSED

    def convert_positions_to_gaps(self, positions: Array) -> Array:
        """Return (..., 2) gripper `positions` from 0 (open) to 255 (closed) as gaps."""
        return self.open_gaps - positions * (self._strokes / CLOSED)


def compute_grasp_frame(point: ArrayLike, lean_degrees: ArrayLike) -> Array:
    """Return the (..., 4, 4) frame of a hand at `point`, which leans towards -x."""
    return create_pose(point, _GRASP_RPY) @ create_rotation(Y_AXIS, np.radians(lean_degrees))
