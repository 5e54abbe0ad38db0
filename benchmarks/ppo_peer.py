"""Our PPO against Stable-Baselines3's on Pendulum, with the same sizes, batches and steps."""

import importlib
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import gymnasium
import numpy as np
import torch

from baxter_drl.arrays import Array
from baxter_drl.config.loading import load_config
from benchmarks.plain_ppo import MlpLearner

PEER = "stable-baselines3==2.9.2"
_TASK, _SEEDS, _EPISODES = "Pendulum-v1", range(5), range(1000, 1050)
_ENVIRONMENTS, _TICKS, _ROUNDS, _WIDTHS = 8, 256, 40, [64, 64]
_PPO: dict[str, Any] = {
    "batch": 128,
    "epochs": 10,
    "clip": 0.2,
    "discount": 0.9,
    "gae_lambda": 0.95,
}
_PPO |= {"learning_rate": 1e-3, "critic_learning_rate": 1e-3, "kl": 0.02, "noise": 1.0}
_PPO |= {"first_learning_rate": 2.5e-5}

Controller = Callable[[Array], Array]


def train_ours(seed: int) -> Controller:
    """Return our policy. The pendulum is one arm, whose grip does nothing."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    settings = load_config().training.ppo.model_copy(update=_PPO)
    learner = MlpLearner([3, *_WIDTHS, 2], 10, settings)
    envs = gymnasium.make_vec(_TASK, _ENVIRONMENTS, vector_kwargs={"autoreset_mode": "SameStep"})
    observations, _ = envs.reset(seed=int(rng.integers(10**5)))
    for number in range(1, _ROUNDS + 1):
        for _ in range(_TICKS):
            actions = learner.sample_actions(observations[:, None], rng)
            observations, rewards, terminated, truncated, _ = envs.step(actions[:, 0, :1])
            learner.record_results(rewards, terminated, truncated)
        learner.update_networks(number / _ROUNDS, rng)
    return lambda observation: learner.compute_means(observation[None, None])[0, 0, :1]


def train_peer(seed: int) -> Controller:
    """Return Stable-Baselines3's policy."""
    library = import_peer_library()
    envs = library.common.vec_env.DummyVecEnv([lambda: gymnasium.make(_TASK)] * _ENVIRONMENTS)
    shared = [_PPO[key] for key in ("batch", "epochs", "discount", "gae_lambda", "clip")]
    sizes = {"net_arch": _WIDTHS, "activation_fn": torch.nn.ReLU}
    model = library.PPO(
        "MlpPolicy", envs, _PPO["learning_rate"], _TICKS, *shared, policy_kwargs=sizes, seed=seed
    )
    model.learn(_ENVIRONMENTS * _TICKS * _ROUNDS)
    return lambda observation: model.predict(observation, deterministic=True)[0]


def measure_mean_return(controller: Controller) -> float:
    """Return the mean over 50 episodes."""
    env, total = gymnasium.make(_TASK), 0.0
    for seed in _EPISODES:
        (observation, _), truncated = env.reset(seed=seed), False
        while not truncated:
            observation, reward, _, truncated, _ = env.step(controller(observation))
            total += float(reward)
    return total / len(_EPISODES)


def import_peer_library() -> ModuleType:
    """Return Stable-Baselines3, installed beside our environment, whose torch it shares."""
    home = Path(sys.prefix).parent / PEER.replace("==", "-")
    if not home.exists():
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
        subprocess.run([*install, f"--target={home}", PEER], check=True)
    sys.path.append(str(home))
    return importlib.import_module("stable_baselines3")


def main() -> None:
    torch.set_num_threads(1)
    print("| PPO | Return for each training seed | Median |\n|---|---|---|")
    for name, train in (("ours", train_ours), (PEER, train_peer)):
        controllers = [train(seed) for seed in _SEEDS]
        returns = [measure_mean_return(controller) for controller in controllers]
        each = ", ".join(f"{value:.0f}" for value in returns)
        print(f"| {name} | {each} | {np.median(returns):.0f} |", flush=True)


if __name__ == "__main__":
    main()
