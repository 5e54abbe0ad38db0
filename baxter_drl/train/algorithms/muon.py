"""The Muon optimiser (K. Jordan and others, 2024), which orthogonalises each matrix's step.

torch has one too, but it takes no convolutions and always computes in bfloat16, which most
processors can only emulate.
"""

from collections.abc import Iterable, Mapping

import torch
from torch import Tensor

from baxter_drl.train.hardware import use_mixed_precision

_MOMENTUM = 0.95
_WEIGHT_DECAY = 0.01
_ITERATION_COUNT = 4
_MAX_MUON_SIZE = 10_000_000  # of a matrix; Figure 5's largest would take seconds to orthogonalise
_LARGE_MATRIX_RATE = 0.015  # of the learning rate, as Adam's steps add up over its many inputs


def orthogonalise_matrix(matrix: Tensor) -> Tensor:
    """Return a 2-D `matrix` with its singular values near 1, by Newton-Schulz iteration."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalise_matrix(matrix.T).T
    result = matrix / (matrix.norm() + 1e-7)
    with use_mixed_precision(matrix.device):
        for _ in range(_ITERATION_COUNT):
            square = result @ result.T
            factor = torch.addmm(square, square, square, beta=-4.775, alpha=2.0315)
            result = torch.addmm(result, factor, result, beta=3.4445)
    return result


class Muon(torch.optim.Optimizer):
    """Its steps are about as large as Adam's at the same rate."""

    def __init__(self, matrices: Iterable[Tensor], momentum: float = _MOMENTUM) -> None:
        super().__init__(matrices, {"lr": 0.0})
        self._momentum = momentum

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        [group] = self.param_groups
        for weights in group["params"]:
            state = self.state[weights]
            if not state:
                state["momentum"] = torch.zeros_like(weights)
            state["momentum"].lerp_(weights.grad, 1 - self._momentum)
            nesterov_update = weights.grad.lerp(state["momentum"], self._momentum).flatten(1)
            step_size = 0.2 * group["lr"] * max(nesterov_update.shape) ** 0.5
            weights.mul_(1 - group["lr"] * _WEIGHT_DECAY)
            weights.sub_(
                orthogonalise_matrix(nesterov_update).reshape(weights.shape), alpha=step_size
            )


class HybridOptimizer:
    """Muon for the hidden matrices, and AdamW for the other parameters."""

    def __init__(
        self,
        parameters: Mapping[str, Tensor],
        output_names: tuple[str, ...],
        momentum: float = _MOMENTUM,
    ) -> None:
        """A matrix is hidden unless its name starts with one of `output_names`."""
        self.parameters = list(parameters.values())
        hidden_matrices: list[Tensor] = []
        other_parameters: list[Tensor] = []
        large_matrices: list[Tensor] = []
        for name, parameter in parameters.items():
            if parameter.ndim < 2 or name.startswith(output_names):
                other_parameters.append(parameter)
            elif parameter.numel() > _MAX_MUON_SIZE:
                large_matrices.append(parameter)
            else:
                hidden_matrices.append(parameter)
        self._optimizers: dict[str, torch.optim.Optimizer] = {
            "muon": Muon(hidden_matrices, momentum),
            "adam": torch.optim.AdamW(other_parameters, betas=(0.9, 0.98), fused=True),
        }
        if large_matrices:
            self._optimizers["large"] = torch.optim.AdamW(large_matrices, fused=True)

    def get_components(self, prefix: str = "") -> dict[str, torch.optim.Optimizer]:
        """Return the optimisers, by their names in a checkpoint."""
        return {prefix + name: optimizer for name, optimizer in self._optimizers.items()}

    def apply_step(self, loss: Tensor, learning_rate: float) -> None:
        """Take one step down the gradient of `loss`, whose norm is clipped at 1."""
        for parameter in self.parameters:
            parameter.grad = None
        loss.backward(inputs=self.parameters)
        torch.nn.utils.clip_grad_norm_(self.parameters, 1.0, foreach=True)
        for name, optimizer in self._optimizers.items():
            factor = _LARGE_MATRIX_RATE if name == "large" else 1
            optimizer.param_groups[0]["lr"] = learning_rate * factor
            optimizer.step()
