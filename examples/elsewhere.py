"""A reward term that changes the path. elsewhere.yaml gives it a weight."""

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.task.own_rewards import RewardTerm
from baxter_drl.task.situation import Situation

TARGET = np.array([0.62, 0.1])  # m in the base frame: 10 cm to the left of the default


def _compute_distance(situation: Situation) -> Array:
    midpoints = situation.mates[..., :2, 3].mean(-2)
    return np.linalg.norm(midpoints - TARGET, axis=-1)


def _compute_approach(task: Task, before: Situation, now: Situation) -> Array:
    """The distance in m by which the point between the parts came nearer to `TARGET`.

    Every tick counts. If some did not, it would pay to move the parts away during those.
    """
    return _compute_distance(before) - _compute_distance(now)


joining_point = RewardTerm(_compute_approach, is_batched=True)
