"""The network that PPO trains from state, and that the deployed actor ends in."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from baxter_drl.config.task import Task
from baxter_drl.policy.models.layers import ArmPairMlp, apply_symlog, register_constants
from baxter_drl.policy.models.proprioception import (
    PROPRIOCEPTIVE_FEATURE_COUNT,
    ProprioceptiveFeatures,
)
from baxter_drl.policy.models.twists import MOTION_SIZE, MotionDecoder

POSE_FEATURE_COUNT = 24  # of one arm
INPUT_COUNT = PROPRIOCEPTIVE_FEATURE_COUNT + POSE_FEATURE_COUNT


class StatePolicy(nn.Module):
    """From the joint history and `Situation.part_poses`, true or estimated, to encoded motions."""

    fine_units: Tensor
    coarse_units: Tensor
    mating_signs: Tensor

    def __init__(self, task: Task, widths: Sequence[int]) -> None:
        super().__init__()
        self.proprioception = ProprioceptiveFeatures(task)
        self.mlp = ArmPairMlp(INPUT_COUNT, widths, MOTION_SIZE)
        self.decoder = MotionDecoder(task)
        register_constants(
            self,
            fine_units=np.array(([0.004] * 3 + [0.05] * 3) * 2),  # m and rad
            coarse_units=np.array([0.08] * 3 + [0.4] * 3 + [0.25] * 3 + [0.6] * 3),
            # To first order, these turn the peg's pose at the socket into the socket's at the peg.
            mating_signs=np.array([[1] * 6, [1, 1, -1] * 2]),
        )

    def compute_pose_features(self, part_poses: Tensor) -> Tensor:
        """Return (B, 2, POSE_FEATURE_COUNT): each arm's grasp and mating pose, on two scales."""
        poses = torch.cat([part_poses[:, :2], part_poses[:, 2:] * self.mating_signs], -1)
        return torch.cat([apply_symlog(poses / self.fine_units) / 2, poses / self.coarse_units], -1)

    def compute_inputs(self, proprioceptive_features: Tensor, part_poses: Tensor) -> Tensor:
        """Return the (B, 2, INPUT_COUNT) inputs of `mlp`, given the (B, 3, 6) `part_poses`."""
        return torch.cat([proprioceptive_features, self.compute_pose_features(part_poses)], -1)

    def forward(self, proprioceptive_features: Tensor, part_poses: Tensor) -> Tensor:
        return self.mlp(self.compute_inputs(proprioceptive_features, part_poses))
