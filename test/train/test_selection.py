import numpy as np

from baxter_drl.train.selection import is_significantly_worse


def count_rejections(success_rate, top_success_rate):
    """Return how many of 200 validations of 128 episodes keep the earlier policy."""
    samples = np.random.default_rng(0).random((200, 2, 128))
    scores = (samples < np.array([[success_rate], [top_success_rate]])).astype(float)
    return sum(is_significantly_worse(*pair.tolist()) for pair in scores)


def test_noise_does_not_keep_an_earlier_policy():
    assert count_rejections(0.9, 0.9) <= 10


def test_a_policy_that_got_worse_is_not_selected():
    assert count_rejections(0.7, 0.9) >= 190


def test_a_consistent_loss_of_time_counts_and_the_first_policy_is_always_selected():
    assert is_significantly_worse([0.80, 0.82, 0.79], [0.85, 0.86, 0.85])
    assert not is_significantly_worse([0, 0, 0], [])
