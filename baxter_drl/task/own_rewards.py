"""The type of every reward term, and the import of those that a user's configuration names."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.errors import UserError
from baxter_drl.imports import import_attribute
from baxter_drl.task.situation import Situation

RewardFunction = Callable[[Task, Situation, Situation], float | Array]


@dataclass(frozen=True)
class RewardTerm:
    """Decorates a function of the task, and of the situations before and after a tick.

    `task.own_rewards` in the user's configuration may name only objects of this type.
    """

    function: RewardFunction
    is_batched: bool = False  # whether it takes batched situations, and returns (N,) values
    # Whether it returns a level of progress. The term then pays only for a rise above the episode's
    # best level, so no loop of actions earns twice.
    pays_progress: bool = False

    def __call__(self, task: Task, before: Situation, now: Situation) -> float | Array:
        return self.function(task, before, now)

    def compute_values(self, task: Task, before: Situation, now: Situation) -> Array:
        """Return the (N,) unweighted values for batched situations."""
        try:
            if self.is_batched:
                return np.asarray(self.function(task, before, now))
            rows = range(len(now.depth))
            return np.array([float(self.function(task, before[row], now[row])) for row in rows])
        except Exception as error:
            name = self.function.__name__
            raise UserError(f"the reward term {name} failed with {error!r}: fix it") from error


def import_own_terms(task: Task) -> dict[str, RewardTerm]:
    """Return the terms of `task.own_rewards`, by their names in the results."""
    return {own.name: _import_term(own.function) for own in task.own_rewards}


@functools.cache
def _import_term(path: str) -> RewardTerm:
    try:
        term = import_attribute(path)
    except Exception as error:
        raise UserError(
            f"the reward term {path} cannot be imported ({error!r}):"
            " start in its directory, or remove it from task.own_rewards"
        ) from error
    if not isinstance(term, RewardTerm):
        raise UserError(f"{path} is no reward term: decorate it with @RewardTerm")
    return term
