"""A reward term of one's own. gentle.yaml gives it a weight."""

from baxter_drl.config.task import Task
from baxter_drl.robot.constants import TICK
from baxter_drl.task.own_rewards import RewardTerm
from baxter_drl.task.situation import Situation


@RewardTerm
def joining_speed(task: Task, before: Situation, now: Situation) -> float:
    """The square of the speed, in m/s, at which the peg goes into the bore."""
    return now.in_bore * ((now.depth - before.depth) / TICK) ** 2
