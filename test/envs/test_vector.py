import copy
import functools
from contextlib import closing

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from baxter_drl.envs.vector import AssemblyVectorEnv
from baxter_drl.errors import UserError
from baxter_drl.task.expert import Expert

make_vector_env = functools.partial(gymnasium.make_vec, "baxter_drl:BaxterAssembly-v0")


def compute_expert_actions(envs):
    return Expert(envs.batch.task).compute_actions(envs.batch.situation, envs.batch.joint_history)


def assert_close(actual, expected):
    if isinstance(expected, dict | tuple):
        for key in expected if isinstance(expected, dict) else range(len(expected)):
            assert_close(actual[key], expected[key])
    else:
        assert np.allclose(actual, expected, atol=1e-5)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("observation_mode", ["state", "cameras"])
def test_the_batch_gives_what_separate_environments_do(mode, observation_mode):
    options = {"randomize": True, "config": {"task": {"max_steps": 4}}}
    options["observation_mode"] = observation_mode
    native = make_vector_env(3, autoreset_mode=mode, **options)
    separate = make_vector_env(3, "sync", {"autoreset_mode": mode}, **options)
    assert isinstance(native, AssemblyVectorEnv)
    assert native.observation_space == separate.observation_space
    assert_close(native.reset(seed=5), separate.reset(seed=5))
    truncation_count = 0
    for _ in range(11):
        actions = compute_expert_actions(native)
        *results, info = native.step(actions)
        *expected_results, expected_info = separate.step(actions)
        assert_close(tuple(results), tuple(expected_results))
        assert_close(info["state"], expected_info["state"])
        if "final_obs" in expected_info:
            assert_close(tuple(info["final_obs"]), tuple(expected_info["final_obs"]))
        truncation_count += results[3].sum()
    assert truncation_count == 6


@pytest.mark.parametrize("sim", ["mujoco", "gazebo"])
def test_episodes_end_and_restart_independently(sim):
    with closing(make_vector_env(2, sim=sim, observation_mode="state")) as envs:
        envs.reset(seed=[1, 2])
        success_counts, step_counts = np.zeros(2), np.zeros(2)
        for _ in range(100):
            *_, terminated, _, info = envs.step(compute_expert_actions(envs))
            assert (terminated == info["is_success"]).all()
            success_counts += terminated
            step_counts = (step_counts + 1) * info["_is_success"]
            assert (envs.batch.ticks == step_counts).all()
        assert success_counts.tolist() == [1, 1]


def test_a_reset_mask_leaves_the_other_episodes_and_a_copy_continues_them():
    envs = make_vector_env(2, observation_mode="state", rough=True)
    envs.reset(seed=0)
    before = [envs.step(compute_expert_actions(envs))[0] for _ in range(3)][-1]
    after, _ = envs.reset(options={"reset_mask": np.array([True, False])})
    assert (before != after).any(1).tolist() == [True, False]
    actions = compute_expert_actions(envs)
    assert_close(copy.deepcopy(envs).step(actions)[:2], envs.step(actions)[:2])


def test_wrong_sizes_are_refused():
    with pytest.raises(UserError, match="num_envs is 5000"):
        make_vector_env(5000)
    envs = make_vector_env(2, observation_mode="state")
    with pytest.raises(UserError, match="call reset first"):
        envs.step(np.zeros((2, 16)))
    with pytest.raises(UserError, match=r"give shape \(2, 16\)"):
        envs.step(np.zeros(16))
