import dataclasses

import numpy as np
import pytest

from baxter_drl.config.loading import load_config
from baxter_drl.robot import kinematics
from baxter_drl.robot.inverse_kinematics import compute_start_angles
from baxter_drl.robot.safety.guard import Guard, Mode, Status
from baxter_drl.robot.tuck import TUCKED, UNTUCKED


def run_preparation(fixture, seconds=12):
    fixture.send_request(Mode.PREPARE, rearm=True)
    return fixture.run_cycles(seconds)


@pytest.mark.parametrize("lag", [0.001, 0.3])
@pytest.mark.parametrize("low", [False, True])
def test_the_arms_go_slowly_to_the_start_clear_of_the_table(idle, task, links, lag, low):
    start = compute_start_angles(task)
    idle.lag = lag
    idle.readings.angles = (start + np.eye(7)[1] * 0.27 if low else UNTUCKED).ravel()
    idle.send_request(Mode.PREPARE, rearm=True)
    path = [idle.run_cycles(0.02) and idle.readings.angles for _ in range(900)]
    positions = kinematics.compute_hand_poses(np.reshape(path, (-1, 2, 7)), links)[..., :3, 3]
    assert idle.guard.status is Status.READY, idle.guard.reason
    assert np.allclose(path[-1], start.ravel(), atol=0.03)
    assert np.linalg.norm(np.diff(positions, axis=0), axis=-1).max() / 0.02 < 0.11
    assert positions[..., 2].min() > min(positions[0, :, 2].min(), task.table.height + 0.07) - 1e-3


@pytest.mark.parametrize(
    ("name", "delay", "reason"),
    [
        ("image_delay", 0.16, ""),
        ("image_delay", 0.3, "left image shows its fingers 0.3"),
        ("joint_delay", 0.1, ""),
        ("joint_delay", 0.36, "has no backlog"),
        ("joint_delay", 2, "has no backlog"),
    ],
)
def test_a_backlog_behind_a_restamping_bridge_is_measured(idle, name, delay, reason):
    setattr(idle, name, delay)
    run_preparation(idle)
    assert idle.guard.status is (Status.STOPPED if reason else Status.READY), idle.guard.reason
    assert reason in idle.guard.reason


@pytest.mark.parametrize("delay", [0.55, 0.8, 1.1, 1.5, 1.8, 2.2, 2.6, 3])
def test_late_images_of_the_earlier_motion_do_not_pass_for_the_fingers(idle, delay):
    idle.image_delay = delay
    run_preparation(idle, seconds=8)
    assert "its fingers" in idle.guard.reason


@pytest.mark.parametrize("gain", [0.85, 1.15])
def test_the_slowest_rough_arm_is_prepared(idle, gain):
    idle.gain, idle.lag, idle.joint_delay = gain, 0.3, 0.1
    run_preparation(idle)
    assert idle.guard.status is Status.READY, idle.guard.reason


def test_the_slowest_measured_arm_is_prepared(idle):
    dynamics = {"gains": 1, "lags": 0.5, "dead_times": 0.25, "deadbands": 0, "image_latency": 0}
    idle.guard = Guard(load_config({"task": {"dynamics": dynamics}}).task, idle.readings)
    idle.lag, idle.joint_delay = 0.5, 0.34
    run_preparation(idle, seconds=20)
    assert idle.guard.status is Status.READY, idle.guard.reason


def test_an_arm_that_still_coasts_after_a_stop_is_prepared(idle):
    idle.lag, idle.action = 0.3, idle.action * 4
    idle.start_run()
    idle.run_cycles(1)
    run_preparation(idle, seconds=18)
    assert idle.guard.status is Status.READY, idle.guard.reason


@pytest.mark.parametrize("timeout", [0.4, 5])
def test_a_long_timeout_is_found(idle, timeout):
    idle.timeout = timeout
    commands = run_preparation(idle)
    assert "timeout" in idle.guard.reason
    assert not [o.velocities for o in commands if o.velocities is not None][-1].any()


@pytest.mark.parametrize(("gripping", "position"), [(True, 120), (False, 200)])
def test_a_held_part_is_let_go_only_on_request(idle, gripping, position):
    idle.readings.grippers[1] = dataclasses.replace(
        idle.readings.grippers[1], gripping=gripping, position=position
    )
    assert all(o.grippers == (None, None) and o.velocities is None for o in run_preparation(idle))
    assert "right gripper holds something" in idle.guard.reason
    idle.send_request(Mode.RELEASE)
    assert idle.run_cycles(0.1)[-1].grippers[1].arguments == {"position": 100}


def test_a_joint_past_its_limit_is_refused(idle):
    idle.readings.angles[8] = -2.18
    assert all(o.velocities is None for o in run_preparation(idle))
    assert "right_s1 is past its limit, at -2.180 rad" in idle.guard.reason


@pytest.mark.parametrize("lag", [0.001, 0.5])
def test_only_a_tucked_arm_is_untucked_slowly_and_even_after_an_interruption(
    idle, task, links, lag
):
    start = np.array([TUCKED[0] - np.eye(7)[1] * 0.11, compute_start_angles(task)[1]])
    idle.lag, idle.readings.angles = lag, start.ravel()
    idle.readings.avoided_objects[0] = "the head"
    run_preparation(idle, 0.1)
    assert "left arm is tucked: run baxter-drl robot untuck" in idle.guard.reason
    path = []
    for cycle_count in (500, 2000):
        idle.send_request(Mode.UNTUCK, rearm=True)
        path += [idle.run_cycles(0.02) and idle.readings.angles for _ in range(cycle_count)]
        idle.send_request(Mode.IDLE)
        idle.run_cycles(2)
        idle.readings.avoided_objects[0] = ""
    assert idle.guard.status is Status.IDLE, idle.guard.reason
    assert np.allclose(path[-1], [*UNTUCKED[0], *start[1]], atol=0.03)
    positions = kinematics.compute_hand_poses(np.reshape(path[500:], (-1, 2, 7)), links)[..., :3, 3]
    assert np.linalg.norm(np.diff(positions, axis=0), axis=-1).max() / 0.02 < 0.11
    assert positions[:, 0, 2].min() > task.table.height + 0.1


def test_without_a_measured_table_nothing_but_untuck_moves_the_arms(idle, task):
    idle.guard = Guard(task, idle.readings, is_table_known=False)
    for mode in (Mode.PREPARE, Mode.MEASURE, Mode.RUN):
        idle.send_request(mode, rearm=True)
        assert all(o.velocities is None for o in idle.run_cycles(0.2))
        assert "calibrate" in idle.guard.reason


@pytest.mark.parametrize(
    ("gain", "lag", "delay"), [(0.6, 0.5, 0.24), (1.25, 0.5, 0.24), (1.25, 0.001, 0)]
)
def test_any_arm_that_can_be_described_is_measured_within_small_motions(
    idle, task, gain, lag, delay
):
    idle.gain, idle.lag, idle.joint_delay = gain, lag, delay
    idle.send_request(Mode.MEASURE, rearm=True)
    path = []
    while idle.guard.is_busy():
        path.append(idle.run_cycles(0.02) and idle.readings.angles)
    assert idle.guard.status is Status.IDLE, idle.guard.reason
    excursions = abs(np.array(path[-1200:]) - compute_start_angles(task).ravel())
    assert 0.04 < excursions.max(0).min() < excursions.max() < 0.15


def test_a_robot_that_will_not_enable_is_named(idle):
    idle.readings.enabled = False
    assert run_preparation(idle)[0].enable
    assert "did not enable" in idle.guard.reason


def test_a_gripper_that_ignores_its_commands_is_named(idle):
    idle.readings.grippers[0] = dataclasses.replace(idle.readings.grippers[0], calibrated=False)
    assert run_preparation(idle)[0].grippers[0].command == "calibrate"
    assert "left gripper did not calibrate" in idle.guard.reason


def test_arms_that_were_moved_after_the_preparation_do_not_start(idle):
    run_preparation(idle)
    idle.readings.angles[3] += 0.2
    idle.send_request(Mode.RUN)
    assert all(o.velocities is None for o in idle.run_cycles(1))
    assert "left_e1 is 0.2" in idle.guard.reason
