"""What RL libraries do to an environment: copy it, fork it, and call it from other threads."""

import copy
import functools
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import gymnasium
import numpy as np
import pytest

make_env = functools.partial(gymnasium.make, "baxter_drl:BaxterAssembly-v0")
ACTION = np.array([0.2] * 14 + [100, 100], np.float32)


def copy_by_pickle(env):
    return pickle.loads(pickle.dumps(env))


def assert_same_observation(actual, expected):
    assert expected["left_image"].std() > 10
    for name in expected:
        assert abs(actual[name].astype(float) - expected[name]).mean() < 0.01, name


@pytest.mark.parametrize("copy_env", [copy.deepcopy, copy_by_pickle])
@pytest.mark.parametrize("step_count", [None, 0, 4])
def test_a_mujoco_copy_continues_exactly_as_the_original(copy_env, step_count):
    env = make_env(randomize=True)
    if step_count is not None:
        env.reset(seed=3)
        for _ in range(step_count):
            env.step(ACTION)
    duplicate = copy_env(env)
    if step_count is None:
        env.reset(seed=3)
        duplicate.reset(seed=3)
    expected_steps = [env.step(ACTION) for _ in range(3)]
    env.close()
    for expected_observation, expected_reward, *_ in expected_steps:
        observation, reward, *_ = duplicate.step(ACTION)
        np.testing.assert_equal(observation, expected_observation)
        assert reward == expected_reward


@pytest.mark.parametrize(
    ("sim", "context"), [("mujoco", "fork"), ("mujoco", "spawn"), ("gazebo", "fork")]
)
def test_a_subprocess_runs_an_environment_that_the_parent_has_used(sim, context):
    with closing(make_env(sim=sim)) as env:
        first_observation, _ = env.reset(seed=3)
        with closing(gymnasium.vector.AsyncVectorEnv([lambda: env], context=context)) as vector_env:
            # The constructor has closed `env`, which it took for a throwaway instance.
            env.reset(seed=3)
            vector_env.reset_async(seed=3)
            observations, _ = vector_env.reset_wait(timeout=120)
            assert_same_observation({k: v[0] for k, v in observations.items()}, first_observation)
            observations, *_ = vector_env.step(ACTION[None])
        assert_same_observation({k: v[0] for k, v in observations.items()}, env.step(ACTION)[0])


def test_threads_step_environments_that_another_thread_has_reset():
    def run_steps(env):
        return [env.step(ACTION)[0] for _ in range(10)][-1]

    reference_env, *envs = (make_env() for _ in range(3))
    for env in (reference_env, *envs):
        env.reset(seed=3)
    expected_observation = run_steps(reference_env)
    with ThreadPoolExecutor(2) as pool:
        for observation in pool.map(run_steps, envs):
            np.testing.assert_equal(observation, expected_observation)
    for env in envs * 2:
        env.close()


def test_a_gazebo_copy_continues_on_its_own_server():
    with closing(make_env(sim="gazebo", observation_mode="state")) as env:
        env.reset(seed=3)
        env.step(ACTION)
        with closing(copy_by_pickle(env)) as duplicate:
            observation = duplicate.step(ACTION)[0]
        assert np.allclose(env.step(ACTION)[0], observation, atol=2e-3)
