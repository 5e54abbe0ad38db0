"""The image encoder, which both arms share."""

import itertools
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from baxter_drl.config.task import Task
from baxter_drl.task.camera import compute_mating_pixels


def _create_convolution(
    input_width: int, output_width: int, size: int, stride: int
) -> nn.Sequential:
    padding = 0 if size == stride else size // 2
    layer = nn.Conv2d(input_width, output_width, size, stride, padding, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(output_width))


class _ResidualBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        first, second = (_create_convolution(width, width, 3, 1) for _ in range(2))
        self.branch = nn.Sequential(first, nn.ReLU(inplace=True), second)

    def forward(self, feature_maps: Tensor) -> Tensor:
        return torch.relu_(feature_maps + self.branch(feature_maps))


def _create_projection(inputs: int, features: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, features), nn.LayerNorm(features), nn.ReLU())


class ImageEncoder(nn.Module):
    """From (B, 2, H, W, 3) uint8 images to (B, 2, features).

    A ResNet sees the whole image, and three finer layers see the patch where the parts meet.
    """

    def __init__(
        self, task: Task, channels: Sequence[int], features: int, normalizes_exposure: bool
    ) -> None:
        super().__init__()
        self._normalizes_exposure = normalizes_exposure
        self.patch_width = features // 3  # the last of the features
        pixels = task.camera.pixels
        layers = [_create_convolution(3, channels[0], 4, 4), nn.ReLU(inplace=True)]
        side = pixels // 4
        for input_width, output_width in itertools.pairwise(channels):
            layers += [
                _create_convolution(input_width, output_width, 3, 2),
                nn.ReLU(inplace=True),
                _ResidualBlock(output_width),
            ]
            side = (side + 1) // 2
        self.resnet = nn.Sequential(*layers)
        self.summary = _create_projection(channels[-1] * side**2, features - self.patch_width)

        size = np.array([pixels // 16, pixels // 12]) * 4
        corners = np.clip(compute_mating_pixels(task) - size / 2, 0, pixels - size).round()
        self._windows = [  # each arm's columns and rows
            list(map(slice, corner.tolist(), (corner + size).tolist()))
            for corner in corners.astype(int)
        ]
        fine, coarse = channels[0], 2 * channels[0]
        shapes = (3, fine, 2, 2), (fine, coarse, 3, 2), (coarse, coarse, 3, 1)
        self.patch = nn.Sequential(*(_create_convolution(*s).append(nn.ReLU(True)) for s in shapes))
        self.patch_summary = _create_projection(coarse * int(size.prod()) // 16, self.patch_width)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload, unused-ignore]

    def forward(self, images: Tensor) -> Tensor:
        device = images.device.type
        dtype = (
            torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32
        )
        pixels = images.flatten(0, 1).to(dtype)
        if self._normalizes_exposure:
            pixels = pixels * (128 / (pixels[:, ::4, ::4].mean((1, 2, 3), keepdim=True) + 8))
        # The first batch norm takes care of the scale.
        centred = pixels.sub_(128)
        by_arm = [
            centred[arm::2, rows, columns] for arm, (columns, rows) in enumerate(self._windows)
        ]
        patches = torch.stack(by_arm, 1).flatten(0, 1)
        feature_maps = (
            self.resnet(centred.permute(0, 3, 1, 2)),
            self.patch(patches.permute(0, 3, 1, 2)),
        )
        whole, patch = (output.permute(0, 2, 3, 1).flatten(1) for output in feature_maps)
        features = torch.cat([self.summary(whole), self.patch_summary(patch)], -1)
        return features.reshape(-1, 2, features.shape[-1])
