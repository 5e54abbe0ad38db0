"""Keeps `Readings` up to date from Baxter's topics."""

import functools
from collections.abc import Callable
from typing import Any

from baxter_core_msgs import msg
from builtin_interfaces.msg import Time
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from baxter_drl.robot import conventions
from baxter_drl.robot.constants import SIDES
from baxter_drl.robot.readings import Gripper, Readings
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode
from baxter_drl.ros.common.messages import convert_from_stamp

_TRUE = 1  # of a gripper's flags, where 2 means unknown


class RobotListener:
    """`on_message` is called with the source's name after each update of `readings`."""

    def __init__(
        self, node: BaseNode, on_message: Callable[[str], None], includes_safety_inputs: bool
    ) -> None:
        """Without `includes_safety_inputs`, only the observation's topics are subscribed."""
        self.readings = Readings()
        self._node = node
        self._on_message = on_message
        self._estimates_delays = includes_safety_inputs and not node.stepped
        # The arms and each finger share one topic, so its queue must hold several messages.
        self._subscribe_to_topic(
            JointState, conventions.JOINT_STATES, self._receive_joints, depth=8
        )
        self._subscribe_to_sides(
            msg.EndEffectorState, conventions.GRIPPER_STATE, self._receive_gripper
        )
        if includes_safety_inputs:
            self._subscribe_to_topic(
                msg.AssemblyState, conventions.ROBOT_STATE, self._receive_robot_state
            )
            self._subscribe_to_sides(
                msg.EndpointState, conventions.ENDPOINT_STATE, self._receive_endpoint
            )
            self._subscribe_to_sides(msg.DigitalIOState, conventions.CUFF_STATE, self._receive_cuff)
            self._subscribe_to_sides(
                msg.CollisionDetectionState, conventions.COLLISION_STATE, self._receive_collision
            )
            self._subscribe_to_sides(
                msg.CollisionAvoidanceState, conventions.AVOIDANCE_STATE, self._receive_avoidance
            )
            topics.LINK_STATE.create_subscription(node, self._receive_link_state)
            node.create_steady_timer(0.1, self._count_publishers)

    def _subscribe_to_topic(
        self, message_type: type, topic: str, callback: Callable[..., None], depth: int = 2
    ) -> None:
        # Best effort matches any bridge. In step, no message may be lost.
        reliability = (
            ReliabilityPolicy.RELIABLE if self._node.stepped else ReliabilityPolicy.BEST_EFFORT
        )
        qos = QoSProfile(depth=depth, reliability=reliability)
        self._node.create_subscription(message_type, topic, callback, qos)

    def _subscribe_to_sides(
        self, message_type: type, topic: str, callback: Callable[[int, Any], None]
    ) -> None:
        for arm, side in enumerate(SIDES):
            self._subscribe_to_topic(
                message_type, topic.format(side), functools.partial(callback, arm)
            )

    def _record_receipt(self, source: str, stamp: Time | None = None) -> None:
        self.readings.receive_times[source] = self._node.get_receive_time(stamp)
        self._notify_client(source, stamp)

    def _notify_client(self, source: str, stamp: Time | None) -> None:
        if self._estimates_delays and stamp is not None:
            estimator = self.readings.delay_estimator
            estimator.add_message(source, self._node.get_receive_time(), convert_from_stamp(stamp))
        self._on_message(source)

    def _receive_joints(self, state: JointState) -> None:
        if self.readings.merge_joints(
            self._node.get_receive_time(state.header.stamp), state.name, state.position
        ):
            self._notify_client("joint state", state.header.stamp)

    def _receive_gripper(self, arm: int, state: msg.EndEffectorState) -> None:
        flags = {
            name: getattr(state, name) == _TRUE
            for name in ("calibrated", "ready", "gripping", "error")
        }
        position = conventions.convert_from_percent_open(state.position)
        self.readings.grippers[arm] = Gripper(
            state.id, position, sequence=state.command_sequence, **flags
        )
        self._record_receipt(f"{SIDES[arm]} gripper state", state.timestamp)

    def _receive_robot_state(self, state: msg.AssemblyState) -> None:
        self.readings.enabled = state.enabled
        self.readings.stopped = state.stopped or state.estop_button != state.ESTOP_BUTTON_UNPRESSED
        self._record_receipt("robot state")

    def _receive_endpoint(self, arm: int, state: msg.EndpointState) -> None:
        force = state.wrench.force
        self.readings.forces[arm] = force.x, force.y, force.z
        self._record_receipt(f"{SIDES[arm]} endpoint state", state.header.stamp)

    def _receive_cuff(self, arm: int, state: msg.DigitalIOState) -> None:
        self.readings.cuffs[arm] = state.state != state.UNPRESSED
        self._record_receipt(f"{SIDES[arm]} cuff state")

    def _receive_collision(self, arm: int, state: msg.CollisionDetectionState) -> None:
        self.readings.impacts[arm] = state.collision_state
        # In step, it is sent once for each episode.
        stamp = None if self._node.stepped else state.header.stamp
        self._record_receipt(f"{SIDES[arm]} collision state", stamp)

    def _receive_avoidance(self, arm: int, state: msg.CollisionAvoidanceState) -> None:
        objects = ["the other arm"] if state.other_arm else state.collision_object
        self.readings.avoided_objects[arm] = ", ".join(objects)
        stamp = None if self._node.stepped else state.header.stamp
        self._record_receipt(f"{SIDES[arm]} avoidance state", stamp)

    def _receive_link_state(self, problem: String) -> None:
        self.readings.link_problem = problem.data
        self._on_message("link state")

    def _count_publishers(self) -> None:
        self.readings.robot_count = self._node.count_publishers(conventions.ROBOT_STATE)
        self.readings.guard_count = self._node.count_publishers(topics.GUARD_STATE.name)
