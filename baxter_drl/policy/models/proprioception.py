"""What the networks compute from the joint history."""

import numpy as np
import torch
from torch import Tensor, nn

from baxter_drl.config.task import Task
from baxter_drl.geometry.transforms import X_AXIS, create_rotation, invert_transform
from baxter_drl.policy.models.layers import apply_symlog, register_constants
from baxter_drl.robot import kinematics
from baxter_drl.robot.constants import JOINT_COUNT
from baxter_drl.robot.inverse_kinematics import compute_start_angles
from baxter_drl.task.parts.factory import get_geometry
from baxter_drl.task.spaces import HISTORY

PROPRIOCEPTIVE_FEATURE_COUNT = 24 + HISTORY + 6 * (HISTORY - 1)  # of one arm


class ProprioceptiveFeatures(nn.Module):
    """From (B, 5, 16) joint histories to (B, 2, PROPRIOCEPTIVE_FEATURE_COUNT). It has no weights.

    They describe each hand's pose in its approach frame, which faces the other arm.
    Both arms then pose the same problem.
    """

    links: Tensor
    start: Tensor
    base_in_approach_frames: Tensor
    mates: Tensor
    upright_hands: Tensor
    grasp_heights: Tensor
    arms: Tensor

    def __init__(self, task: Task) -> None:
        super().__init__()
        geometry = get_geometry(task)
        register_constants(
            self,
            links=kinematics.get_link_matrices(task.arm_mounts),
            start=compute_start_angles(task),
            base_in_approach_frames=invert_transform(geometry.approach_frames),
            mates=geometry.mating_frames_in_hands[..., 3:],
            upright_hands=geometry.mating_frames_in_hands @ create_rotation(X_AXIS, np.pi),
            grasp_heights=geometry.grasp_frames[:, 2, 3:] - task.assembly.point[2],
            arms=np.array([[1], [-1]]),
        )

    def forward(self, joints: Tensor) -> Tensor:
        angles = joints[..., :JOINT_COUNT].reshape(-1, HISTORY, 2, 7)
        frames = kinematics.compute_joint_frames(angles, self.links, torch)
        hands = self.base_in_approach_frames @ frames[..., kinematics.HAND, :, :]
        hand = hands[:, -1]
        # The axes of the held part, so that they are the same at any lean of the grasp.
        axes = hand @ self.upright_hands
        position, ahead, down = hand[..., :3, 3], axes[..., :3, 0], axes[..., :3, 2]
        mate = (hand @ self.mates)[..., :3, 0]  # the mating point at a perfect grasp
        other = mate.flip(1)
        # The other approach frame faces this one, so its x and y run the opposite way.
        between = torch.cat([-other[..., :2], other[..., 2:]], -1) - mate
        past = (hands[:, :-1] - hands[:, -1:]).permute(0, 2, 1, 3, 4)
        return torch.cat(
            [
                position / 0.15,
                apply_symlog(mate / 0.01) / 2,
                apply_symlog(between / 0.004) / 2,
                apply_symlog((position[..., 2:] - self.grasp_heights) / 0.005) / 2,
                ahead[..., 1:] * 3,
                apply_symlog(torch.cat([ahead[..., 1:], down[..., :2]], -1) / 0.03) / 2,
                self.arms.expand_as(position[..., :1]),
                (angles[:, -1] - self.start) * 0.5,
                (past[..., :3, 3] / 0.04).flatten(2),
                (past[..., :3, 0] / 0.15).flatten(2),
                (joints[..., JOINT_COUNT:].transpose(1, 2) - 150) / 75,
            ],
            -1,
        )
