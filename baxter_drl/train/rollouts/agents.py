"""Agents that drive a batch of N environments with the torch networks."""

import numpy as np
import torch
from torch import Tensor

from baxter_drl.arrays import Array
from baxter_drl.envs.batched import BatchedEnv
from baxter_drl.envs.rollout import Agent
from baxter_drl.policy.models.actor import Actor
from baxter_drl.policy.models.twists import encode_motions
from baxter_drl.task.expert import Expert
from baxter_drl.task.spaces import ACTION_SIZE
from baxter_drl.train.algorithms.ppo import sample_actions
from baxter_drl.train.curriculum import compute_step_limits, sample_start_progress
from baxter_drl.train.hardware import use_mixed_precision
from baxter_drl.train.networks import Networks, encode_images
from baxter_drl.train.rollouts.behavior import Behavior, ExplorationConfig, sample_behavior
from baxter_drl.train.rollouts.privileged import compute_privileged_features

# In m. A clone that steered to one meeting point would undo PPO's exploration of any other.
_MEETING_RANGE = 0.1


class ActorAgent(Agent):
    """The actor without exploration, in episodes of at most `max_steps`."""

    def __init__(self, actor: Actor, max_steps: int) -> None:
        self._actor = actor
        self._max_steps = max_steps

    @torch.inference_mode()
    def compute_actions(self, env: BatchedEnv) -> Array:
        rows = np.flatnonzero(env.is_active)
        joints = torch.from_numpy(env.joint_history[rows])
        outputs, _ = _run_actor(self._actor, env.workcell.images[rows], joints)
        actions = np.zeros((env.batch_size, ACTION_SIZE))
        actions[rows] = self._actor.compute_actions(outputs, joints).numpy()
        return actions

    def find_finished(self, env: BatchedEnv) -> Array:
        return env.has_ended | (env.ticks >= self._max_steps)


class ExploringAgent(Agent):
    """The behaviour policy of DAgger or of PPO. `record` describes the state of its last action."""

    def __init__(
        self,
        networks: Networks,
        max_steps: int,
        config: ExplorationConfig,
        behavior: Behavior,
        rng: np.random.Generator,
    ) -> None:
        """`behavior` has the state of the episodes that are under way, and is updated in place."""
        self._actor = networks.actor
        self._state_policy = networks.state_policy
        self._max_steps = max_steps
        self._config = config
        self._behavior = behavior
        self._rng = rng
        self.record: dict[str, Array] = {}

    def start_episodes(self, env: BatchedEnv, indices: Array, seeds: list[int]) -> None:
        config, count = self._config, len(indices)
        progress = sample_start_progress(config.start_probabilities, count, self._rng)
        behavior = sample_behavior(config, count, self._rng)
        for row in np.flatnonzero(behavior.is_retry).tolist():
            seeds[row], progress[row] = config.failures[self._rng.integers(len(config.failures))]
        period = config.appearance_period
        env.reset(indices, seeds, {"appearance_period": period, "start_progress": progress})
        behavior.grasp_error_ticks[progress > 0] = 0
        self._behavior.set_rows(indices, behavior)

    def find_finished(self, env: BatchedEnv) -> Array:
        limits = compute_step_limits(env.workcell.parameters.start_progress, self._max_steps)
        is_finished = env.has_ended | (env.ticks >= limits)
        return is_finished & ~self._behavior.consume_post_success_steps(env)

    def _sample_outputs(
        self, env: BatchedEnv, means: Tensor, proprioceptive_features: Tensor, estimates: Array
    ) -> Tensor:
        """Return PPO's samples around `means`, and record them with the critic's inputs."""
        samples = sample_actions(means.numpy(), np.array(self._config.action_std), self._rng)
        true_inputs = self._state_policy.compute_inputs(
            proprioceptive_features, _to_tensor(env.situation.part_poses)
        )
        features = true_inputs.numpy(), compute_privileged_features(env, estimates)
        self.record |= {"sampled_actions": samples, "privileged": np.concatenate(features, -1)}
        return _to_tensor(samples)

    def _add_noise(self, outputs: Tensor, noise: Array) -> Tensor:
        noisy_outputs = outputs.clone()
        noisy_outputs[..., :-1] += _to_tensor(noise[..., : outputs.shape[-1] - 1])
        return noisy_outputs


class StateAgent(ExploringAgent):
    """The state policy on simulated estimates. For DAgger, the scripted expert labels each step."""

    _expert: Expert | None = None

    @torch.inference_mode()
    def compute_actions(self, env: BatchedEnv) -> Array:
        policy, behavior = self._state_policy, self._behavior
        joints = torch.from_numpy(env.joint_history)
        features = policy.proprioception(joints)
        estimates = behavior.estimate_poses(env, self._rng)
        mistaken_estimates = estimates + behavior.pop_mistakes(env)
        inputs = policy.compute_inputs(features, _to_tensor(mistaken_estimates))
        outputs = policy.mlp(inputs)
        if self._config.action_std:
            self.record = {"inputs": inputs.numpy()}
            outputs = self._sample_outputs(env, outputs, features, mistaken_estimates)
        else:
            self._expert = self._expert or Expert(env.task, _MEETING_RANGE)
            motions = self._expert.compute_motions(env.situation, env.joint_history)
            labels = encode_motions(_to_tensor(motions))
            inputs = policy.compute_inputs(features, _to_tensor(estimates))
            self.record = {"inputs": inputs.numpy(), "labels": labels.numpy()}
            outputs[behavior.follows_teacher] = labels[behavior.follows_teacher]
            outputs = self._add_noise(outputs, behavior.sample_noise(self._rng))
        actions: Tensor = policy.decoder(outputs, joints)
        return actions.numpy()


class CameraAgent(ExploringAgent):
    """The actor. For DAgger, the state policy drives some episodes, and makes the mistakes."""

    @torch.inference_mode()
    def compute_actions(self, env: BatchedEnv) -> Array:
        images = env.workcell.images
        self.record = {
            "images": encode_images(self._actor, images)
            if self._config.records_features
            else images.copy(),
            "joints": env.joint_history,
            "part_poses": env.situation.part_poses,
        }
        joints = torch.from_numpy(env.joint_history)
        features = self._state_policy.proprioception(joints)
        if not self._config.action_std:
            return self._compute_dagger_actions(env, joints, features).numpy()
        means, poses = _run_actor(self._actor, env.workcell.images, joints)
        estimates = self._actor.decode_poses(poses).numpy()
        outputs = self._sample_outputs(env, means, features, estimates)
        return self._actor.compute_actions(outputs, joints).numpy()

    def _compute_dagger_actions(self, env: BatchedEnv, joints: Tensor, features: Tensor) -> Tensor:
        policy, behavior = self._state_policy, self._behavior
        mistakes, noise = behavior.pop_mistakes(env), behavior.sample_noise(self._rng)
        motions = policy(features, _to_tensor(behavior.estimate_poses(env, self._rng) + mistakes))
        actions: Tensor = policy.decoder(self._add_noise(motions, noise), joints)
        rows = np.flatnonzero(~behavior.follows_teacher & ~mistakes.any((1, 2)))
        if len(rows):
            inputs = self.record["images"][rows]
            if self._config.records_features:
                outputs, _ = self._actor.compute_outputs(_to_tensor(inputs), joints[rows])
            else:
                outputs, _ = _run_actor(self._actor, inputs, joints[rows])
            outputs = self._add_noise(outputs, noise[rows] * self._actor.output_unit)
            actions[rows] = self._actor.compute_actions(outputs, joints[rows])
        return actions


def _run_actor(actor: Actor, images: Array, joints: Tensor) -> tuple[Tensor, Tensor]:
    with use_mixed_precision(torch.device("cpu")):
        image_features = actor.images(torch.from_numpy(images)).float()
    return actor.compute_outputs(image_features, joints)


def _to_tensor(values: Array) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)
