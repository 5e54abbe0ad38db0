"""The warm start: the state policy imitates the scripted expert."""

import math

import numpy as np
from torch import Tensor

from baxter_drl.config.training import Training
from baxter_drl.policy.models.state_policy import StatePolicy
from baxter_drl.train.algorithms.dagger import Dagger
from baxter_drl.train.algorithms.losses import compute_output_loss
from baxter_drl.train.algorithms.ppo import Batch
from baxter_drl.train.curriculum import create_uniform_probabilities
from baxter_drl.train.rollouts.behavior import ExplorationConfig
from baxter_drl.train.rollouts.collector import Steps
from baxter_drl.train.schedule import Round

_BATCH_SIZE = 512
_CURRICULUM_SHARE = 0.5
_SETTINGS = {"learning_rate": 6e-3, "reuse": 6, "expert_until": 0.5}


class Cloning(Dagger):
    """DAgger on the expert's labels, without cameras."""

    sample_fields = ("inputs", "labels")

    def __init__(self, policy: StatePolicy, settings: Training) -> None:
        parameters: dict[str, Tensor] = dict(policy.mlp.named_parameters())
        super().__init__(parameters, ("output",), settings.imitation.model_copy(update=_SETTINGS))
        self._policy = policy
        self._ppo_settings = settings.ppo
        self.components = self._optimizer.get_components("cloning_")

    def create_exploration_config(self, current: Round) -> ExplorationConfig:
        """Return how to drive the round `current`."""
        return ExplorationConfig(
            teacher_share=self._compute_teacher_share(current),
            action_noise=self._ppo_settings.noise,
            pose_error=self._ppo_settings.pose_error,
            insertion_error_share=self._settings.mistakes,
            grasp_error_share=self._settings.fumbles,
            start_probabilities=create_uniform_probabilities(_CURRICULUM_SHARE),
        )

    def update_networks(
        self, steps: Steps, current: Round, rng: np.random.Generator
    ) -> dict[str, float]:
        """Add the `steps` of the round `current` to the buffer, train, and return the metrics."""
        self.add_samples(steps)
        return self._run_updates(current, _BATCH_SIZE, rng)

    def _sample_batch(self, rng: np.random.Generator) -> Steps:
        count = math.ceil(_BATCH_SIZE / len(self._buffer))
        selections = [
            (each, rng.integers(len(each["labels"]), size=count)) for each in self._buffer
        ]
        return {
            name: np.concatenate([samples[name][rows] for samples, rows in selections])
            for name in self.sample_fields
        }

    def _compute_loss(self, batch: Batch) -> Tensor:
        return compute_output_loss(self._policy.mlp(batch["inputs"]), batch["labels"])
