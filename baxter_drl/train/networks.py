"""The networks that a run trains, and that its rollout workers have copies of."""

import torch
from torch import nn

from baxter_drl.arrays import Array
from baxter_drl.config.loading import Config
from baxter_drl.policy.export import load_actor
from baxter_drl.policy.models.actor import Actor
from baxter_drl.policy.models.factory import create_actor
from baxter_drl.policy.models.state_policy import StatePolicy
from baxter_drl.policy.onnx_file import PRETRAINED

Weights = dict[str, Array]


class Networks(nn.Module):
    """The actor and the state policy, which is either its last part or its teacher."""

    def __init__(self, actor: Actor) -> None:
        super().__init__()
        self.actor = actor
        self.state_policy = actor.state_policy or StatePolicy(actor.task, actor.sizes.state_policy)

    def get_weights(self, includes_actor: bool = True) -> Weights:
        """Return the weights of the state policy and, with `includes_actor`, of the actor."""
        return {
            name: tensor.cpu().numpy()
            for name, tensor in self.state_dict().items()
            if includes_actor or not name.startswith("actor.")
        }

    def load_weights(self, weights: Weights) -> None:
        """Take the result of `get_weights`."""
        tensors = {name: torch.tensor(array) for name, array in weights.items()}
        self.load_state_dict(tensors, strict=False)


def create_networks(config: Config) -> Networks:
    """Return untrained networks, in evaluation mode."""
    return Networks(create_actor(config.task, config.training.network)).eval()


def load_shipped_perception(actor: Actor) -> None:
    """Copy the shipped tensors whose names and shapes `actor` has, except the state policy's."""
    shapes = {name: tensor.shape for name, tensor in actor.state_dict().items()}
    shipped = {
        name: tensor
        for name, tensor in load_actor(PRETRAINED).state_dict().items()
        if shapes.get(name) == tensor.shape and not name.startswith("state_policy.")
    }
    actor.load_state_dict(shipped, strict=False)


@torch.no_grad()
def encode_images(actor: Actor, images: Array) -> Array:
    """Return the image encoder's float16 outputs for (N, 2, H, W, 3) `images`."""
    return actor.images(torch.from_numpy(images).to(actor.places.device)).half().cpu().numpy()
