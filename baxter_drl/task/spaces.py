"""The observation and the action: their layout, units and timing."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.robot.constants import CLOSED, JOINT_COUNT, JOINT_NAMES, MAX_JOINT_SPEED, SIDES
from baxter_drl.robot.constants import TICK as TICK  # s between two actions; reward terms read it

Observation: TypeAlias = dict[str, Array]

HISTORY = 5  # frames of readings in an observation
ACTION_NAMES = (*JOINT_NAMES, *(f"{side}_gripper" for side in SIDES))
ACTION_SIZE = len(ACTION_NAMES)
ACTION_LOW = np.array([-MAX_JOINT_SPEED] * JOINT_COUNT + [0.0] * len(SIDES), np.float32)
ACTION_HIGH = np.array([MAX_JOINT_SPEED] * JOINT_COUNT + [CLOSED] * len(SIDES), np.float32)


def create_observation(images: Array | Sequence[Array], joints: Array) -> Observation:
    """Return the observation of two (..., H, W, 3) `images` and a (..., 5, 16) joint history."""
    return {"left_image": images[0], "right_image": images[1], "joints": joints}
