"""The conditions that end an episode, as functions of the situations before and after a tick."""

import math
from enum import StrEnum

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.task.situation import Situation

MAX_TILT = math.radians(45)  # of a part that is not held; beyond it, the part has tipped over
_DROP_HEIGHT = 0.02  # m; a part that is released lower was put back, and may be grasped again


class Ending(StrEnum):
    """How an episode ended."""

    ASSEMBLED = "assembled"
    DROPPED = "dropped"
    LEFT_WORKSPACE = "left_workspace"
    TIMED_OUT = "timed_out"
    PROTECTIVE_STOP = "protective_stop"  # by the robot's collision avoidance or squish stop
    GUARD_STOP = "guard_stop"
    OPERATOR_STOP = "operator_stop"
    REJECTED = "rejected"  # the monitor reported an assembly, and the operator did not confirm it


# An array of endings holds indices into this tuple.
ENDINGS = (
    None,
    Ending.LEFT_WORKSPACE,
    Ending.ASSEMBLED,
    Ending.DROPPED,
    Ending.TIMED_OUT,
    Ending.PROTECTIVE_STOP,
)
RUNNING, LEFT_WORKSPACE, ASSEMBLED, DROPPED, TIMED_OUT, PROTECTIVE_STOP = range(len(ENDINGS))


def detect_workspace_exit(task: Task, before: Situation, now: Situation) -> Array:
    """Return (N,) flags: a hand is outside the workspace."""
    return ~now.in_workspace


def detect_assembly(task: Task, before: Situation, now: Situation) -> Array:
    """Return (N,) flags: the parts are assembled in the workspace, with no protective stop."""
    return now.assembled & now.in_workspace & ~now.protective_stop


def detect_drop(task: Task, before: Situation, now: Situation) -> Array:
    """Return (N,) flags: a part was released in the air, fell off the table or tipped over."""
    was_in_air = before.held & (before.heights > _DROP_HEIGHT)
    has_fallen = now.heights < -_DROP_HEIGHT
    has_tipped = now.state.parts[..., 2, 2] < math.cos(MAX_TILT)
    return (~now.held & (was_in_air | has_fallen | has_tipped)).any(-1) & now.in_workspace


def compute_terminations(task: Task, before: Situation, now: Situation, ticks: Array) -> Array:
    """Return (N,) indices into `ENDINGS`, after `ticks` steps of each episode."""
    endings = np.where(ticks >= task.max_steps, TIMED_OUT, RUNNING)
    endings[detect_drop(task, before, now)] = DROPPED
    endings[detect_assembly(task, before, now)] = ASSEMBLED
    endings[now.protective_stop] = PROTECTIVE_STOP
    endings[detect_workspace_exit(task, before, now)] = LEFT_WORKSPACE
    return endings
