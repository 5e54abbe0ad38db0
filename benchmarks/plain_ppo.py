"""The product's PPO on observations that are tables of numbers.

Observations and actions have a row for each arm, and the arms share one MLP.
"""

from collections import OrderedDict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from baxter_drl.arrays import Array
from baxter_drl.config.training import Ppo as PpoSettings
from baxter_drl.policy.models.layers import create_mlp
from baxter_drl.train.algorithms.ppo import Batch, Ppo, sample_actions


class MlpLearner:
    """Records each tick of N environments, and updates its networks on the records."""

    def __init__(self, widths: Sequence[int], value_scale: float, settings: PpoSettings) -> None:
        """`widths` run from an arm's inputs to its outputs. `value_scale` is a typical return."""
        self._value_scale = value_scale
        self._actor, self._critic = (
            nn.Sequential(
                OrderedDict(body=create_mlp(*widths[:-1]), value=nn.Linear(widths[-2], width))
            )
            for width in (widths[-1], 1)
        )
        self._actor.get_parameter("value.weight").data *= 0.1
        functions = self._compute_outputs, self._compute_values
        self._ppo = Ppo(self._actor, self._critic, *functions, widths[-1], settings)
        self._records: list[dict[str, Array]] = []
        self._progress = 0.0

    @torch.no_grad()
    def compute_means(self, observations: Array) -> Array:
        """Return the (N, arms, outputs) actions without exploration."""
        batch = {"observations": torch.tensor(observations, dtype=torch.float32)}
        return self._compute_outputs(batch)[0].numpy()

    def sample_actions(self, observations: Array, rng: np.random.Generator) -> Array:
        """Return exploring actions, and record them. `record_results` must follow."""
        actions = sample_actions(self.compute_means(observations), self._ppo.get_action_std(), rng)
        record = {"observations": observations, "sampled_actions": actions}
        self._records.append({name: values.astype(np.float32) for name, values in record.items()})
        return actions

    def record_results(self, rewards: Array, terminated: Array, is_finished: Array) -> None:
        """Record the (N,) results of the last sampled actions."""
        self._records[-1] |= {
            "rewards": rewards.astype(np.float32),
            "terminated": terminated,
            "truncated": is_finished & ~terminated,
        }

    def update_networks(self, next_progress: float, rng: np.random.Generator) -> dict[str, float]:
        """Run one PPO iteration on the records. `next_progress` runs up to 1 over the training."""
        records, self._records = self._records, []
        steps = {name: np.stack([record[name] for record in records], 1) for name in records[0]}
        steps["truncated"][:, -1] = ~steps["terminated"][:, -1]
        metrics = self._ppo.update_networks(steps, self._progress, rng)
        self._progress = next_progress
        return metrics

    def _compute_outputs(self, batch: Batch) -> tuple[Tensor, Tensor]:
        return self._actor(batch["observations"]), torch.zeros(())

    def _compute_values(self, batch: Batch) -> Tensor:
        return self._value_scale * self._critic(batch["observations"]).mean((1, 2))
