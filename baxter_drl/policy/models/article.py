"""The network of the article's Figure 5, as a baseline."""

import torch
from torch import Tensor, nn

from baxter_drl.config.task import Task
from baxter_drl.config.training import Network
from baxter_drl.policy.models.actor import Actor
from baxter_drl.policy.models.layers import create_mlp
from baxter_drl.policy.models.twists import MotionDecoder
from baxter_drl.robot.constants import CLOSED, JOINT_COUNT, MAX_JOINT_SPEED, READING_COUNT
from baxter_drl.task.motion import join_actions
from baxter_drl.task.spaces import HISTORY

_POOL_SIZES = (4, 4, 2, 2)


def _initialise_layers(module: nn.Module) -> None:
    """With no normalisation, torch's default would shrink the signal in each of the many layers."""
    for layer in module.modules():
        if isinstance(layer, nn.Linear | nn.Conv2d) and layer.bias is not None:
            nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
            nn.init.zeros_(layer.bias)


class _ResidualBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.branch = nn.Conv2d(width, width, 3, padding=1)

    def forward(self, maps: Tensor) -> Tensor:
        return torch.relu(maps + self.branch(maps))


class _ImageEncoder(nn.Module):
    """From (B, 2, H, W, 3) uint8 images to (B, 2, features)."""

    def __init__(self, pixels: int, sizes: Network) -> None:
        super().__init__()
        self._is_large = pixels > 256
        layers: list[nn.Module] = []
        for input_width, output_width, pool in zip(
            (3, *sizes.channels), sizes.channels, _POOL_SIZES, strict=False
        ):
            pooling = nn.MaxPool2d(pool, ceil_mode=True)
            layers += [
                nn.Conv2d(input_width, output_width, 3, padding=1),
                pooling,
                nn.ReLU(),
                _ResidualBlock(output_width),
            ]
            pixels = -(-pixels // pool)
        self.resnet = nn.Sequential(
            *layers, nn.Conv2d(output_width, sizes.image_features, 1), nn.ReLU()
        )
        self.features = sizes.image_features * pixels**2
        _initialise_layers(self)
        first, last = (self.get_parameter(f"resnet.{index}.weight") for index in (0, len(layers)))
        with torch.no_grad():
            first.sub_(first.mean((1, 2, 3), keepdim=True))  # to respond to colour, not to grey
            last.mul_(0.3)  # for the thousands of inputs of the next layer
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload, unused-ignore]

    def forward(self, images: Tensor) -> Tensor:
        pixels = images.flatten(0, 1)
        # A larger array gets new pages from the kernel in every call, which takes most of the time.
        is_split = self._is_large and pixels.is_cpu and not torch.onnx.is_in_onnx_export()
        batches = pixels.split(1) if is_split else [pixels]
        maps = torch.cat([self.resnet((b.float() / 255).permute(0, 3, 1, 2)) for b in batches])
        return maps.reshape(-1, 2, self.features)


class _JointEncoder(nn.Module):
    """An MLP on the 80 numbers of the history."""

    def __init__(self, sizes: Network) -> None:
        super().__init__()
        self.mlp = create_mlp(READING_COUNT * HISTORY, *sizes.proprioception)
        _initialise_layers(self)

    def forward(self, joints: Tensor) -> Tensor:
        return self.mlp(
            torch.cat([joints[..., :JOINT_COUNT], joints[..., JOINT_COUNT:] / CLOSED], -1).flatten(
                1
            )
        )


class ArticleActor(Actor):
    """An arm's outputs are its seven joint velocities and its grip's logit."""

    output_size = 8
    output_unit = 0.1  # rad/s

    def __init__(self, task: Task, sizes: Network) -> None:
        super().__init__(task, sizes)
        self.images = images = _ImageEncoder(task.camera.pixels, sizes)
        self.proprioception = _JointEncoder(sizes)
        tokens = self.places.numel()
        self.to_tokens = create_mlp(
            2 * images.features + sizes.proprioception[-1], *sizes.trunk, tokens
        )
        self.head = create_mlp(tokens, *sizes.head, last_activation=nn.ELU)
        self.motion = nn.Linear(sizes.head[-1], 16)
        self.poses = nn.Linear(sizes.head[-1], 18)
        self.state_policy = None
        self._motion_decoder = MotionDecoder(task)
        with torch.no_grad():
            self.motion.weight *= 0.1

    def compute_outputs(self, image_features: Tensor, joints: Tensor) -> tuple[Tensor, Tensor]:
        features = torch.cat([image_features.flatten(1), self.proprioception(joints)], -1)
        hidden = self.head(self.apply_transformer(self.to_tokens(features)))
        # A policy file must output the parts' poses. Their loss reaches no other weight.
        return self.motion(hidden).reshape(-1, 2, 8), self.poses(hidden.detach()).reshape(-1, 3, 6)

    def compute_actions(self, outputs: Tensor, joints: Tensor) -> Tensor:
        velocities = outputs[..., :7].clamp(-1, 1) * MAX_JOINT_SPEED
        return join_actions(velocities, outputs[..., 7], torch)

    def convert_motions(self, encoded_motions: Tensor, joints: Tensor) -> Tensor:
        velocities = self._motion_decoder(encoded_motions, joints)[:, :JOINT_COUNT]
        return torch.cat([velocities.reshape(-1, 2, 7), encoded_motions[..., -1:]], -1)


class ArticleCritic(nn.Module):
    """Fully connected, on encoders of the actor's design with weights of their own."""

    def __init__(self, task: Task, sizes: Network) -> None:
        super().__init__()
        self.images, self.proprioception = (
            _ImageEncoder(task.camera.pixels, sizes),
            _JointEncoder(sizes),
        )
        inputs = 2 * self.images.features + sizes.proprioception[-1]
        self.body = create_mlp(inputs, *sizes.critic, last_activation=nn.ELU)
        self.value = nn.Linear(sizes.critic[-1], 1)

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        embeddings = self.images(batch["images"]).flatten(1), self.proprioception(batch["joints"])
        return self.value(self.body(torch.cat(embeddings, -1)))[:, 0]
