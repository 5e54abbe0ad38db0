import numpy as np
import pytest
import torch

from baxter_drl.train.algorithms.ppo import (
    compute_advantages,
    compute_clipped_loss,
    compute_entropy,
    compute_log_probability,
    sample_actions,
)
from benchmarks import ppo_peer


def test_advantages_by_hand_with_a_termination_and_a_truncation():
    rewards, values = np.array([[1.0, 2, 3, 4]]), np.array([[0.5, 1, 2, 8]])
    terminated, truncated = (
        np.array([[False, True, False, False]]),
        np.array([[False, False, False, True]]),
    )
    result = compute_advantages(
        rewards, values, terminated, truncated, discount=0.5, gae_lambda=0.5
    )
    # The ending stops the sum. The truncated step's value stands for all that would have followed.
    assert result.tolist() == [[1 + 0.5 * 1 - 0.5 + 0.25 * 1, 2 - 1, 3 + 0.5 * 8 - 2, 0]]


def test_probability_ratios_and_the_entropy_match_torchs_distributions():
    torch.manual_seed(0)
    old, new, sampled_actions = torch.randn(3, 5, 2, 7).double()

    old_std, new_std = torch.rand(2, 6).double() + 0.1

    def create_distributions(means, std):
        twists = torch.distributions.Normal(means[..., :6], std)
        return twists, torch.distributions.Bernoulli(logits=means[..., 6])

    def compute_reference(means, std):
        twists, grips = create_distributions(means, std)
        closed = (sampled_actions[..., 6] > 0).double()
        return twists.log_prob(sampled_actions[..., :6]).sum((1, 2)) + grips.log_prob(closed).sum(1)

    ours = compute_log_probability(new, sampled_actions, new_std.log())
    ours -= compute_log_probability(old, sampled_actions, old_std.log())
    expected = compute_reference(new, new_std) - compute_reference(old, old_std)
    torch.testing.assert_close(ours, expected)
    entropy = sum(part.entropy().sum() for part in create_distributions(new, new_std)) / len(new)
    torch.testing.assert_close(compute_entropy(new, new_std.log()), entropy)


@pytest.mark.parametrize(
    ("ratio", "advantage", "gradient"), [(1.1, 1, -1), (1.3, 1, 0), (0.7, -1, 0), (1.3, -1, 1)]
)
def test_the_clip_stops_only_a_gain_that_went_too_far(ratio, advantage, gradient):
    ratio = torch.tensor([ratio], requires_grad=True)
    compute_clipped_loss(ratio, torch.tensor([advantage]), 0.2).backward()
    assert ratio.grad.item() == gradient


def test_exploration_has_the_distribution_that_the_ratios_assume():
    means = np.tile([[0.2, -0.5, 1.0]], (20_000, 1, 1))
    sampled_actions = sample_actions(means, np.array([0.1, 0.3]), np.random.default_rng(0))[:, 0]
    assert sampled_actions[:, :2].mean(0) == pytest.approx([0.2, -0.5], abs=0.01)
    assert sampled_actions[:, :2].std(0) == pytest.approx([0.1, 0.3], rel=0.03)
    assert (sampled_actions[:, 2] > 0).mean() == pytest.approx(1 / (1 + np.exp(-1)), abs=0.01)


def test_it_learns_to_swing_up_a_pendulum():
    torch.set_num_threads(1)
    assert (
        ppo_peer.measure_mean_return(ppo_peer.train_ours(seed=0)) > -300
    )  # standing still gives about -1,200
