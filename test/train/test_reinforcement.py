"""PPO with no expert and no pretrained weights, on the real environment."""

from pathlib import Path

import numpy as np
import pytest
import torch

from baxter_drl.config.loading import load_config
from baxter_drl.train.algorithms.assembly_ppo import AssemblyPpo
from baxter_drl.train.networks import create_networks
from baxter_drl.train.rollouts.worker import RolloutWorker
from baxter_drl.train.schedule import Round, Stage

REWARD_MODULE = """
from baxter_drl.task.own_rewards import RewardTerm

def compute_advance(task, before, now):
    return (now.hands - before.hands)[..., 0, 3].mean(-1)

advance = RewardTerm(compute_advance, is_batched=True)
"""
EPISODE_STEPS = 8


def train_networks(weight, round_count, env_count, observation="state"):
    """Return the weights before and after, and the hands' mean advance in m in the last round."""
    Path("advance.py").write_text(REWARD_MODULE)
    task = {"own_rewards": [{"function": "advance:advance", "weight": weight}]}
    ppo = {"batch": 128, "first_learning_rate": 2e-3, "learning_rate": 1e-2, "kl": 0.3}
    ppo |= {"curriculum": 0, "observation": observation}
    training = {"warm_start": "none", "episode_steps": EPISODE_STEPS, "batch": 8, "ppo": ppo}
    config = load_config({"task": task | {"camera": {"pixels": 32}}, "training": training})
    torch.manual_seed(0)
    networks, state = create_networks(config), {}
    before = {name: array.copy() for name, array in networks.get_weights().items()}
    learner = AssemblyPpo(networks, config)
    worker = RolloutWorker(config, [config.task] * env_count, env_count, config.task)
    for index in range(round_count):
        current = Round(index, Stage("ppo", False, 1, 1), 1, 0.2, 0.2, 0.2)
        exploration = learner.create_exploration_config(current)
        weights = networks.get_weights()
        steps, state = worker.collect_steps(weights, exploration, 2 * EPISODE_STEPS, [index], state)
        learner.update_networks(steps, current, np.random.default_rng(index))
    return before, networks, steps["episode_return"][steps["finished"]].mean() / weight


@pytest.mark.parametrize("direction", [1, -1])
def test_the_sign_of_a_users_reward_term_decides_where_the_hands_go(direction):
    *_, advance = train_networks(1000 * direction, round_count=8, env_count=24)
    assert direction * advance > 0.015


@pytest.mark.parametrize("observation", ["state", "cameras"])
def test_ppo_changes_every_weight_of_the_network_that_it_trains(observation):
    before, networks, _ = train_networks(1000, 1, 2, observation)
    after = networks.get_weights()
    names = [f"actor.{name}" for name, _ in networks.actor.named_parameters()]
    changed = [name for name in names if (before[name] != after[name]).any()]
    assert changed == [name for name in names if observation == "cameras" or "state_pol" in name]
