"""Recognises the defects of the known third-party bridges by their symptoms."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from baxter_drl.calibration.checklist import Finding
from baxter_drl.robot import conventions
from baxter_drl.robot.constants import SIDES
from baxter_drl.robot.safety.rules import MAX_AGE

_DIRECT_LINK = "use --master-uri and master_uri:=, with no bridge"
_MIN_OPEN_TRAVEL = 0.004  # m of a finger joint


@dataclass(frozen=True)
class Survey:
    """What `check` saw of a robot behind a bridge."""

    namespace: str
    receive_times: dict[str, list[float]]  # in s, by source
    published_topics: list[str]  # in any namespace
    has_camera_services: bool
    max_gripper_percent: float  # of any gripper state; 0 is closed
    max_finger_travel: float  # in m, of any finger joint in the joint states; 0 is closed
    middleware: str
    has_zenoh_router: bool  # on this machine


def find_bridge_defects(survey: Survey) -> Iterator[Finding]:
    """Yield a finding for each recognised defect."""
    sources = {source for source, times in survey.receive_times.items() if times}
    if not sources:
        yield Finding("bridge", problem=_explain_silence(survey))
        return
    for has_defect, problem in (
        (
            "left endpoint state" in sources and "left collision state" not in sources,
            "it carries no collision_detection_state, like Hull-Robotics-Society's: add that and"
            " collision_avoidance_state of both limbs to its bridge_config/topics.yaml",
        ),
        (
            _count_stalls(survey.receive_times.get("joint state", [])) > 1,
            "it stalls repeatedly, like Hull-Robotics-Society's in its on-demand mode:"
            " start it with its fixed list of topics",
        ),
        (
            "left gripper state" in sources
            and not survey.max_gripper_percent
            and survey.max_finger_travel > _MIN_OPEN_TRAVEL,
            f"the grippers' position reads 0 with a finger {1000 * survey.max_finger_travel:.0f} mm"
            " open. CentraleNantesRobotics's never forwards it, so no policy can run",
        ),
        (
            not survey.has_camera_services and not {f"{s} image" for s in SIDES} <= sources,
            "it has no camera services, like CentraleNantesRobotics's:"
            " open both hand cameras at 640 x 400 from ROS 1",
        ),
    ):
        if has_defect:
            yield Finding("bridge", problem=f"{problem}. Or {_DIRECT_LINK}")


def _count_stalls(times: list[float]) -> int:
    return int(np.count_nonzero(np.diff(times) > MAX_AGE / 1e9))


def _explain_silence(survey: Survey) -> str:
    for topic in survey.published_topics:
        namespace, separator, rest = topic.rpartition(f"/{conventions.ROBOT_STATE}")
        if separator and not rest and (namespace := namespace or "/") != survey.namespace:
            return (
                f"the robot's topics are in {namespace}, and not in {survey.namespace}, as with"
                f" ROBOT_NAME: add --namespace {namespace}, and namespace:={namespace} to a launch"
            )
    if survey.has_zenoh_router and "zenoh" not in survey.middleware:
        return (
            f"a Zenoh router runs, as for RethoughtRobotics's, and this is {survey.middleware}: set"
            f" RMW_IMPLEMENTATION=rmw_zenoh_cpp in a ROS 2 installation. Or {_DIRECT_LINK}"
        )
    return (
        f"no topic of a robot arrives in {survey.namespace}: {_DIRECT_LINK}. A bridge must share"
        " this ROS_DOMAIN_ID and RMW_IMPLEMENTATION"
    )
