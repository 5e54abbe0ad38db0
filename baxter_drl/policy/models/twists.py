"""A network's outputs as encoded motions: for each arm, a twist in symlog and a grip's logit.

An error or noise of constant size in that encoding is in proportion to the speed, down to a floor.
"""

import torch
from torch import Tensor, nn

from baxter_drl.config.task import Task
from baxter_drl.policy.models.layers import apply_symexp, apply_symlog, register_constants
from baxter_drl.robot.constants import JOINT_COUNT
from baxter_drl.robot.kinematics import TWIST_SIZE
from baxter_drl.task.motion import convert_motions_to_actions, create_motion_constants

MOTION_SIZE = TWIST_SIZE + 1
_TWIST_UNIT = 0.08  # of full speed
_MAX_ENCODED_TWIST = 4


def encode_motions(motions: Tensor) -> Tensor:
    """Return the encoding of (B, 2, 7) `motions`."""
    twists = apply_symlog(motions[..., :TWIST_SIZE] / _TWIST_UNIT)
    return torch.cat([twists, motions[..., TWIST_SIZE:]], -1)


class MotionDecoder(nn.Module):
    """From (B, 2, 7) encoded motions and (B, 5, 16) joint histories to (B, 16) actions."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        register_constants(self, **create_motion_constants(task))

    def forward(self, outputs: Tensor, joints: Tensor) -> Tensor:
        encoded_twists = outputs[..., :TWIST_SIZE].clamp(-_MAX_ENCODED_TWIST, _MAX_ENCODED_TWIST)
        halves = (apply_symexp(encoded_twists) * _TWIST_UNIT).split(3, -1)
        limited = [half / half.norm(dim=-1, keepdim=True).clamp(min=1) for half in halves]
        motions = torch.cat([*limited, outputs[..., TWIST_SIZE:]], -1)
        angles = joints[:, -1, :JOINT_COUNT].reshape(-1, 2, 7)
        return convert_motions_to_actions(motions, angles, dict(self.named_buffers()), torch)
