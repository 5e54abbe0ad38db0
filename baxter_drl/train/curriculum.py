"""Chooses the `start_progress` of training episodes, by how often each range of it succeeds.

Bin 0 is the ordinary start. The other bins divide the range from 0 to 1 evenly.
"""

import numpy as np
import torch
from torch import nn

from baxter_drl.arrays import Array

_BIN_COUNT = 11
_MEMORY = 60  # episodes of a bin
_FRONTIER_WEIGHT = 0.6  # of a bin that always fails, before one that always succeeds
_MASTERED_WEIGHT = 0.02  # of a bin that always succeeds; one at a half has 0.25 more
_MIN_WEIGHT = 0.001
_PRIOR_TICKS = 30.0  # of an episode
_MIN_TICKS = 5.0
_FAILURE_COUNT = 256  # that are kept, to start them again
_MAX_PROGRESS = 0.98  # so that no episode starts assembled
_FINAL_LIMIT_FRACTION = 0.35  # of the step limit, at a progress of 1


class Curriculum(nn.Module):
    """Draws most often the starts whose success rate is near a half. A checkpoint holds it."""

    def __init__(self, share: float) -> None:
        """`share` is the fraction of the steps that it chooses. The others start as usual."""
        super().__init__()
        self._share = share
        # Sums over each bin's recent episodes: of 1, of their successes and of their ticks.
        self.sums = nn.Buffer(torch.tensor([[1.0, 0.0, _PRIOR_TICKS]]).repeat(_BIN_COUNT, 1))
        # The seeds and start progress of the latest failures. A seed of -1 marks an unused row.
        self.failures = nn.Buffer(torch.full((_FAILURE_COUNT, 2), -1, dtype=torch.float64))

    def compute_success_rates(self) -> Array:
        """Return each bin's recent success rate."""
        return (self.sums[:, 1] / self.sums[:, 0]).double().numpy()

    def compute_probabilities(self) -> tuple[float, ...]:
        """Return the probability of each bin, for a new episode."""
        rates = self.compute_success_rates()
        next_rates = np.append(rates[1:], 1)
        weights = rates * (1 - rates) + _MIN_WEIGHT
        weights += next_rates * (_FRONTIER_WEIGHT * (1 - rates) ** 2 + _MASTERED_WEIGHT)
        step_shares = self._share * weights / weights.sum()
        step_shares[0] += 1 - self._share
        ticks = np.maximum((self.sums[:, 2] / self.sums[:, 0]).numpy(), _MIN_TICKS)
        return tuple((step_shares / ticks / (step_shares / ticks).sum()).tolist())

    def get_failures(self) -> tuple[tuple[int, float], ...]:
        """Return the seed and the start progress of each recent failure."""
        return tuple((int(seed), start) for seed, start in self.failures.tolist() if seed >= 0)

    def add_failures(self, seeds: Array, start_progress: Array) -> None:
        """Take n failed episodes, as (n,) arrays."""
        rows = torch.tensor(np.column_stack([seeds, start_progress]), dtype=torch.float64)
        self.failures.copy_(torch.cat([self.failures, rows])[-_FAILURE_COUNT:])

    def add_episodes(self, start_progress: Array, is_assembled: Array, ticks: Array) -> None:
        """Take the results of n finished episodes, as (n,) arrays."""
        bins = np.ceil(start_progress / _MAX_PROGRESS * (_BIN_COUNT - 1)).astype(int)
        sums = np.zeros(self.sums.shape, np.float32)
        np.add.at(sums, bins, np.column_stack([np.ones(len(bins)), is_assembled, ticks]))
        self.sums.mul_(torch.from_numpy(np.exp(-sums[:, :1] / _MEMORY)))
        self.sums.add_(torch.from_numpy(sums))


def create_uniform_probabilities(share: float) -> tuple[float, ...]:
    """Return the bins' probabilities if `share` of the episodes start at any progress alike."""
    return (1 - share, *[share / (_BIN_COUNT - 1)] * (_BIN_COUNT - 1))


def sample_start_progress(
    probabilities: tuple[float, ...], count: int, rng: np.random.Generator
) -> Array:
    """Return (count,) values, given the `probabilities` of the bins."""
    bins = rng.choice(len(probabilities), count, p=probabilities)
    return np.maximum(bins - rng.uniform(0.001, 0.999, count), 0) / (_BIN_COUNT - 1) * _MAX_PROGRESS


def compute_step_limits(start_progress: Array, max_steps: int) -> Array:
    """Return the steps after which episodes are truncated. Later starts need fewer."""
    return max_steps * (1 - (1 - _FINAL_LIMIT_FRACTION) * start_progress)
