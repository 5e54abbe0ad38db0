import pytest
import torch

from baxter_drl.train.algorithms.muon import Muon, orthogonalise_matrix


@pytest.mark.parametrize("shape", [(16, 48), (48, 16)])
def test_a_step_keeps_its_directions_and_evens_out_their_sizes(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    uneven = left * torch.logspace(0, -1.5, 16) @ right
    sizes = left.T @ orthogonalise_matrix(uneven).float() @ right.T
    torch.testing.assert_close(sizes, torch.eye(16), atol=0.35, rtol=0)


def test_it_fits_a_convolution():
    torch.manual_seed(0)
    expected, layer = (torch.nn.Conv2d(3, 8, 3, bias=False) for _ in range(2))
    layer.to(memory_format=torch.channels_last)
    optimizer, images = Muon(layer.parameters()), torch.randn(16, 3, 8, 8)
    for rate in torch.linspace(0.05, 0, 200).tolist():
        optimizer.param_groups[0]["lr"] = rate
        optimizer.zero_grad()
        (layer(images) - expected(images).detach()).square().mean().backward()
        optimizer.step()
    torch.testing.assert_close(layer.weight, expected.weight, atol=0.02, rtol=0)
