"""Follows a batch of episodes: their rewards and their endings."""

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.errors import UserError
from baxter_drl.task.rewards import load_reward_terms
from baxter_drl.task.situation import Situation
from baxter_drl.task.terminations import ENDINGS, RUNNING, Ending, compute_terminations


class EpisodeTracker:
    """Serves the environments, `monitor` and reports. N is the batch size, T the term count."""

    def __init__(self, task: Task, batch_size: int = 1) -> None:
        self._task = task
        self._terms = load_reward_terms(task)
        self.term_names = list(self._terms)
        self._weights = np.array([task.weights[name] for name in self.term_names])
        self._pays_progress = np.array([term.pays_progress for term in self._terms.values()])
        self.best_levels = np.zeros((batch_size, len(self._terms)))  # of the terms of progress
        self.totals = np.zeros_like(self.best_levels)  # (N, T) rewards of each episode so far
        self.endings = np.full(batch_size, RUNNING)  # (N,) indices into `ENDINGS`

    def reset(self, situation: Situation, indices: Array | slice = slice(None)) -> None:
        """Start the episodes at `indices`. `situation` covers the whole batch."""
        self._previous = situation
        self.endings[indices] = RUNNING
        self.totals[indices] = 0
        # An ending that already holds is reported by the first step, which must pay for it.
        endings = compute_terminations(self._task, situation, situation, np.zeros(len(self.totals)))
        for column, term in enumerate(self._terms.values()):
            if term.pays_progress:
                levels = term.compute_values(self._task, situation, situation)
                self.best_levels[indices, column] = (levels * (endings == RUNNING))[indices]

    def update_episodes(
        self, situation: Situation, ticks: Array, is_active: Array | bool = True
    ) -> Array:
        """Return the (N, T) rewards of the step that led to `situation`, and update `endings`.

        `ticks` are the (N,) step counts. An episode that has ended or is not active earns nothing.
        """
        is_running = (self.endings == RUNNING) & is_active
        values = np.empty_like(self.totals)
        for column, term in enumerate(self._terms.values()):
            values[:, column] = term.compute_values(self._task, self._previous, situation)
        # A reading that is not finite is the guard's to report, and no fault of a term.
        if not np.isfinite(values).all() and np.isfinite(situation.part_poses).all():
            row, column = np.argwhere(~np.isfinite(values))[0]
            raise UserError(
                f"the reward term {self.term_names[column]} gave {values[row, column]}:"
                " have it return a finite number"
            )
        gains = np.fmax(values - self.best_levels, 0) * is_running[:, None]
        self.best_levels += gains
        rewards = np.where(self._pays_progress, gains, values * is_running[:, None]) * self._weights
        rewards += 0.0  # replaces -0.0
        self.totals += rewards
        endings = compute_terminations(self._task, self._previous, situation, ticks)
        self.endings = np.where(is_running, endings, self.endings)
        self._previous = situation
        return rewards

    def get_ending(self, index: int = 0) -> Ending | None:
        """Return the ending of the episode at `index`, or None while it runs."""
        return ENDINGS[self.endings[index]]

    def get_totals(self, index: int = 0) -> dict[str, float]:
        """Return what each term has paid in the episode at `index`."""
        return dict(zip(self.term_names, self.totals[index].tolist(), strict=True))
