import numpy as np
import pytest

from baxter_drl.robot.command import RobotCommand
from baxter_drl.robot.hand_shape import compute_fingertip_heights, create_hand_shapes
from baxter_drl.robot.kinematics import compute_hand_poses
from baxter_drl.robot.readings import Gripper
from baxter_drl.robot.safety.guard import Guard, Mode, Request, Status
from baxter_drl.robot.safety.rules import IMAGE_SOURCES, ROBOT_SOURCES

SOURCES = [*ROBOT_SOURCES, "image", "action", "monitor's report", "runner's heartbeat"]


def assert_stops(fixture, seconds, reason):
    """Zero velocity for 0.3 s, then silence, with the grippers left alone."""
    commands = fixture.run_cycles(seconds + 0.5)
    moving = [o.velocities is not None and o.velocities.any() for o in commands]
    after = commands[moving.index(False) :]
    assert moving.index(False) * 0.02 <= seconds
    assert [not o.velocities.any() for o in after[:15]] == [True] * 15
    assert all(o.velocities is None for o in after[15:])
    assert all(o.grippers == (None, None) for o in after)
    assert fixture.guard.status is Status.STOPPED
    assert reason in fixture.guard.reason


def test_it_is_silent_until_asked_and_will_not_run_unprepared(idle):
    assert idle.run_cycles(1) == [RobotCommand()] * 50
    idle.send_request(Mode.RUN)
    assert idle.run_cycles(1) == [RobotCommand()] * 50
    assert idle.guard.reason == "the robot is not prepared"


@pytest.mark.parametrize("source", SOURCES)
def test_a_stale_source_stops_the_arms(moving, source):
    moving.silent_sources = {source}
    assert_stops(moving, 0.28, f"the {source} is stale")


def test_an_action_from_the_future_stops_the_arms(moving):
    moving.silent_sources = {"action"}
    moving.guard.handle_action(moving.guard.request.id, 2 * 10**18, moving.action)
    assert_stops(moving, 0, "the action's time is in the future")


def test_a_dead_camera_is_named_although_the_last_action_is_a_little_older(moving):
    moving.silent_sources = {"image", "action", "monitor's report"}
    moving.readings.receive_times["action"] -= 25_000_000
    assert_stops(moving, 0.28, "the image is stale")


@pytest.mark.parametrize("source", SOURCES)
def test_nothing_moves_if_a_source_never_came(idle, source):
    idle.silent_sources = {source}
    idle.start_run()
    assert not any(o.velocities is not None and o.velocities.any() for o in idle.run_cycles(4))
    assert idle.guard.reason == f"the {source} never came"


@pytest.mark.parametrize(
    ("name", "value", "seconds", "reason"),
    [
        ("stopped", True, 0, "e-stop"),
        ("enabled", False, 0, "disabled"),
        ("cuffs", [False, True], 0, "right cuff"),
        ("impacts", [True, False], 0, "left arm reported an impact"),
        ("forces", np.array([[0, 0, 0], [0, 17, 0]]), 0.12, "force on the right hand"),
        ("forces", np.full((2, 3), np.inf), 0, "not finite"),
        ("angles", np.full(14, np.nan), 0, "not finite"),
        ("angles", np.zeros(14), 0, "left the workspace"),
        ("grippers", [Gripper(position=0, calibrated=True, error=True)] * 2, 0, "an error"),
        ("grippers", [Gripper(position=0)] * 2, 0, "lost its calibration"),
        ("robot_count", 2, 0, "second robot"),
        ("guard_count", 2, 0, "second guard"),
    ],
)
def test_a_bad_reading_stops_the_arms(moving, name, value, seconds, reason):
    setattr(moving.readings, name, value)
    assert_stops(moving, seconds, reason)


@pytest.mark.parametrize(
    ("name", "value", "seconds", "reason"),
    [
        ("action", np.full(16, np.nan), 0, "action is not finite"),
        ("frozen", True, 0.6, "left camera's image is frozen"),
        ("gain", 0, 1, "does not follow"),
        ("gain", -1, 1, "does not follow"),
        ("gain", 3, 1, "does not follow"),
    ],
)
def test_a_bad_action_image_or_arm_stops_the_arms(moving, name, value, seconds, reason):
    setattr(moving, name, value)
    assert_stops(moving, seconds, reason)


def test_arms_that_stand_under_slow_commands_are_noticed(moving):
    moving.action[:14] /= 4
    moving.run_cycles(1)
    moving.gain = 0
    assert_stops(moving, 1, "does not follow")


def test_a_guard_that_was_paused_plays_no_old_command(moving):
    moving.now += 10**9
    assert_stops(moving, 0, "was paused")


def test_a_stop_outlasts_its_cause_until_a_preparation(moving):
    moving.silent_sources = {"image"}
    moving.run_cycles(1)
    moving.silent_sources = set()
    for mode in (Mode.IDLE, Mode.RUN, Mode.PREPARE):
        moving.send_request(mode)
        assert moving.run_cycles(0.5) == [RobotCommand()] * 25
        assert "image is stale" in moving.guard.reason
    moving.send_request(Mode.PREPARE, rearm=True)
    moving.run_cycles(10)
    assert moving.guard.status is Status.READY


@pytest.mark.parametrize("is_simulated", [False, True])
def test_rearm_restarts_a_stopped_run_only_in_simulation(idle, task, is_simulated):
    idle.guard = Guard(task, idle.readings, is_simulated=is_simulated)
    idle.start_run()
    idle.readings.cuffs = [True, False]
    idle.run_cycles(0.5)
    idle.readings.cuffs = [False, False]
    idle.send_request(Mode.RUN, rearm=True)
    assert (idle.run_cycles(0.2)[-1].velocities is not None) == is_simulated


@pytest.mark.parametrize("is_stop_delivered", [True, False])
def test_a_stop_between_preparation_and_run_revokes_the_preparation(idle, is_stop_delivered):
    idle.send_request(Mode.PREPARE, rearm=True)
    idle.run_cycles(8)
    assert idle.guard.status is Status.READY
    if is_stop_delivered:
        idle.guard.handle_request(Request(2, Mode.IDLE), idle.now)
    idle.guard.handle_request(Request(3, Mode.RUN), idle.now)
    assert all(
        commands.velocities is None or not commands.velocities.any()
        for commands in idle.run_cycles(1)
    )
    assert idle.guard.reason == "the robot is not prepared"


@pytest.mark.parametrize("source", [*ROBOT_SOURCES, *IMAGE_SOURCES])
def test_a_late_source_stops_the_arms(moving, source):
    moving.readings.delay_estimator.delays[source] = 2 * 10**9
    assert_stops(moving, 0, f"the {source} arrives 2.00 s late")


@pytest.mark.parametrize(("delay", "status"), [(0.1, Status.RUNNING), (2, Status.STOPPED)])
def test_restamped_late_images_stop_the_first_motion(idle, delay, status):
    idle.image_delay = delay
    idle.action[:14] = np.tile(np.eye(7)[1], 2) * -0.2
    idle.start_run()
    idle.run_cycles(0.5)
    assert idle.guard.status is status, idle.guard.reason
    assert ("image is late" in idle.guard.reason) == (status is Status.STOPPED)


def test_an_action_of_another_episode_is_not_taken(moving):
    moving.silent_sources = {"action"}
    moving.guard.handle_action(0, moving.now + 10**9, -moving.action)
    assert moving.run_cycles(0.1)[-1].velocities[6] > 0
    assert_stops(moving, 0.2, "action is stale")


@pytest.mark.parametrize(("gain", "lag"), [(0.6, 0.001), (1.15, 0.001), (0.85, 0.4)])
def test_a_slow_or_lagging_arm_with_a_biased_force_is_no_fault(idle, gain, lag):
    idle.gain, idle.lag, idle.readings.forces = gain, lag, np.full((2, 3), 40.0)
    idle.start_run()
    for swing in range(10):
        idle.action[[6, 13]] = (-1) ** swing
        idle.run_cycles(0.7)
    assert idle.guard.status is Status.RUNNING


def test_the_speed_scale_slows_the_arms(idle, task):
    idle.guard = Guard(task, idle.readings, speed=0.25)
    idle.start_run()
    assert np.allclose(idle.run_cycles(0.3)[-1].velocities, idle.action[:14] / 4)


def test_only_the_robots_own_protections_are_a_protective_stop(moving):
    moving.readings.avoided_objects = ["", "torso"]
    assert_stops(moving, 0, "pushes the right arm from torso")
    assert moving.guard.is_protective_stop
    moving.readings.avoided_objects = ["", ""]
    moving.start_run()
    moving.readings.cuffs = [True, False]
    moving.run_cycles(0.1)
    assert "cuff" in moving.guard.reason
    assert not moving.guard.is_protective_stop


def test_an_arm_that_drifts_towards_the_table_under_zero_commands_is_stopped(moving, task, links):
    moving.action[:14] = np.eye(14)[1] * 0.3
    moving.run_cycles(6)
    assert moving.guard.status is Status.RUNNING
    moving.action[:14] = 0
    for _ in range(200):
        if moving.guard.status is Status.RUNNING:
            moving.readings.angles = moving.readings.angles + np.eye(14)[1] * 2e-4
            moving.run_cycles(0.02)
    assert "the left arm came too near the table" in moving.guard.reason
    hands = compute_hand_poses(moving.readings.angles.reshape(2, 7), links)
    assert compute_fingertip_heights(hands, create_hand_shapes(task).tips).min() > task.table.height
