"""The flat observation of `observation_mode="state"`. docs/task.md gives its layout."""

import numpy as np
from gymnasium import spaces

from baxter_drl.arrays import Array
from baxter_drl.envs.batched import BatchedEnv
from baxter_drl.robot.constants import CLOSED, JOINT_COUNT, READING_COUNT
from baxter_drl.task.spaces import HISTORY

_READING_SCALES = np.array([1] * JOINT_COUNT + [1 / CLOSED] * 2, np.float32)
_POSE_COLUMNS = [3, 0, 2]  # the position, the x axis and the z axis
# The joint history, the poses of both hands and both parts, `part_poses`, and the held flags.
_SIZE = HISTORY * READING_COUNT + 4 * 3 * len(_POSE_COLUMNS) + 3 * 6 + 2


def create_state_space() -> spaces.Box:
    """Return the space of one environment's observation."""
    return spaces.Box(-np.inf, np.inf, (_SIZE,), np.float32)


def compute_state_observations(env: BatchedEnv) -> Array:
    """Return (N, 136) float32 observations, in metres and radians."""
    situation = env.situation
    poses = np.concatenate([situation.hands, situation.state.parts], 1)
    blocks = [
        env.joint_history * _READING_SCALES,
        poses[..., :3, _POSE_COLUMNS].swapaxes(-1, -2),
        situation.part_poses,
        situation.held,
    ]
    return np.concatenate(
        [block.reshape(env.batch_size, -1) for block in blocks], 1, dtype=np.float32
    )
