import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from baxter_drl.geometry.transforms import convert_to_rotation_vector
from baxter_drl.robot import kinematics
from baxter_drl.robot.constants import TICK
from baxter_drl.robot.inverse_kinematics import compute_start_angles
from baxter_drl.robot.keyboard import STEP_SIZES, Keyboard


def press_keys(keys):
    keyboard = Keyboard()
    for key in keys:
        keyboard.handle_key(key, now=0)
    return keyboard


def measure_travel(task, keys):
    """(2, 6): how each hand moves and turns in the base frame."""
    angles = compute_start_angles(task)
    after = angles + TICK * press_keys(keys).compute_action(angles, 0)[:14].reshape(2, 7)
    return np.array(
        [
            [*(b - a)[:3, 3], *convert_to_rotation_vector(b @ np.linalg.inv(a))]
            for a, b in zip(
                kinematics.compute_hand_poses(angles, kinematics.get_link_matrices()),
                kinematics.compute_hand_poses(after, kinematics.get_link_matrices()),
                strict=True,
            )
        ]
    )


@pytest.mark.parametrize(("axis", "keys"), list(enumerate(["ws", "ad", "rf", "uo", "ik", "jl"])))
def test_a_key_moves_one_hand_by_one_step(task, axis, keys):
    for key, sign in zip(keys, (1, -1), strict=True):
        expected = np.outer((1, 0), sign * np.eye(6)[axis] * (0.01 if axis < 3 else 0.04))
        assert np.allclose(measure_travel(task, key), expected, atol=[5e-4] * 3 + [2e-3] * 3)


def test_both_hands_move_alike_or_mirrored(task):
    assert np.allclose(measure_travel(task, "\t\ta")[:, 1], (0.01, 0.01), atol=5e-4)
    assert np.allclose(measure_travel(task, "\t\t\td")[:, 1], (-0.01, 0.01), atol=5e-4)


def test_a_joint_and_a_gripper(task):
    action = press_keys("\t3,c").compute_action(compute_start_angles(task), 0)
    assert np.allclose(action, np.eye(16)[9] * -0.4 + np.eye(16)[15] * 255)


def test_a_press_expires_and_does_not_outlive_its_episode(task):
    angles = compute_start_angles(task)
    assert not press_keys("w").compute_action(angles, now=1).any()
    keyboard = press_keys("cw")
    keyboard.start_episode()
    assert not keyboard.compute_action(angles, now=0).any()


@given(st.text("wsadrfuoikjl[]17,.\tcx é\x00", max_size=40))
def test_no_keys_add_up_to_more_than_one_step(task, keys):
    keyboard, angles = press_keys(keys), compute_start_angles(task)
    velocities = keyboard.compute_action(angles, 0)[:14].reshape(2, 7)
    assert abs(velocities).max() <= 1
    if not set(keys) & set(",."):
        assert (
            kinematics.compute_hand_speeds(angles, velocities, kinematics.get_link_matrices()).max()
            * TICK
            <= STEP_SIZES[-1] * 1.01
        )
    assert not keyboard.compute_action(angles, 0)[:14].any()
