"""Rigid transforms as (..., 4, 4) matrices. Lengths are in metres and angles in radians.

Products of stacked matrices use `einsum`, because `@` makes one BLAS call for each matrix.
"""

import numpy as np
from numpy.typing import ArrayLike

from baxter_drl.arrays import Array

X_AXIS, Y_AXIS, Z_AXIS = range(3)
IDENTITY = np.eye(4)
IDENTITY.flags.writeable = False


def _build_rotation_terms() -> Array:
    """Return (3, 3, 4, 4): the constant, cosine and sine terms of a rotation about each axis."""
    terms = np.zeros((3, 3, 4, 4))
    for axis, (constant, cosine, sine) in enumerate(terms):
        first, second = (axis + 1) % 3, (axis + 2) % 3
        constant[axis, axis] = constant[3, 3] = 1
        cosine[first, first] = cosine[second, second] = 1
        sine[second, first] = 1
        sine[first, second] = -1
    return terms


def _build_quaternion_terms() -> Array:
    """Return the (16, 16) map from a quaternion's outer product to its transform less identity."""
    terms = np.zeros((4, 4, 4, 4))
    for axis in range(3):
        first, second = (axis + 1) % 3, (axis + 2) % 3
        terms[axis + 1, axis + 1, first, first] = terms[axis + 1, axis + 1, second, second] = -2
        for row, column in ((first, second), (second, first)):
            terms[row + 1, column + 1, first, second] = 1
            terms[row + 1, column + 1, second, first] = 1
        for row, column in ((0, axis + 1), (axis + 1, 0)):
            terms[row, column, second, first] = 1
            terms[row, column, first, second] = -1
    return terms.reshape(16, 16)


def _build_outer_product_terms() -> Array:
    """Return the (16, 16) map from a transform to 4 times its quaternion's outer product."""
    terms = _QUATERNION_TERMS.T.reshape(4, 4, 4, 4).copy()
    for axis in range(3):
        terms[axis, axis] += np.eye(4)
    terms[3, 3] = np.eye(4)
    return terms.reshape(16, 16)


ROTATION_TERMS = _build_rotation_terms()
_QUATERNION_TERMS = _build_quaternion_terms()
_OUTER_PRODUCT_TERMS = _build_outer_product_terms()


def compose_transforms(first: Array, second: Array) -> Array:
    """Return the matrix product of two stacks of transforms or rotations, with broadcasting."""
    return np.einsum("...ij,...jk->...ik", first, second)


def invert_transform(transform: Array) -> Array:
    """Return the inverse of a rigid transform."""
    inverse = np.zeros(transform.shape)
    inverse[..., :3, :3] = transform[..., :3, :3].swapaxes(-1, -2)
    inverse[..., :3, 3] = -rotate_into_frame(transform, transform[..., :3, 3])
    inverse[..., 3, 3] = 1
    return inverse


def compute_relative_pose(frame: Array, pose: Array) -> Array:
    """Return `pose` in the coordinates of `frame`."""
    return compose_transforms(invert_transform(frame), pose)


def transform_points(transform: Array, points: Array) -> Array:
    """Return (..., 3) `points` moved by one (4, 4) `transform`."""
    return points @ transform[:3, :3].T + transform[:3, 3]


def rotate_into_frame(frame: Array, vector: Array) -> Array:
    """Return a (..., 3) `vector` along the axes of `frame`."""
    return np.einsum("...ji,...j->...i", frame[..., :3, :3], vector)


def compute_norm(vector: Array) -> Array:
    """Return the Euclidean norm along the last axis."""
    return np.sqrt(np.einsum("...i,...i->...", vector, vector))


def create_rotation(axis: int, angle: ArrayLike) -> Array:
    """Return the rotation by each `angle` about `X_AXIS`, `Y_AXIS` or `Z_AXIS`."""
    constant, cosine, sine = ROTATION_TERMS[axis]
    angles = np.asarray(angle, float)[..., None, None]
    return constant + np.cos(angles) * cosine + np.sin(angles) * sine


def create_pose(position: ArrayLike = (0, 0, 0), rpy: ArrayLike | None = None) -> Array:
    """Return the transform of a (..., 3) position and URDF's (..., 3) roll, pitch and yaw."""
    positions, rotation = np.asarray(position, float), IDENTITY
    if rpy is not None:
        angles = np.asarray(rpy, float)
        roll, pitch, yaw = (create_rotation(axis, angles[..., axis]) for axis in range(3))
        rotation = compose_transforms(yaw, compose_transforms(pitch, roll))
    pose = rotation + np.zeros((*positions.shape[:-1], 4, 4))
    pose[..., :3, 3] = positions
    return pose


def compute_yaw(transform: Array) -> Array:
    """Return the angle about z from the x axis to the transform's x axis."""
    return np.arctan2(transform[..., 1, 0], transform[..., 0, 0])


def convert_from_quaternion(position: ArrayLike, wxyz: ArrayLike) -> Array:
    """Return the transform of a (..., 3) position and a (..., 4) unit quaternion."""
    quaternion = np.asarray(wxyz, float)
    outer = quaternion[..., :, None] * quaternion[..., None, :]
    pose = (outer.reshape(-1, 16) @ _QUATERNION_TERMS).reshape(outer.shape) + IDENTITY
    pose[..., :3, 3] = position
    return pose


def convert_to_quaternion(transform: Array) -> Array:
    """Return the rotation as a (..., 4) unit quaternion w, x, y, z with w >= 0."""
    outer = transform.reshape(-1, 16) @ _OUTER_PRODUCT_TERMS
    # Each row of the outer product is a multiple of the quaternion. The largest is the most exact.
    rows = outer.reshape(-1, 4, 4)[np.arange(len(outer)), outer[:, ::5].argmax(1)]
    rows /= np.copysign(compute_norm(rows), rows[:, 0])[:, None]
    return rows.reshape(*transform.shape[:-2], 4)


def convert_to_rotation_vector(transform: Array) -> Array:
    """Return the rotation's (..., 3) axis times its angle."""
    quaternion = convert_to_quaternion(transform)
    sine = compute_norm(quaternion[..., 1:]) + 1e-100
    return quaternion[..., 1:] * (2 * np.arctan2(sine, quaternion[..., 0]) / sine)[..., None]


def convert_from_pose_vector(vector: Array) -> Array:
    """Return the transform of a (..., 6) position and rotation vector."""
    angle = compute_norm(vector[..., 3:])[..., None] + 1e-100
    wxyz = np.concatenate([np.cos(angle / 2), vector[..., 3:] * (np.sin(angle / 2) / angle)], -1)
    return convert_from_quaternion(vector[..., :3], wxyz)


def convert_to_pose_vector(transform: Array) -> Array:
    """Return the transform's (..., 6) position and rotation vector."""
    return np.concatenate([transform[..., :3, 3], convert_to_rotation_vector(transform)], -1)
