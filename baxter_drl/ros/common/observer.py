"""Follows a graph for a viewer. It only subscribes."""

import json

import numpy as np
from rclpy.node import Node
from std_msgs.msg import String

from baxter_drl.arrays import Array
from baxter_drl.bags.contents import read_part_poses, read_true_state
from baxter_drl.config.loading import parse_stored_config
from baxter_drl.config.task import Task
from baxter_drl.robot.constants import READING_COUNT, TICK_NS
from baxter_drl.robot.inverse_kinematics import compute_start_angles
from baxter_drl.ros.common import topics
from baxter_drl.task.estimate import estimate_state

_MAX_AGE = 3 * TICK_NS


class GraphObserver:
    """`task` is replaced by the graph's own, once that is known."""

    def __init__(self, node: Node, task: Task) -> None:
        self.task = task
        self.progress = topics.LatestMessage(node, topics.PROGRESS)
        self._joints = topics.LatestMessage(node, topics.JOINTS)
        self._action = topics.LatestMessage(node, topics.ACTION)
        self._guard = topics.LatestMessage(node, topics.GUARD_STATE)
        self._estimate = topics.LatestMessage(node, topics.PART_POSES)
        self._truth = topics.LatestMessage(node, topics.GROUND_TRUTH)
        topics.ABOUT.create_subscription(node, self._receive_about)

    def get_readings(self) -> Array:
        """Return the (16,) readings, or the start pose until there are valid ones."""
        joints = self._joints.message
        readings = joints.frames[-READING_COUNT:].astype(float)
        if joints.time and np.isfinite(readings).all():
            return readings
        return np.append(compute_start_angles(self.task), (0, 0))

    def get_velocities(self) -> Array:
        """Return the (2, 7) velocities of the present action, or zeros if there is none."""
        action = self._action.message
        is_live = abs(self._joints.message.time - action.time) < _MAX_AGE
        return np.nan_to_num(action.velocities.reshape(2, 7)) * (
            is_live and not self._guard.message.reason
        )

    def get_part_poses(self) -> Array | None:
        """Return the simulator's (2, 4, 4) poses, or else the network's estimate, or None."""
        truth, estimate = self._truth.message, self._estimate.message
        if truth.time:
            return read_true_state(truth).parts[0]
        if abs(estimate.time - self._joints.message.time) > _MAX_AGE or not estimate.time:
            return None
        return estimate_state(self.task, estimate.readings, read_part_poses(estimate)).parts[0]

    def list_status_lines(self) -> list[str]:
        """Return the phase, the reward and the guard's state."""
        progress, guard = self.progress.message, self._guard.message
        return [
            f"phase: {progress.ending or progress.phase or 'waiting'}",
            f"reward: {sum(progress.totals):.2f}",
            f"guard: {guard.state or 'none'} {guard.reason}".strip(),
        ]

    def _receive_about(self, about: String) -> None:
        self.task = parse_stored_config(json.loads(about.data)["config"], topics.ABOUT.name).task
