"""Reads the graph's messages into arrays. They may be rclpy's, or decoded from a bag."""

from typing import Any, TypeAlias

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.geometry.transforms import convert_from_quaternion, convert_to_pose_vector
from baxter_drl.task.situation import State

Message: TypeAlias = Any  # both libraries generate each message's class

POSE_FIELDS = ("socket_in_hand", "peg_in_hand", "peg_in_socket")  # of `PartPoses`


def convert_from_pose_message(pose: Message) -> Array:
    """Return the (4, 4) transform of `pose`."""
    p, q = pose.position, pose.orientation
    return convert_from_quaternion((p.x, p.y, p.z), (q.w, q.x, q.y, q.z))


def read_true_state(ground_truth: Message) -> State:
    """Return the state in a `GroundTruth`, as a batch of one."""
    parts = np.array([[convert_from_pose_message(part) for part in ground_truth.parts]])
    angles = ground_truth.joints.reshape(1, 2, 7)
    return State(angles, ground_truth.gaps[None], parts, np.array([ground_truth.table_height]))


def read_part_poses(estimate: Message) -> Array:
    """Return the (3, 6) pose vectors in a `PartPoses`."""
    poses = [convert_from_pose_message(getattr(estimate, name)) for name in POSE_FIELDS]
    return convert_to_pose_vector(np.array(poses))
