"""The compact design's critic, which sees what only a simulator knows."""

from torch import Tensor, nn

from baxter_drl.config.training import Network
from baxter_drl.policy.models.layers import ArmPairMlp
from baxter_drl.policy.models.state_policy import INPUT_COUNT

PRIVILEGED_FEATURE_COUNT = INPUT_COUNT + 44  # of one arm: see `train.rollouts.privileged`


class PrivilegedCritic(nn.Module):
    """From a batch's (B, 2, PRIVILEGED_FEATURE_COUNT) `privileged` features to (B,) values."""

    def __init__(self, sizes: Network) -> None:
        super().__init__()
        self.mlp = ArmPairMlp(PRIVILEGED_FEATURE_COUNT, sizes.critic, 1)

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        return self.mlp(batch["privileged"]).mean((1, 2))
