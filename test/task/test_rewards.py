"""Policies that are bad on purpose, in the real environment."""

import numpy as np
import pytest

from baxter_drl.envs.single import AssemblyEnv
from baxter_drl.robot import kinematics
from baxter_drl.robot.constants import CLOSED
from baxter_drl.task.terminations import Ending
from support import (
    compute_expert_action,
    create_idle_action,
    drive_until,
    get_ending,
    get_situation,
)


@pytest.fixture(scope="module")
def env():
    env = AssemblyEnv(observation_mode="state")
    yield env
    env.close()


def create_translation(env, velocity, grippers):
    """Return the action that moves both hands along a direction of the base frame."""
    frames = kinematics.compute_joint_frames(
        env.batch.joint_angles[0], kinematics.get_link_matrices(env.task.arm_mounts)
    )
    twists = np.hstack([np.array(velocity) @ frames[:, 6, :3, :3], np.zeros((2, 3))])
    velocities = kinematics.compute_joint_velocities(twists, frames, np.zeros((2, 7)), np.eye(6))
    return np.append(velocities, [grippers] * 2)


def stay_idle(env):
    while True:
        yield create_idle_action()


def approach_repeatedly(env):
    while True:
        for _ in range(10):
            yield np.append(compute_expert_action(env)[:14], [0, 0])
        for _ in range(6):
            yield create_translation(env, (0, 0, 0.15), 0)


def grasp_repeatedly(env):
    while True:
        while not all(get_situation(env).held):
            yield compute_expert_action(env) * (
                [0] * 14 + [1] * 2 if any(get_situation(env).held) else 1
            )
        for _ in range(4):
            yield create_idle_action()


def hover_repeatedly(env):
    while not (get_situation(env).carried and get_situation(env).depth > -0.05):
        yield compute_expert_action(env)
    distant_angles = get_situation(env).state.angles
    while True:
        while get_situation(env).depth < -0.02:
            yield compute_expert_action(env)
        for _ in range(8):
            back = 2 * (distant_angles - get_situation(env).state.angles)
            yield np.append(back, [CLOSED] * 2)


def finish_assembly(env):
    while True:
        yield compute_expert_action(env)


def collect_rewards(env, policy):
    env.reset(seed=3)
    actions, rewards = policy(env), []
    while get_ending(env) is None:
        _, reward, _, _, info = env.step(next(actions))
        assert reward == sum(info["reward_terms"].values())
        rewards.append(reward)
    return np.array(rewards)


@pytest.mark.parametrize(
    ("policy", "reached_term"),
    [
        (stay_idle, None),
        (approach_repeatedly, "grasp_approach"),
        (grasp_repeatedly, "grasp"),
        (hover_repeatedly, "hover"),
    ],
)
def test_no_loop_earns_twice_or_as_much_as_finishing(env, policy, reached_term):
    finished = collect_rewards(env, finish_assembly).sum()
    rewards = collect_rewards(env, policy)
    assert (get_ending(env), len(rewards)) == (Ending.TIMED_OUT, 600)
    assert reached_term is None or env.batch.tracker.get_totals()[reached_term] > 0
    assert rewards.sum() < finished - 9
    assert rewards[100:].sum() < 0.05


def test_finishing_pays_all_five_rewards_and_no_penalty(env):
    collect_rewards(env, finish_assembly)
    *rewards, workspace, drop = env.batch.tracker.get_totals().values()
    assert get_ending(env) is Ending.ASSEMBLED
    assert min(rewards) > 0
    assert workspace == drop == 0


def test_letting_go_in_the_air_is_a_drop(env):
    env.reset(seed=3)
    drive_until(env, lambda now: min(now.heights) > 0.04)
    *_, terminated, _, info = env.step(create_idle_action())
    assert (terminated, info["ending"]) == (True, Ending.DROPPED)
    assert info["reward_terms"]["drop_penalty"] == -5


def test_leaving_the_workspace_ends_the_episode(env):
    env.reset(seed=3)
    while get_ending(env) is None:
        env.step(create_translation(env, (0, 0, 0.2), 0))
    assert get_ending(env) is Ending.LEFT_WORKSPACE
    assert env.batch.tracker.get_totals()["workspace_penalty"] == -5
