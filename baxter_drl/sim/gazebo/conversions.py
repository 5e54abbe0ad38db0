"""Conversions between Gazebo's math types and arrays. Gazebo's bindings have no type stubs."""

from typing import Any

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.geometry.transforms import convert_from_quaternion, convert_to_quaternion
from baxter_drl.sim.gazebo import modules as gz


def flatten_gz_pose(pose: Any) -> tuple[float, ...]:
    """Return a `Pose3d`'s position, and then its quaternion w, x, y, z."""
    position, rotation = pose.pos(), pose.rot()
    wxyz = rotation.w(), rotation.x(), rotation.y(), rotation.z()
    return position.x(), position.y(), position.z(), *wxyz


def convert_flat_poses(flat_poses: Any) -> Array:
    """Return the (..., 4, 4) transforms of (..., 7) results of `flatten_gz_pose`."""
    values = np.asarray(flat_poses)
    return convert_from_quaternion(values[..., :3], values[..., 3:])


def convert_to_gz_pose(transform: Array) -> Any:
    """Return the `Pose3d` of a (4, 4) transform."""
    return gz.math.Pose3d(*transform[:3, 3], *convert_to_quaternion(transform))


def convert_from_gz_vector(vector: Any) -> Array:
    """Return the (3,) values of a `Vector3d`."""
    return np.array([vector.x(), vector.y(), vector.z()])
