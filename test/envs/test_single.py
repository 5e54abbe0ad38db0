import gymnasium
import numpy as np
import pytest

from baxter_drl.envs.single import AssemblyEnv
from baxter_drl.errors import UserError
from support import (
    compute_expert_action,
    create_idle_action,
    drive_until,
    get_situation,
    update_task,
)


def test_the_documented_interface():
    env = gymnasium.make("baxter_drl:BaxterAssembly-v0", level="tight", render_mode="rgb_array")
    observation, _ = env.reset(seed=0)
    assert {name: (value.shape, value.dtype) for name, value in observation.items()} == {
        "left_image": ((96, 96, 3), np.uint8),
        "right_image": ((96, 96, 3), np.uint8),
        "joints": ((5, 16), np.float32),
    }
    observation, *_, info = env.step(np.array([0.1] * 14 + [255, 0], np.float32))
    assert (observation["joints"][-1, :15] > observation["joints"][-2, :15]).all()
    assert info["is_success"] is False
    assert info["reward_terms"].keys() == env.unwrapped.task.weights.keys()
    assert env.render().std() > 10
    env.close()


@pytest.mark.parametrize("action", [np.zeros(14), np.full(16, np.nan)])
def test_a_bad_action_is_refused(action):
    env = AssemblyEnv(observation_mode="state")
    env.reset(seed=0)
    with pytest.raises(UserError, match="16 finite numbers"):
        env.step(action)


def test_an_infeasible_task_is_refused(task):
    assembly = task.assembly.model_dump() | {"point": [0.62, 0, task.table.height + 0.01]}
    with pytest.raises(UserError, match=r"task\.assembly\.point"):
        AssemblyEnv(config=update_task(task, assembly=assembly), observation_mode="state")


def test_a_seed_repeats_and_another_differs():
    env = AssemblyEnv(randomize=True)

    def play_episode(seed):
        env.reset(seed=seed)
        return [env.step(compute_expert_action(env))[0] for _ in range(5)][-1]

    first, other, again = play_episode(1), play_episode(2), play_episode(1)
    assert all((first[name] == again[name]).all() for name in first)
    assert not any((first[name] == other[name]).all() for name in first)


def test_blind_images_move_while_the_arms_stand():
    env = AssemblyEnv(blind=True)
    first, _ = env.reset(seed=0)
    later = [env.step(create_idle_action())[0] for _ in range(15)][-1]
    assert np.allclose(first["joints"], later["joints"], atol=0.01)
    assert abs(first["left_image"].astype(int) - later["left_image"]).mean() > 5


def test_a_dropped_frame_repeats_the_one_before():
    env = AssemblyEnv()
    env.reset(seed=0, options={"dropped_frames": 0.5})
    images = np.array([env.step(create_idle_action())[0]["left_image"] for _ in range(30)])
    assert 5 < (images[1:] == images[:-1]).all((1, 2, 3)).sum() < 25


def test_a_slip_tilts_a_lifted_part_in_its_hand():
    env = AssemblyEnv(observation_mode="state")
    env.reset(seed=0, options={"slips": np.array([0.08, 0])})
    drive_until(env, lambda now: min(now.heights) > 0.04)
    assert abs(get_situation(env).part_poses[:2, 4]) == pytest.approx([0.08, 0], abs=0.015)


def test_a_new_appearance_changes_the_images_and_nothing_else():
    env, observations = AssemblyEnv(randomize=True), []
    for period in (0, 1):
        options = {"image_age": 0, "dropped_frames": 0, "appearance_period": period}
        env.reset(seed=3, options=options)
        observations.append(env.step(compute_expert_action(env))[0])
    first, second = observations
    assert (first["joints"] == second["joints"]).all()
    assert abs(first["left_image"].astype(int) - second["left_image"]).mean() > 5


def test_the_state_mode_has_the_same_physics():
    with_cameras, from_state = (
        AssemblyEnv(rough=True),
        AssemblyEnv(rough=True, observation_mode="State"),
    )
    for env in (with_cameras, from_state):
        env.reset(seed=2)
        drive_until(env, lambda situation: situation.carried)
    action = compute_expert_action(from_state)
    (images, *_, expected_info), (vector, *_, info) = (
        with_cameras.step(action),
        from_state.step(action),
    )
    np.testing.assert_equal(info, expected_info)
    assert vector in from_state.observation_space
    assert (vector[:80].reshape(5, 16)[:, :14] == images["joints"][:, :14]).all()
    assert vector[-2:].tolist() == [1, 1]


def test_the_info_has_the_true_state(task):
    env = AssemblyEnv(observation_mode="state")
    state = env.reset(seed=0)[1]["state"]
    assert {name: values.shape for name, values in state.items()} == {
        "joint_angles": (2, 7),
        "gripper_widths": (2,),
        "part_poses": (2, 4, 4),
        "hand_forces": (2, 3),
    }
    assert np.allclose(state["part_poses"][:, 2, 3], task.table.height)
    drive_until(env, lambda situation: situation.carried)
    state = env.step(compute_expert_action(env))[4]["state"]
    assert np.allclose(state["gripper_widths"], 0.025, atol=1e-3)


def test_normalized_actions_span_the_grippers_range():
    env = AssemblyEnv(observation_mode="state", normalize_actions=True)
    assert env.action_space == gymnasium.spaces.Box(-1, 1, (16,))
    env.reset(seed=0)
    for _ in range(8):
        *_, info = env.step([0] * 14 + [1, -1])
    assert np.allclose(info["state"]["gripper_widths"], (0.016, 0.0577), atol=1e-3)


def test_a_dictionary_is_checked_like_a_file():
    assert AssemblyEnv(config={"Task": {"max_steps": 7}}).task.max_steps == 7
    with pytest.raises(UserError, match="did you mean 'max_steps'"):
        AssemblyEnv(config={"task": {"max_step": 7}})


@pytest.mark.parametrize(
    ("options", "message"),
    [({"observation_mode": "pixels"}, "use cameras or state"), ({"sim": "bullet"}, "use mujoco")],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(UserError, match=message):
        AssemblyEnv(**options)
