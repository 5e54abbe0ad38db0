"""The supervised losses."""

import torch
from torch import Tensor
from torch.nn import functional

from baxter_drl.policy.models.actor import Actor

MATING_RANGE = 0.05  # m between the mating frames
_VIEW_UNIT = 0.003  # m; about a pixel
_GRIP_WEIGHT = 0.3


def compute_output_loss(outputs: Tensor, labels: Tensor, output_unit: float = 1.0) -> Tensor:
    """Return the loss of (B, 2, n) `outputs`, of which each arm's last is a grip's logit."""
    grip_loss = functional.binary_cross_entropy_with_logits(
        outputs[..., -1], (labels[..., -1] > 0).float()
    )
    values, targets = outputs[..., :-1] / output_unit, labels[..., :-1] / output_unit
    return functional.smooth_l1_loss(values, targets, beta=0.1) + _GRIP_WEIGHT * grip_loss


def compute_pose_loss(actor: Actor, encoded_poses: Tensor, true_poses: Tensor) -> Tensor:
    """Return the loss of the actor's (B, 3, 6) estimate against `Situation.part_poses`."""
    targets = actor.encode_poses(true_poses)
    errors = functional.smooth_l1_loss(encoded_poses, targets, beta=0.1, reduction="none")
    # The offset as the parts meet decides the episode, and is the hardest thing to see.
    is_mating = true_poses[:, 2, :3].norm(dim=1, keepdim=True) < MATING_RANGE
    # Each camera looks obliquely along its part, and so sees a sum of the gap and the vertical
    # offset. A loss on each sum teaches each view by itself.
    gap_error, _, height_error = (actor.decode_poses(encoded_poses.clamp(-4, 4)) - true_poses)[
        :, 2, :3
    ].T
    view_errors = torch.stack([gap_error + height_error, gap_error - height_error], 1) / _VIEW_UNIT
    view_loss = (is_mating * torch.log1p(view_errors.square()) / 2).mean()
    return errors.mean() / 2 + (is_mating * errors[:, 2, :3]).mean() + view_loss
