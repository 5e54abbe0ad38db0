"""Rollouts on one worker and on two, and PPO from state against Stable-Baselines3's.

Both PPOs have two processes of environments, MLPs of the same widths, and the same rounds, batches
and epochs.
"""

import contextlib
import functools
import time
from collections.abc import Iterator
from pathlib import Path

import gymnasium
import numpy as np

from baxter_drl.config.loading import Config, load_config
from baxter_drl.train.algorithms.assembly_ppo import AssemblyPpo
from baxter_drl.train.networks import create_networks
from baxter_drl.train.rollouts.collector import RolloutState
from baxter_drl.train.rollouts.pool import WorkerPool
from baxter_drl.train.schedule import Round, Stage
from benchmarks.ppo_peer import PEER, import_peer_library
from benchmarks.timing.rows import Rows

_TURNS = 3  # that one worker and two take, as a machine's speed drifts


def _measure_ours(config: Config, rounds: int) -> Iterator[tuple[float, float]]:
    """Yield each round's steps a second, of the rollouts alone and with the update."""
    networks, rng = create_networks(config), np.random.default_rng(0)
    learner, size = AssemblyPpo(networks, config), config.training.ppo.round_steps
    state: RolloutState = {}
    with contextlib.closing(WorkerPool(config)) as workers:
        for number in range(1 + rounds):
            current = Round(number, Stage("ppo", False, 1, size), size, 0.5, 0.5, 0.5)
            start_time = time.monotonic()
            exploration = learner.create_exploration_config(current)
            steps, state = workers.collect_steps(networks, exploration, size, number, state)
            collected = time.monotonic()
            learner.update_networks(steps, current, rng)
            if number:  # the first round starts the workers
                yield size / (collected - start_time), size / (time.monotonic() - start_time)


def _measure_peer(config: Config) -> float:
    library, settings, sizes = import_peer_library(), config.training.ppo, config.training.network
    make = functools.partial(
        gymnasium.make,
        "baxter_drl:BaxterAssembly-v0",
        randomize=True,
        observation_mode="state",
        normalize_actions=True,
    )
    envs = library.common.vec_env.SubprocVecEnv([make] * 2, "spawn")
    design = {"net_arch": {"pi": sizes.state_policy, "vf": sizes.critic}}
    schedule = settings.round_steps // 2, settings.batch, settings.epochs
    model = library.PPO("MlpPolicy", envs, 1e-4, *schedule, policy_kwargs=design)
    envs.reset()  # waits for the processes
    start_time = time.monotonic()
    model.learn(settings.round_steps)
    rate = settings.round_steps / (time.monotonic() - start_time)
    envs.close()
    return rate


def measure_rows(_: Path) -> Rows:
    """Yield this group's rows."""
    pools = (_measure_ours(load_config(workers=count), _TURNS) for count in (1, 2))
    (one, _one), (two, ours) = np.median([*zip(*pools, strict=True)], 0)
    figure = f"{two / one:.2f} times: {two:.0f} against {one:.0f}"
    yield "Steps a second of two rollout workers, against one", figure, "1.8 times"
    theirs = _measure_peer(load_config())
    figure = f"{ours / theirs:.1f} times: {ours:.0f} against {theirs:.0f}"
    yield f"PPO's samples a second, against {PEER}", figure, "2 times"
