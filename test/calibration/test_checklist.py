import numpy as np

from baxter_drl.calibration.checklist import (
    check_message_rate,
    check_robot_state,
    find_exposure_problem,
)
from baxter_drl.robot.readings import Gripper, Readings
from baxter_drl.robot.safety.rules import ROBOT_SOURCES


def test_a_silent_topic_and_one_that_stalls_are_named():
    steady = list(np.arange(0, 2, 0.01))
    assert str(check_message_rate("a", steady, 0.15, "remedy")).startswith("ok     a: 100 Hz")
    assert str(check_message_rate("a", [2], 0.15, "remedy")) == "WRONG  a: silent: remedy"
    assert (
        "longest gap 0.41 s" in check_message_rate("a", steady[:50] + steady[90:], 0.15, "").problem
    )


def test_a_dark_or_washed_out_image_is_named():
    problems = [find_exposure_problem(np.full((4, 4, 3), level)) for level in (5, 128, 250)]
    assert "dark" in problems[0]
    assert problems[1] is None
    assert "washed out" in problems[2]


def test_each_thing_that_is_wrong_with_the_robot_gets_its_remedy(task):
    readings = Readings(
        receive_times=dict.fromkeys(ROBOT_SOURCES, 0),
        angles=np.tile([0, -2.18, 0, 2.5, 0, 0, 0], 2),
        grippers=[Gripper(error=True), Gripper(position=200, calibrated=True)],
        stopped=True,
    )
    problems = [finding.problem for finding in check_robot_state(task, readings)]
    remedies = ["reset the robot", "prepare", "prepare", "release", "untuck"]
    assert [remedy in problem for remedy, problem in zip(remedies, problems, strict=True)] == [
        True
    ] * 5
