"""The actor, which maps the cameras' images and the joint history to actions."""

import numpy as np
import torch
from torch import Tensor, nn

from baxter_drl.config.task import Task
from baxter_drl.config.training import Network
from baxter_drl.policy.models.image_encoder import ImageEncoder
from baxter_drl.policy.models.layers import (
    apply_symexp,
    apply_symlog,
    create_mlp,
    register_constants,
)
from baxter_drl.policy.models.proprioception import (
    PROPRIOCEPTIVE_FEATURE_COUNT,
    ProprioceptiveFeatures,
)
from baxter_drl.policy.models.state_policy import StatePolicy
from baxter_drl.policy.models.twists import MOTION_SIZE, MotionDecoder
from baxter_drl.task.parts.factory import get_geometry

_POSE_UNITS = np.array([0.005] * 3 + [0.05] * 3)  # m and rad
_MAX_ENCODED_POSE = 6  # 2 m


class Actor(nn.Module):
    """Encoders, then an MLP, a Transformer layer over tokens from both arms, and another MLP.

    A subclass supplies the encoders and the output layers.
    """

    images: nn.Module
    state_policy: StatePolicy | None
    output_size: int  # for each arm; the last output is its grip's logit
    output_unit = 1.0  # a change of an output that matters as much as 1 in an encoded twist
    pose_units: Tensor
    pose_origins: Tensor

    def __init__(self, task: Task, sizes: Network) -> None:
        super().__init__()
        self.task, self.sizes = task, sizes
        # The positional embeddings.
        self.places = nn.Parameter(0.1 * torch.randn(2 * sizes.tokens_per_arm, sizes.token_size))
        self.transformer = nn.TransformerEncoderLayer(
            sizes.token_size,
            4,
            2 * sizes.token_size,
            dropout=0.0,
            batch_first=True,
            norm_first=True,
        )
        # Poses are encoded most finely around a perfect grasp, and around the finish.
        origins = np.zeros((3, 6))
        origins[2, 0] = -get_geometry(task).depth
        register_constants(self, pose_units=_POSE_UNITS, pose_origins=origins)

    def forward(self, images: Tensor, joints: Tensor) -> tuple[Tensor, Tensor]:
        """Return (B, 2, output_size) outputs and (B, 3, 6) encoded part poses."""
        return self.compute_outputs(self.images(images), joints)

    def compute_outputs(self, image_features: Tensor, joints: Tensor) -> tuple[Tensor, Tensor]:
        """Return what `forward` does, given the output of `images`."""
        raise NotImplementedError

    def compute_actions(self, outputs: Tensor, joints: Tensor) -> Tensor:
        """Return the (B, 16) actions that execute `outputs` at the (B, 5, 16) `joints`."""
        raise NotImplementedError

    def convert_motions(self, encoded_motions: Tensor, joints: Tensor) -> Tensor:
        """Return the outputs that give the same actions as (B, 2, 7) `encoded_motions`."""
        return encoded_motions

    def apply_transformer(self, tokens: Tensor) -> Tensor:
        """Return the Transformer layer's output, in the shape of `tokens`."""
        result: Tensor = self.transformer(tokens.reshape(-1, *self.places.shape) + self.places)
        return result.reshape(tokens.shape)

    def encode_poses(self, part_poses: Tensor) -> Tensor:
        """Return the network's encoding of (B, 3, 6) `Situation.part_poses`."""
        return apply_symlog((part_poses - self.pose_origins) / self.pose_units)

    def decode_poses(self, encoded: Tensor) -> Tensor:
        """Return the inverse of `encode_poses`."""
        bounded = encoded.clamp(-_MAX_ENCODED_POSE, _MAX_ENCODED_POSE)
        return apply_symexp(bounded) * self.pose_units + self.pose_origins


class CompactActor(Actor):
    """Both arms share every layer. It estimates the parts' poses, and a state policy acts on them.

    Without `sizes.has_state_policy`, a linear layer on the hidden features gives the motions.
    """

    images: ImageEncoder
    output_size = MOTION_SIZE

    def __init__(self, task: Task, sizes: Network) -> None:
        super().__init__(task, sizes)
        per_arm = sizes.tokens_per_arm * sizes.token_size
        self.images = ImageEncoder(
            task, sizes.channels, sizes.image_features, sizes.normalizes_exposure
        )
        self.proprioceptive_features = ProprioceptiveFeatures(task)
        self.proprioception = nn.ModuleDict(
            {"mlp": create_mlp(PROPRIOCEPTIVE_FEATURE_COUNT, *sizes.proprioception)}
        )
        # A vertical offset of the parts shows only as the difference between the two views.
        self._shared_width = self.images.patch_width * sizes.shares_patches
        self.to_tokens = nn.Sequential(
            create_mlp(
                sizes.image_features + sizes.proprioception[-1] + self._shared_width, *sizes.trunk
            ),
            nn.Linear(sizes.trunk[-1], per_arm),
        )
        self.head = create_mlp(per_arm, *sizes.head, last_activation=nn.ELU)
        if sizes.has_state_policy:
            self.state_policy = StatePolicy(task, sizes.state_policy)
        else:
            self.state_policy = None
            self.motion = nn.Linear(sizes.head[-1], MOTION_SIZE)
            with torch.no_grad():
                self.motion.weight *= 0.1
        self.poses = nn.Linear(2 * sizes.head[-1], 18)
        self.decoder = MotionDecoder(task)

    def compute_outputs(self, image_features: Tensor, joints: Tensor) -> tuple[Tensor, Tensor]:
        with torch.autocast(joints.device.type, enabled=False):
            proprioceptive_features = self.proprioceptive_features(joints)
        inputs = [image_features, self.proprioception["mlp"](proprioceptive_features)]
        if self._shared_width:
            inputs.append(image_features[..., -self._shared_width :].flip(1))
        tokens = self.to_tokens(torch.cat(inputs, -1))
        hidden = self.head(self.apply_transformer(tokens)).float()
        with torch.autocast(joints.device.type, enabled=False):
            poses = self.poses(hidden.flatten(1)).reshape(-1, 3, 6)
            if self.state_policy:
                return self.state_policy(proprioceptive_features, self.decode_poses(poses)), poses
            return self.motion(hidden), poses

    def compute_actions(self, outputs: Tensor, joints: Tensor) -> Tensor:
        return self.decoder(outputs, joints)
