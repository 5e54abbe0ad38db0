import numpy as np
import pytest

from baxter_drl.envs.batched import BatchedEnv
from baxter_drl.policy.export import load_actor
from baxter_drl.policy.runtime import Policy
from baxter_drl.sim.protocol import Views
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.task.expert import Expert
from baxter_drl.train.curriculum import create_uniform_probabilities
from baxter_drl.train.networks import Networks
from baxter_drl.train.rollouts.behavior import ExplorationConfig
from baxter_drl.train.rollouts.collector import Collector

ROUND_TICKS = 8  # far fewer than an episode has
NETWORKS = Networks(load_actor(Policy("pretrained")))
MISTAKES = {"insertion_error_share": 0.5, "grasp_error_share": 0.5}
STARTS = {"start_probabilities": create_uniform_probabilities(0.9)}
PPO = {"action_std": (0.2,) * 6, "retry_share": 0.5, "failures": ((7, 0.8),), **STARTS}
DAGGER = {"teacher_share": 0.5, "action_noise": 0.3, "post_success_steps": 3, **STARTS, **MISTAKES}


def create_collector(task, has_cameras):
    env = BatchedEnv(task, "mujoco", 2, Conditions(randomize=True), Views(has_cameras))
    return Collector(env, NETWORKS, max_steps=130)


def test_episodes_outlast_short_rounds_and_finish(task):
    collector, state, finish_ticks = create_collector(task, False), {}, []
    for seed in range(24):
        rng = np.random.default_rng(seed)
        config = ExplorationConfig(teacher_share=1)
        steps, state = collector.collect_steps(config, ROUND_TICKS, rng, state)
        assert (steps["truncated"] | steps["terminated"])[:, -1].all()
        finish_ticks += steps["episode_ticks"][steps["finished"] & steps["assembled"]].tolist()
    assert len(finish_ticks) >= 2
    assert min(finish_ticks) > 3 * ROUND_TICKS


@pytest.mark.parametrize(
    "config",
    [
        ExplorationConfig(**DAGGER),
        ExplorationConfig(**PPO, **MISTAKES),
        ExplorationConfig(uses_cameras=True, appearance_period=5, **DAGGER),
        ExplorationConfig(uses_cameras=True, **PPO),
    ],
    ids=["cloning", "ppo from state", "imitation", "ppo from cameras"],
)
def test_a_new_collector_continues_exactly_from_the_state(task, config):
    original = create_collector(task, config.uses_cameras)
    _, state = original.collect_steps(config, 20, np.random.default_rng(0), {})
    expected, actual = (
        collector.collect_steps(config, 15, np.random.default_rng(1), state)
        for collector in (original, create_collector(task, config.uses_cameras))
    )
    np.testing.assert_equal(actual, expected)


@pytest.mark.parametrize(
    "config", [ExplorationConfig(**PPO), ExplorationConfig(uses_cameras=True, **DAGGER)]
)
def test_only_the_warm_start_asks_the_expert(task, config, monkeypatch):
    collector = create_collector(task, config.uses_cameras)
    monkeypatch.delattr(Expert, "compute_motions")
    steps, _ = collector.collect_steps(config, 3, np.random.default_rng(0), {})
    assert "labels" not in steps
