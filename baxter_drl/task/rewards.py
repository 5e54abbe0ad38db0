"""The built-in reward terms. Each returns (N,) levels from 0 to 1, weighted by `task.reward`."""

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.task import terminations
from baxter_drl.task.own_rewards import RewardTerm, import_own_terms
from baxter_drl.task.parts.factory import get_geometry
from baxter_drl.task.situation import Situation

_GRASP_RANGE = 0.3  # m from a hand to its part, where the grasp approach starts to pay
_ASSEMBLY_RANGE = 0.5  # m from the peg to its goal, where the assembly approach starts to pay
_HOVER_GAP = 0.03  # m
_HOVER_SKEW = 0.1  # rad


def compute_grasp_approach(task: Task, before: Situation, now: Situation) -> Array:
    """Rises as both hands near their grasp frames."""
    return (now.reaches.max(-1) < _GRASP_RANGE) * (1 - now.reaches.sum(-1) / (2 * _GRASP_RANGE))


def detect_grasp(task: Task, before: Situation, now: Situation) -> Array:
    """Is 1 while both parts are held."""
    return now.held[..., 0] & now.held[..., 1]


def compute_assembly_approach(task: Task, before: Situation, now: Situation) -> Array:
    """Rises as the held parts near their assembled pose."""
    distance = np.hypot(get_geometry(task).depth - now.depth, now.off_axis)
    return now.held.all(-1) * np.maximum(1 - distance / _ASSEMBLY_RANGE, 0)


def detect_hover(task: Task, before: Situation, now: Situation) -> Array:
    """Is 1 while the carried parts are engaged, or aligned and about to meet."""
    is_aligned = (now.off_axis < get_geometry(task).clearance) & (now.skew < _HOVER_SKEW)
    is_close = (now.depth > -_HOVER_GAP) & (now.depth <= 0)
    return now.carried & (now.in_bore | (is_aligned & is_close))


_FUNCTIONS = {
    "grasp_approach": compute_grasp_approach,
    "grasp": detect_grasp,
    "assembly_approach": compute_assembly_approach,
    "hover": detect_hover,
    "finish": terminations.detect_assembly,
    "workspace_penalty": terminations.detect_workspace_exit,
    "drop_penalty": terminations.detect_drop,
}


def load_reward_terms(task: Task) -> dict[str, RewardTerm]:
    """Return the built-in terms and then the user's, by their keys in `task.weights`."""
    built_in_terms = {
        name: RewardTerm(function, is_batched=True, pays_progress=True)
        for name, function in _FUNCTIONS.items()
    }
    return built_in_terms | import_own_terms(task)


def classify_phases(task: Task, now: Situation) -> Array:
    """Return each episode's phase as (N,) strings: reach, carry, hover or insert."""
    phases = np.where(detect_hover(task, now, now), "hover", "carry")
    return np.where(now.held.all(-1), np.where(now.in_bore, "insert", phases), "reach")
