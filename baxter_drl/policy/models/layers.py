"""Layers and encodings that several networks use."""

import itertools
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from baxter_drl.arrays import Array


def create_mlp(*widths: int, last_activation: type[nn.Module] = nn.ReLU) -> nn.Sequential:
    """Return linear layers between the `widths`, each followed by an activation."""
    layers: list[nn.Module] = []
    for input_width, output_width in itertools.pairwise(widths):
        layers += [nn.Linear(input_width, output_width), nn.ReLU()]
    layers[-1] = last_activation()
    return nn.Sequential(*layers)


def register_constants(module: nn.Module, **arrays: Array) -> None:
    """Add buffers that follow `module` to its device, but are no part of its weights."""
    for name, array in arrays.items():
        module.register_buffer(name, torch.tensor(array, dtype=torch.float32), persistent=False)


def apply_symlog(values: Tensor) -> Tensor:
    """Return sign(x) log(1 + |x|), which resolves both millimetres and decimetres."""
    return torch.sign(values) * torch.log(1 + values.abs())


def apply_symexp(values: Tensor) -> Tensor:
    """Return the inverse of `apply_symlog`."""
    return torch.sign(values) * (torch.exp(values.abs()) - 1)


class ArmPairMlp(nn.Module):
    """From (B, 2, inputs) to (B, 2, outputs), with the same weights for both arms.

    Half of each arm's first hidden layer is computed from the other arm's inputs.
    """

    def __init__(self, input_width: int, widths: Sequence[int], output_width: int) -> None:
        super().__init__()
        self.embedding = nn.Sequential(nn.Linear(input_width, widths[0] // 2), nn.ELU())
        self.body = nn.Sequential()
        hidden_widths = (widths[0] // 2 * 2, *widths[1:])
        for layer_widths in itertools.pairwise(hidden_widths):
            self.body.extend([nn.Linear(*layer_widths), nn.ELU()])
        self.output = nn.Linear(hidden_widths[-1], output_width)
        with torch.no_grad():
            for layer in self.modules():
                if isinstance(layer, nn.Linear):
                    gain = 0.05 if layer is self.output else 1.2
                    layer.weight.normal_(std=gain / layer.in_features**0.5)
                    layer.bias.zero_()

    def forward(self, inputs: Tensor) -> Tensor:
        embeddings = self.embedding(inputs)
        return self.output(self.body(torch.cat([embeddings, embeddings.flip(1)], -1)))
