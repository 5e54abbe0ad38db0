import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from baxter_drl.robot import blocks, kinematics
from baxter_drl.robot.inverse_kinematics import compute_start_angles
from baxter_drl.robot.limiter import ArmMotion, Limiter
from benchmarks import hostile


def limit_from_rest(task, targets, angles):
    return (
        Limiter(task)
        .limit_velocities(targets[None], ArmMotion.create_standing(), angles[None])
        .velocities[0]
    )


@given(st.integers(0, 2**32), st.floats(0.01, 100))
def test_speed_and_acceleration_are_capped_and_the_direction_is_kept(task, links, seed, scale):
    targets = np.random.default_rng(seed).normal(size=(3, 2, 7)) * scale
    angles, limiter = np.array([compute_start_angles(task)] * 3), Limiter(task)
    motion = limiter.limit_velocities(targets, ArmMotion.create_standing(3), angles)
    velocities = motion.velocities
    assert abs(velocities).max() <= task.limits.joint_acceleration * 0.1 + 1e-9
    ratios = velocities / targets.clip(-1, 1)
    assert np.allclose(ratios, ratios[..., :1])
    for _ in range(5):
        motion = limiter.limit_velocities(targets, motion, angles)
        velocities = motion.velocities
        assert abs(velocities).max() <= 1
        speeds = kinematics.compute_hand_speeds(angles, velocities, links)
        assert speeds.max() <= task.limits.hand_speed + 1e-9
        gains = np.random.default_rng(seed).choice([0.85, 1.15], velocities.shape)
        assert (
            kinematics.compute_hand_speeds(angles, gains * velocities, links).max()
            < blocks.HIGH_SPEED
        )


@given(st.integers(0, 2**32))
def test_each_row_of_a_batch_is_limited_as_it_would_be_alone(task, seed):
    rng = np.random.default_rng(seed)
    angles = compute_start_angles(task) + rng.normal(0, 0.3, (8, 2, 7))
    targets = rng.normal(size=angles.shape)
    expected = [limit_from_rest(task, *row) for row in zip(targets, angles, strict=True)]
    assert np.allclose(
        Limiter(task).limit_velocities(targets, ArmMotion.create_standing(8), angles).velocities,
        expected,
    )


def test_a_gentle_command_in_free_space_is_unchanged(task):
    targets = np.full((2, 7), 0.03)
    assert np.allclose(limit_from_rest(task, targets, compute_start_angles(task)), targets)


def test_an_arm_at_a_limit_may_only_leave_it(task):
    angles = compute_start_angles(task)
    angles[0, 6] = -3.05
    targets = np.eye(14)[6].reshape(2, 7) * 0.2
    assert abs(limit_from_rest(task, -targets, angles)).max() < 1e-6
    assert np.allclose(limit_from_rest(task, targets, angles), targets)


def test_arms_that_are_far_apart_may_reach_the_full_hand_speed(task, links):
    angles = compute_start_angles(task) + np.outer([1, -1], np.eye(7)[0])
    velocities = limit_from_rest(task, -np.outer([1, 1], np.eye(7)[1]), angles)
    speeds = kinematics.compute_hand_speeds(angles, velocities, links)
    assert min(speeds) > blocks.HIGH_SPEED


def test_hostile_actions_reach_nothing_through_the_limiter_and_much_without_it():
    seeds = range(10 * len(hostile.SEQUENCE_TYPES))
    obstacles = {obstacle for _, obstacle, _ in hostile.play_sequences(seeds)}
    assert obstacles <= {None, hostile.UNSEEN_CONTACT}
    unlimited = {obstacle for _, obstacle, _ in hostile.play_sequences(seeds, is_limited=False)}
    assert unlimited >= {"a joint limit", "the table", "a collision block"}
