"""DAgger: supervised learning on the states that the learner itself comes to reach."""

import math

import numpy as np
import torch
from torch import Tensor

from baxter_drl.config.training import Imitation
from baxter_drl.train.algorithms.muon import HybridOptimizer
from baxter_drl.train.algorithms.ppo import Batch
from baxter_drl.train.rollouts.collector import Steps
from baxter_drl.train.schedule import Round

_WARM_UP_FRACTION = 0.02  # of the stage, over which the learning rate rises
_DECAY_FRACTION = 0.7  # and falls


class Dagger:
    """Trains on the samples of the latest rounds. A subclass supplies the loss and the sampling."""

    sample_fields: tuple[str, ...]

    def __init__(
        self, parameters: dict[str, Tensor], output_names: tuple[str, ...], settings: Imitation
    ) -> None:
        """The first two arguments are those of `HybridOptimizer`."""
        self._optimizer = HybridOptimizer(parameters, output_names)
        self._device = self._optimizer.parameters[0].device
        self._settings = settings
        self._buffer: list[Steps] = []  # one entry for each round

    def add_samples(self, steps: Steps) -> None:
        """Add a round's steps to the buffer, and drop its oldest round if it is full."""
        self._buffer.append(
            {name: steps[name].reshape(-1, *steps[name].shape[2:]) for name in self.sample_fields}
        )
        del self._buffer[: -self._settings.memory_rounds]

    def clear_buffer(self) -> None:
        """Free the samples."""
        self._buffer.clear()

    def _compute_loss(self, batch: Batch) -> Tensor:
        raise NotImplementedError

    def _sample_batch(self, rng: np.random.Generator) -> Steps:
        raise NotImplementedError

    def _compute_teacher_share(self, current: Round) -> float:
        return max(1 - current.start / max(self._settings.expert_until, 1e-9), 0)

    def _run_updates(
        self, current: Round, batch_size: int, rng: np.random.Generator
    ) -> dict[str, float]:
        """Train through the round `current`, and return the metrics."""
        update_count = math.ceil(self._settings.reuse * current.steps / batch_size)
        total_loss = torch.zeros((), device=self._device)
        for progress in np.linspace(current.start, current.end, update_count, False).tolist():
            samples = self._sample_batch(rng)
            loss = self._compute_loss(
                {name: torch.from_numpy(array).to(self._device) for name, array in samples.items()}
            )
            warm_up = 0.02 + progress / _WARM_UP_FRACTION
            decay = 0.01 + (1 - progress) / _DECAY_FRACTION
            learning_rate = self._settings.learning_rate * min(warm_up, 1, decay)
            self._optimizer.apply_step(loss, learning_rate)
            total_loss += loss.detach()
        return {"loss": float(total_loss) / update_count}
