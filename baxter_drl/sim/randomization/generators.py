"""Random numbers for a batch, in which each row depends on its own seed alone."""

from collections.abc import Iterable
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike

from baxter_drl.arrays import Array


class Stream(IntEnum):
    """Independent random streams of one seed. The values define the evaluation episodes."""

    SENSOR = 1
    NUDGE = 2
    UNFAMILIAR_SCENERY = 3
    DROPPED_FRAMES = 4
    TRAINING_APPEARANCE = 5
    PART_COLOURS = 6
    START_STATE = 7


class BatchGenerator:
    """One NumPy generator for each of N rows. Every method returns an (N, *shape) array."""

    def __init__(self, seeds: Iterable[int | list[int]]) -> None:
        self.generators = [np.random.default_rng(seed) for seed in seeds]

    def sample_uniform(self, low: ArrayLike, high: ArrayLike, *shape: int) -> Array:
        """Return numbers from `low` up to `high`."""
        unit = np.array([generator.random(shape) for generator in self.generators])
        return np.add(low, np.subtract(high, low) * unit)

    def sample_symmetric(self, limit: ArrayLike, *shape: int) -> Array:
        """Return uniform numbers from -`limit` up to `limit`."""
        return self.sample_uniform(np.negative(limit), limit, *shape)

    def sample_normal(self, std: float, *shape: int) -> Array:
        """Return normal numbers with a mean of 0."""
        return np.array([generator.normal(0, std, shape) for generator in self.generators])

    def sample_integers(self, count: int) -> Array:
        """Return (N,) integers below `count`."""
        return np.array([generator.integers(count) for generator in self.generators])

    def sample_flags(self, probability: float) -> Array:
        """Return (N,) flags, each true with `probability`."""
        return self.sample_uniform(0, 1) < probability
