"""PPO on the task's reward terms, over all weights of the state policy or of the actor."""

import numpy as np
import torch
from torch import Tensor

from baxter_drl.arrays import Array
from baxter_drl.config.loading import Config
from baxter_drl.policy.models.factory import create_critic
from baxter_drl.policy.models.twists import MOTION_SIZE
from baxter_drl.robot.constants import SQUISH_FORCE
from baxter_drl.train.algorithms.losses import compute_pose_loss
from baxter_drl.train.algorithms.ppo import Batch, Ppo
from baxter_drl.train.curriculum import Curriculum
from baxter_drl.train.networks import Networks
from baxter_drl.train.rollouts.behavior import ExplorationConfig
from baxter_drl.train.rollouts.collector import Steps
from baxter_drl.train.schedule import Round

_FREE_FORCE = 4.0  # N without a penalty
_MISTAKE_FRACTION = 0.25  # of imitation's shares; more would make the policy distrust its inputs
_SATURATED_OUTPUT = 2.6  # an encoded twist at full speed
_SATURATION_WEIGHT = 0.05
_FIELDS = ("images", "joints", "part_poses", "inputs", "privileged", "sampled_actions")


class AssemblyPpo:
    """All is in float32: bfloat16's rounding is as large as the steps that PPO takes."""

    def __init__(self, networks: Networks, config: Config) -> None:
        self._actor = actor = networks.actor
        self._state_policy = networks.state_policy
        self._settings = settings = config.training
        self._max_acceleration = config.task.limits.joint_acceleration
        self._max_force = min(config.task.protections.squish_force, SQUISH_FORCE)
        self._value_scale = max(map(abs, config.task.reward.model_dump().values()))
        self._curriculum = Curriculum(settings.ppo.curriculum)
        uses_cameras = settings.ppo.uses_cameras
        self._critic = create_critic(actor.task, actor.sizes, uses_cameras).to(actor.places.device)
        self._ppo = Ppo(
            actor if uses_cameras else self._state_policy,
            self._critic,
            self._compute_actor_means if uses_cameras else self._compute_state_means,
            self._compute_values,
            actor.output_size if uses_cameras else MOTION_SIZE,
            settings.ppo,
        )
        self.components = self._ppo.components | {"curriculum": self._curriculum}

    def create_exploration_config(self, current: Round) -> ExplorationConfig:
        """Return how to drive the round `current`."""
        settings = self._settings
        return ExplorationConfig(
            uses_cameras=settings.ppo.uses_cameras,
            action_std=tuple(self._ppo.get_action_std().tolist()),
            pose_error=settings.ppo.pose_error,
            insertion_error_share=settings.imitation.mistakes * _MISTAKE_FRACTION,
            grasp_error_share=settings.imitation.fumbles * _MISTAKE_FRACTION,
            start_probabilities=self._curriculum.compute_probabilities(),
            retry_share=settings.ppo.retries * self._compute_mastery(),
            failures=self._curriculum.get_failures(),
        )

    def update_networks(
        self, steps: Steps, current: Round, rng: np.random.Generator
    ) -> dict[str, float]:
        """Run one iteration on the `steps` of the round `current`, and return the metrics."""
        is_finished = steps["finished"] & ~steps["is_retry"]
        has_failed = is_finished & ~steps["assembled"]
        self._curriculum.add_failures(
            steps["seeds"][has_failed], steps["start_progress"][has_failed]
        )
        self._curriculum.add_episodes(
            *(steps[name][is_finished] for name in ("start_progress", "assembled", "episode_ticks"))
        )
        penalties = self._compute_penalties(steps) * self._compute_mastery()
        samples = {n: steps[n] for n in (*_FIELDS, "terminated", "truncated") if n in steps}
        samples["rewards"] = (steps["rewards"] - penalties).astype(np.float32)
        metrics = self._ppo.update_networks(samples, current.start, rng)
        if self._settings.ppo.uses_cameras and self._actor.sizes.is_compact:
            self._update_batch_norms(steps, rng)
        return metrics | {"curriculum_success": self._curriculum.compute_success_rates().mean()}

    def _compute_mastery(self) -> float:
        """Return from 0 to 1. A policy that cannot assemble would learn from penalties to idle."""
        rates = self._curriculum.compute_success_rates()
        return float(rates.mean() ** 2 * min(2 * rates[0], 1))

    def _compute_penalties(self, steps: Steps) -> Array:
        settings = self._settings.ppo
        force_excess = (steps["forces"].max(-1) - _FREE_FORCE) / (self._max_force - _FREE_FORCE)
        accelerations = abs(steps["accelerations"]).max(-1) / self._max_acceleration
        return (
            settings.force_penalty * force_excess.clip(0, 1)
            + settings.failure_penalty * (steps["terminated"] & ~steps["assembled"])
            + settings.acceleration_penalty * np.square(accelerations.clip(0, 1)).mean(-1)
        )

    @torch.no_grad()
    def _update_batch_norms(self, steps: Steps, rng: np.random.Generator) -> None:
        """Their statistics are fixed during a round, so that the probability ratios start at 1."""
        images = steps["images"].reshape(-1, *steps["images"].shape[2:])
        self._actor.images.train()
        batch = images[rng.integers(len(images), size=self._settings.batch)]
        self._actor.images(torch.from_numpy(batch).to(self._actor.places.device))
        self._actor.images.eval()

    def _compute_state_means(self, batch: Batch) -> tuple[Tensor, Tensor]:
        means = self._state_policy.mlp(batch["inputs"])
        return means, _compute_saturation_loss(means)

    def _compute_actor_means(self, batch: Batch) -> tuple[Tensor, Tensor]:
        means, poses = self._actor(batch["images"], batch["joints"])
        pose_loss = compute_pose_loss(self._actor, poses, batch["part_poses"])
        pose_weight = self._settings.imitation.pose_weight
        return means, pose_weight * pose_loss + _compute_saturation_loss(means)

    def _compute_values(self, batch: Batch) -> Tensor:
        return self._value_scale * self._critic(batch)


def _compute_saturation_loss(means: Tensor) -> Tensor:
    """Beyond full speed an output changes nothing, so no reward would bring it back."""
    excess = (means[..., :-1].abs() - _SATURATED_OUTPUT).relu()
    return _SATURATION_WEIGHT * excess.square().sum((1, 2)).mean()
