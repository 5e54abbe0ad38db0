"""Listens to the robot for `baxter-drl check`. It publishes on none of the robot's topics."""

import contextlib
import dataclasses
import functools
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState

from baxter_drl.arrays import Array
from baxter_drl.calibration.bridges import Survey, find_bridge_defects
from baxter_drl.calibration.checklist import (
    PREPARE,
    Finding,
    check_message_rate,
    find_exposure_problem,
)
from baxter_drl.config.task import Camera
from baxter_drl.errors import UserError
from baxter_drl.robot import conventions
from baxter_drl.robot.constants import CLOSED, SIDES
from baxter_drl.robot.safety.rules import IMAGE_SOURCES, MAX_AGE, MAX_JOINT_AGE, find_late_source
from baxter_drl.ros.baxter.camera_listener import CameraListener
from baxter_drl.ros.baxter.robot_listener import RobotListener
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode
from baxter_drl.ros.common.messages import convert_from_stamp
from baxter_drl.task.camera import VirtualView

_DISCOVERY_TIME = 1.5  # s
_MEASUREMENT_TIME = 2.5  # s
_LINK_TIMEOUT = 20.0  # s for a new link to start, and to connect or fail
_MAX_IMAGE_GAP = 0.12  # s
_BRIDGE_REMEDY = "start the bridge with this topic, in this ROS_DOMAIN_ID"
_LINK_REMEDY = "wait until the robot has booted, or restart it"
_SIDED_TOPICS = {
    "gripper": conventions.GRIPPER_STATE,
    "endpoint": conventions.ENDPOINT_STATE,
    "cuff": conventions.CUFF_STATE,
    "collision": conventions.COLLISION_STATE,
    "avoidance": conventions.AVOIDANCE_STATE,
}


class Inspector:
    """Collects the robot's state in `readings`."""

    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self._receive_times: dict[str, list[float]] = defaultdict(list)
        self.readings = RobotListener(
            node, self._record_receipt, includes_safety_inputs=True
        ).readings
        self._max_finger_travel = 0.0
        node.create_subscription(
            JointState, conventions.JOINT_STATES, self._receive_fingers, qos_profile_sensor_data
        )
        self._cameras = [
            CameraListener(node, side, functools.partial(self._receive_image, arm))
            for arm, side in enumerate(SIDES)
        ]

    def has_guard(self) -> bool:
        """Return whether a guard runs."""
        return bool(self._node.count_publishers(topics.GUARD_STATE.name))

    def check_topics(self, expects_link: bool) -> list[Finding]:
        """Subscribe for a few seconds, and return findings on the connection and on each topic."""
        executor = SingleThreadedExecutor()
        executor.add_node(self._node)
        end = time.monotonic() + _LINK_TIMEOUT * expects_link
        while time.monotonic() < end and (
            "link state" not in self._receive_times
            or self.readings.link_problem == conventions.LINK_CONNECTING
        ):
            executor.spin_once(0.05)
        for seconds in (_DISCOVERY_TIME, _MEASUREMENT_TIME):
            self._receive_times.clear()
            end = time.monotonic() + seconds
            while time.monotonic() < end:
                executor.spin_once(0.05)

        if has_link := self._node.count_publishers(topics.LINK_STATE.name):
            findings = [Finding("link", "connected", self.readings.link_problem or None)]
        else:
            findings = list(find_bridge_defects(self._create_survey()))
        if findings and findings[0].problem and not any(self._receive_times.values()):
            return findings
        topic_remedy = _LINK_REMEDY if has_link else _BRIDGE_REMEDY

        def check_rate(
            source: str, topic: str, max_gap: float, remedy: str = topic_remedy
        ) -> Finding:
            finding = check_message_rate(
                topic, [*self._receive_times[source], end], max_gap, remedy
            )
            problem = finding.problem or find_late_source(self.readings, (source,))
            return dataclasses.replace(finding, problem=problem)

        findings += [
            check_rate("joint state", conventions.JOINT_STATES, MAX_JOINT_AGE / 1e9),
            check_rate("robot state", conventions.ROBOT_STATE, MAX_AGE / 1e9),
        ]
        for side, camera in zip(SIDES, self._cameras, strict=True):
            for name, topic in _SIDED_TOPICS.items():
                findings.append(
                    check_rate(f"{side} {name} state", topic.format(side), MAX_AGE / 1e9)
                )
            remedy = f"to open the camera, {PREPARE}"
            findings.append(check_rate(f"{side} image", camera.topic, _MAX_IMAGE_GAP, remedy))
        commands = (conventions.JOINT_COMMAND, conventions.GRIPPER_COMMAND)
        for topic in [conventions.ENABLE, *(c.format(side) for side in SIDES for c in commands)]:
            problem = (
                None if self._node.count_subscribers(topic) else f"no subscriber: {_BRIDGE_REMEDY}"
            )
            findings.append(Finding(topic, "has a subscriber", problem))
        return findings

    def check_views(self, virtual: Camera, rotations: Array) -> tuple[list[Finding], Array | None]:
        """Return the cameras' findings, and the policy's (2, H, W, 3) images if all is known."""
        findings, images = [], []
        for side, camera, rotation in zip(SIDES, self._cameras, rotations, strict=True):
            if camera.image:
                try:
                    frame = camera.decode_latest_frame()
                    images.append(VirtualView(virtual, rotation).project_frame(frame))
                    problem = find_exposure_problem(images[-1])
                except UserError as error:
                    problem = str(error)
                    if "does not cover" in problem:
                        problem = f"{problem.rpartition(': ')[0]}: to reopen it, {PREPARE}"
                detail = f"{camera.image.width} x {camera.image.height} covers the policy's"
                findings.append(Finding(f"{side} camera's view", detail, problem))
        is_complete = len(images) == 2 and np.isfinite(self.readings.get_frame()).all()
        return findings, np.array(images) if is_complete else None

    def _create_survey(self) -> Survey:
        node = self._node
        open_position = np.nanmin([CLOSED, *(g.position for g in self.readings.grippers)])
        return Survey(
            namespace=node.get_namespace(),
            receive_times=self._receive_times,
            published_topics=[
                name for name, _ in node.get_topic_names_and_types() if node.count_publishers(name)
            ],
            has_camera_services=bool(node.count_services(conventions.LIST_CAMERAS)),
            max_gripper_percent=conventions.convert_to_percent_open(open_position),
            max_finger_travel=self._max_finger_travel,
            middleware=rclpy.get_rmw_implementation_identifier(),
            has_zenoh_router=_has_zenoh_router(),
        )

    def _receive_fingers(self, state: JointState) -> None:
        for name, position in zip(state.name, state.position, strict=False):
            if "finger" in name:
                self._max_finger_travel = max(self._max_finger_travel, abs(position))

    def _receive_image(self, arm: int) -> None:
        stamp = convert_from_stamp(self._cameras[arm].image.header.stamp)
        self.readings.delay_estimator.add_message(IMAGE_SOURCES[arm], time.monotonic_ns(), stamp)
        self._record_receipt(IMAGE_SOURCES[arm])

    def _record_receipt(self, source: str) -> None:
        self._receive_times[source].append(time.monotonic())


def _has_zenoh_router() -> bool:
    for path in Path("/proc").glob("[0-9]*/comm"):
        with contextlib.suppress(OSError):
            if b"zenohd" in path.read_bytes():
                return True
    return False
