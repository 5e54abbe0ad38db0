"""Which validated policy a run keeps. Every validation plays the same seeds."""

import math
import statistics
from collections.abc import Sequence

from baxter_drl.config.loading import Config
from baxter_drl.evaluation.results import Outcome
from baxter_drl.robot.constants import TICK
from baxter_drl.task.terminations import Ending

_MIN_STANDARD_ERRORS = 2.0


def compute_scores(config: Config, outcomes: Sequence[Outcome]) -> list[float]:
    """Return each episode's success, less its time, plus the user's terms in units of a finish."""
    task, settings, scores = config.task, config.training, []
    for outcome in outcomes:
        is_assembled = outcome.ending is Ending.ASSEMBLED
        ticks = outcome.ticks if is_assembled else min(settings.episode_steps, task.max_steps)
        own_reward = sum(outcome.rewards[own.name] for own in task.own_rewards)
        time_cost = settings.second_worth * TICK * ticks
        scores.append(is_assembled - time_cost + own_reward / task.reward.finish)
    return scores


def is_significantly_worse(scores: Sequence[float], top_scores: Sequence[float]) -> bool:
    """Return whether a paired test finds `scores` below `top_scores`, beyond their noise.

    Unless it does, the later policy is kept, because it has trained for longer.
    """
    differences = [top - score for top, score in zip(top_scores, scores, strict=False)]
    if len(differences) < 2:
        return False
    standard_error = statistics.stdev(differences) / math.sqrt(len(differences))
    return statistics.fmean(differences) > _MIN_STANDARD_ERRORS * standard_error
