"""Each imperfection of `rough`, alone, and the guard's tracking rule under all of them."""

import numpy as np
import pytest

from baxter_drl.envs.batched import BatchedEnv
from baxter_drl.envs.rollout import ExpertAgent, run_rollout
from baxter_drl.geometry.transforms import compute_norm, convert_from_pose_vector
from baxter_drl.robot import kinematics
from baxter_drl.robot.constants import TICK_NS, get_joint_angles
from baxter_drl.robot.safety.tracking import TrackingMonitor
from baxter_drl.sim.joint_response import POSITION_DEADBAND, JointResponse
from baxter_drl.sim.protocol import COMMAND_PERIOD, Views
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.sim.randomization.parameters import sample_episodes
from baxter_drl.sim.workcell import SimulatedWorkcell
from baxter_drl.task.expert import Expert
from support import update_task

FIRST = np.array([0])


def compute_travels(task, speed, has_commands=True, **imperfections):
    """Return a joint's travel after each of 200 commands of `speed`."""
    parameters, _ = sample_episodes(task, FIRST, Conditions())
    for name, value in imperfections.items():
        getattr(parameters, name)[:] = value
    response, commands = JointResponse(task, 1), np.full((1, 10, 14), speed)
    flags = np.full((1, 14), has_commands)
    ticks = [response.compute_velocities(FIRST, commands, parameters, flags) for _ in range(20)]
    return np.concatenate(ticks, 1)[0, :, 0].cumsum() * COMMAND_PERIOD


@pytest.mark.parametrize(
    ("speed", "imperfections", "expected"),
    [
        (0.1, {}, 0.2),
        (0.1, {"dead_time": 0.1}, 0.19),
        (0.1, {"lag": 0.3}, 0.1705),
        (0.1, {"backlashes": 0.008}, 0.196),
        (0.1, {"velocity_deadbands": 0.03}, 0.2),
        (0.025, {"velocity_deadbands": 0.03}, 0),
        (0, {"drifts": 0.001}, 0.002),
        (0, {"drifts": 0.001, "has_commands": False}, 0),
    ],
)
def test_a_joint_travels_as_its_imperfection_says(task, speed, imperfections, expected):
    travels = compute_travels(update_task(task, controller="ideal"), speed, **imperfections)
    assert travels[-1] == pytest.approx(expected, abs=1e-4)


def test_the_onboard_controller_has_a_position_deadband(task):
    assert compute_travels(task, 0.1)[-1] == pytest.approx(0.2 - POSITION_DEADBAND)


def test_slow_actions_pass_the_velocity_deadband_as_pulses(task):
    workcell = SimulatedWorkcell(task, "mujoco", views=Views(cameras=False))
    workcell.reset(FIRST, [0], {"velocity_deadbands": np.full(14, 0.03)})
    start_angles = workcell.state.angles
    for _ in range(20):
        workcell.step(np.full((1, 14), -0.01), np.zeros((1, 2)))
    assert np.allclose(workcell.state.angles - start_angles, POSITION_DEADBAND - 0.02, atol=0.001)


def test_the_readings_misplace_the_hands_as_the_mount_errors_would(task, links):
    workcell = SimulatedWorkcell(task, "mujoco", 8, Conditions(rough=True), Views(cameras=False))
    workcell.reset(range(8), range(8), {"joint_offsets": np.zeros((2, 7))})
    measured = kinematics.compute_hand_poses(get_joint_angles(workcell.get_readings()), links)
    mounts = kinematics.get_mount_poses(task.arm_mounts)
    errors = convert_from_pose_vector(workcell.parameters.mount_errors)
    actual = kinematics.compute_hand_poses(workcell.state.angles, links)
    assert np.allclose(actual, mounts @ errors @ np.linalg.inv(mounts) @ measured, atol=3e-4)
    assert abs(actual - measured)[..., :3, 3].max() > 0.005


def test_the_expert_trips_neither_the_robot_nor_the_tracking_rule(task):
    env = BatchedEnv(task, "mujoco", 24, Conditions(rough=True), Views(cameras=False))
    monitors, step_workcell = [TrackingMonitor() for _ in range(24)], env.workcell.step

    def check_tracking(velocities, grippers, is_active):
        for index in np.flatnonzero(is_active):
            now, forces = env.ticks[index] * TICK_NS, compute_norm(env.workcell.forces[index])
            assert not monitors[index].find_tracking_error(
                now, env.joint_angles[index].ravel(), forces
            )
            monitors[index].set_command(velocities[index])
        step_workcell(velocities, grippers, is_active)

    env.workcell.step = check_tracking
    assert len(list(run_rollout(env, ExpertAgent(Expert(task)), iter(range(24))))) < 150
    assert {str(env.tracker.get_ending(index)) for index in range(24)} == {"assembled"}


def test_overlapping_blocks_end_the_episode_with_a_protective_stop(task):
    env = BatchedEnv(task, views=Views(cameras=False))
    angles = sample_episodes(task, FIRST, Conditions())[0].angles[0]
    env.reset(FIRST, [0], {"angles": angles + np.outer([-0.3, 0.3], np.eye(7)[0])})
    env.step(np.zeros((1, 16)))
    assert str(env.tracker.get_ending()) == "protective_stop"
