import dataclasses

import numpy as np
import pytest

from baxter_drl.calibration.bridges import Survey, find_bridge_defects
from baxter_drl.robot.safety.rules import IMAGE_SOURCES, ROBOT_SOURCES

TIMES = dict.fromkeys((*ROBOT_SOURCES, *IMAGE_SOURCES), np.arange(0, 2.5, 0.02).tolist())
HEALTHY = Survey("/", TIMES, ["/robot/state"], True, 100, 0.02, "rmw_fastrtps_cpp", False)
STALLING = [time for time in TIMES["joint state"] if time % 1 > 0.4]


def test_a_healthy_bridge_and_closed_grippers_are_no_defect():
    assert not list(find_bridge_defects(HEALTHY))
    closed = dataclasses.replace(HEALTHY, max_gripper_percent=0, max_finger_travel=0)
    assert not list(find_bridge_defects(closed))


@pytest.mark.parametrize(
    ("changes", "remedy"),
    [
        ({"receive_times": TIMES | {"left collision state": []}}, "topics.yaml"),
        ({"receive_times": TIMES | {"joint state": STALLING}}, "fixed list"),
        ({"max_gripper_percent": 0}, "never forwards it"),
        ({"receive_times": TIMES | {"left image": []}, "has_camera_services": False}, "640 x 400"),
        ({"receive_times": {}, "published_topics": ["/bax/robot/state"]}, "namespace:=/bax"),
        ({"receive_times": {}, "has_zenoh_router": True}, "rmw_zenoh_cpp"),
        ({"receive_times": {}, "published_topics": []}, "--master-uri"),
    ],
)
def test_each_known_defect_has_its_remedy(changes, remedy):
    [finding] = find_bridge_defects(dataclasses.replace(HEALTHY, **changes))
    assert remedy in finding.problem
