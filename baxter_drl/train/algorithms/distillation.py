"""The stage `imitation`: the actor learns to do from its cameras what the state policy does."""

import numpy as np
import torch
from torch import Tensor

from baxter_drl.config.training import Training
from baxter_drl.train.algorithms.dagger import Dagger
from baxter_drl.train.algorithms.losses import MATING_RANGE, compute_output_loss, compute_pose_loss
from baxter_drl.train.algorithms.ppo import Batch
from baxter_drl.train.curriculum import create_uniform_probabilities
from baxter_drl.train.hardware import use_mixed_precision
from baxter_drl.train.networks import Networks, encode_images
from baxter_drl.train.rollouts.behavior import ExplorationConfig
from baxter_drl.train.rollouts.collector import Steps
from baxter_drl.train.schedule import Round

_MATING_WEIGHT = 2  # times as often as another, a sample within `MATING_RANGE` is drawn
# The actor's own episodes show only the offsets that it fails to see, so these are always mixed in.
_MIN_TEACHER_SHARE = 0.4
_TEACHER_POSE_ERROR = 1.5
_CURRICULUM_SHARE = 0.3


class Distillation(Dagger):
    """DAgger on the true part poses and on the state policy's motions at them.

    A state policy inside the actor passes the gradient on, and keeps its weights.
    """

    sample_fields = ("images", "joints", "part_poses")

    def __init__(
        self, networks: Networks, settings: Training, recorded_samples: Steps | None
    ) -> None:
        """`recorded_samples` come from bags."""
        self._actor = networks.actor
        self._teacher = networks.state_policy
        frozen_names = (
            ("state_policy",) if settings.imitation.trains_images else ("state_policy", "images")
        )
        parameters: dict[str, Tensor] = {
            name: parameter
            for name, parameter in self._actor.named_parameters()
            if not name.startswith(frozen_names)
        }
        super().__init__(parameters, ("places", "motion", "poses"), settings.imitation)
        self._batch_size = settings.batch
        self._appearance_period = settings.imitation.new_look * settings.randomize
        self._recorded_samples = recorded_samples
        if recorded_samples and not settings.imitation.trains_images:
            features = encode_images(self._actor, recorded_samples["images"])
            self._recorded_samples = recorded_samples | {"images": features}
        self.components = self._optimizer.get_components()

    def create_exploration_config(self, current: Round) -> ExplorationConfig:
        """Return how to drive the round `current`."""
        settings = self._settings
        return ExplorationConfig(
            uses_cameras=True,
            records_features=not settings.trains_images,
            teacher_share=max(self._compute_teacher_share(current), _MIN_TEACHER_SHARE),
            action_noise=settings.noise,
            pose_error=_TEACHER_POSE_ERROR,
            insertion_error_share=settings.mistakes,
            grasp_error_share=settings.fumbles,
            post_success_steps=3,
            appearance_period=self._appearance_period,
            start_probabilities=create_uniform_probabilities(_CURRICULUM_SHARE),
        )

    def add_samples(self, steps: Steps) -> None:
        super().add_samples(steps)
        samples = self._buffer[-1]
        is_mating = np.linalg.norm(samples["part_poses"][:, 2, :3], axis=1) < MATING_RANGE
        samples["rows"] = np.repeat(
            np.arange(len(is_mating)), np.where(is_mating, _MATING_WEIGHT, 1)
        )

    def update_networks(
        self, steps: Steps, current: Round, rng: np.random.Generator
    ) -> dict[str, float]:
        """Add the `steps` of the round `current` to the buffer, train, and return the metrics."""
        self.add_samples(steps)
        self._actor.train()
        metrics = self._run_updates(current, self._batch_size, rng)
        self._actor.eval()
        return metrics

    def _compute_loss(self, batch: Batch) -> Tensor:
        actor, joints, true_poses = self._actor, batch["joints"], batch["part_poses"]
        with torch.no_grad():
            motions = self._teacher(self._teacher.proprioception(joints), true_poses)
            labels = actor.convert_motions(motions, joints)
        with use_mixed_precision(self._device):
            images = batch["images"]
            features = actor.images(images) if self._settings.trains_images else images.float()
            outputs, poses = actor.compute_outputs(features, joints)
        loss = self._settings.pose_weight * compute_pose_loss(actor, poses.float(), true_poses)
        return loss + compute_output_loss(outputs.float(), labels, actor.output_unit)

    def _sample_batch(self, rng: np.random.Generator) -> Steps:
        sources = [self._buffer[i] for i in rng.integers(len(self._buffer), size=self._batch_size)]
        if self._recorded_samples:
            count = round(self._batch_size * self._settings.recorded)
            sources[:count] = [self._recorded_samples] * count
        rows = []
        for source in sources:
            candidates = source.get("rows", range(len(source["joints"])))
            rows.append((source, candidates[rng.integers(len(candidates))]))
        return {
            name: np.array([source[name][i] for source, i in rows]) for name in self.sample_fields
        }
