"""Both arms' kinematics, for any batch shape. Lengths are in metres and angles in radians.

`links` is always the result of `get_link_matrices`. A function with an `xp` parameter runs
on NumPy and, inside the network, on torch.
"""

import functools
from types import ModuleType
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.robot import NOMINAL_ARM_MOUNTS, ArmMounts
from baxter_drl.geometry.transforms import ROTATION_TERMS, Z_AXIS, compute_norm, create_pose
from baxter_drl.robot import description
from baxter_drl.robot.constants import JOINT_NAMES, JOINTS, MAX_JOINT_SPEED, SIDES

if TYPE_CHECKING:
    from torch import Tensor

ArrayT = TypeVar("ArrayT", Array, "Tensor")

MIRROR = np.array([-1, 1, -1, 1, -1, 1, -1])  # from the left arm's angles to the right arm's
HAND = 6  # the index of the hand's frame among an arm's joint frames
TWIST_SIZE = 6  # linear, then angular velocity
_DAMPING = 4e-4
_POSTURE_GAIN = 0.5  # 1/s
_DIFFERENCE_TIME = 1e-5  # s
_NEXT_AXES = [1, 2, 0]
_PREVIOUS_AXES = [2, 0, 1]


@functools.cache
def get_mount_poses(mounts: ArmMounts) -> Array:
    """Return the (2, 4, 4) poses of `mounts` in the base."""
    return np.array([create_pose(mount.xyz, mount.rpy) for mount in (mounts.left, mounts.right)])


@functools.cache
def get_link_matrices(mounts: ArmMounts = NOMINAL_ARM_MOUNTS) -> Array:
    """Return (3, 7, 2, 4, 4, 1): A, B and C, by joint and arm, with an axis for the batch.

    A joint's transform in the previous joint's frame is A + cos(q) B + sin(q) C.
    """
    origins = []
    for joint in map(description.find_joint, JOINT_NAMES):
        parent = description.get_attribute(joint, "parent", "link")
        origins.append(description.compute_fixed_offset(parent) @ description.parse_origin(joint))
    terms = np.reshape(origins, (2, 7, 1, 4, 4)) @ ROTATION_TERMS[Z_AXIS]
    shifts = get_mount_poses(mounts) @ np.linalg.inv(get_mount_poses(NOMINAL_ARM_MOUNTS))
    terms[:, 0] = shifts[:, None] @ terms[:, 0]
    # The tool point lies on the last joint's axis, so it can serve as that joint's frame.
    tools = np.array([description.compute_fixed_offset(f"{side}_gripper") for side in SIDES])
    terms[:, HAND] = terms[:, HAND] @ tools[:, None]
    return terms.transpose(2, 1, 0, 3, 4)[..., None].copy()


def _compute_link_transforms(angles: ArrayT, links: ArrayT, xp: ModuleType) -> ArrayT:
    """Return (7, 2, 4, 4, batch): each joint's transform in the previous joint's frame.

    With the batch axis last, a product is one operation on long rows, not many on 4 x 4 matrices.
    """
    by_joint = angles.reshape(-1, 2, 7).swapaxes(0, 2).reshape(7, 2, 1, 1, -1)
    return links[0] + xp.cos(by_joint) * links[1] + xp.sin(by_joint) * links[2]


def _compute_arm_transforms(angles: Array, links: Array) -> tuple[Array, Array]:
    """Return the (2, 4, 4, batch) elbow and hand poses, as a tree of products of depth three."""
    transforms = _compute_link_transforms(angles, links, np)
    product = "...ijb,...jkb->...ikb"
    transforms[:-1:2] = np.einsum(product, transforms[:-1:2], transforms[1::2])
    elbows, hands_in_elbows = np.einsum(product, transforms[::4], transforms[2::4])
    return elbows, np.einsum(product, elbows, hands_in_elbows)


def compute_joint_frames(angles: ArrayT, links: ArrayT, xp: ModuleType = np) -> ArrayT:
    """Return the (..., 2, 7, 4, 4) joint frames in the base, at (..., 2, 7) `angles`.

    The last frame is the hand's: at the tool point, with z along the fingers and x towards the
    camera.
    """
    transforms = _compute_link_transforms(angles, links, xp)
    frames = [transforms[0]]
    for joint in range(1, len(JOINTS)):
        frames.append((frames[-1][:, :, :, None] * transforms[joint][:, None]).sum(2))
    return xp.moveaxis(xp.stack(frames, 1), 4, 0).reshape(*angles.shape, 4, 4)


def compute_hand_poses(angles: Array, links: Array) -> Array:
    """Return the (..., 2, 4, 4) hand poses in the base, at (..., 2, 7) `angles`."""
    poses = _compute_arm_transforms(angles, links)[1].transpose(3, 0, 1, 2).copy()
    return poses.reshape(*angles.shape[:-1], 4, 4)


def compute_arm_points(
    angles: Array, links: Array, elbow_points: Array, hand_points: Array
) -> list[Array]:
    """Return two sets of (K, 4) homogeneous points in the base, each as (2, K, 3, *batch shape).

    The first set is given in the frame of the joint e1, and the second in the hand's. A set may
    have a leading axis for the two arms.
    """
    transforms = _compute_arm_transforms(angles, links)
    return [
        (points @ poses[:, :3].swapaxes(1, 2).reshape(2, 4, -1)).reshape(
            2, points.shape[-2], 3, *angles.shape[:-2]
        )
        for poses, points in zip(transforms, (elbow_points, hand_points), strict=True)
    ]


def compute_jacobian(joint_frames: ArrayT, xp: ModuleType = np) -> ArrayT:
    """Return (..., 2, 7, 6): the hand's twist in its own frame, for each joint at 1 rad/s."""
    rotation = joint_frames[..., HAND, :3, :3]
    axes = joint_frames[..., :3, 2] @ rotation
    levers = (joint_frames[..., HAND:, :3, 3] - joint_frames[..., :3, 3]) @ rotation
    linear = axes[..., _NEXT_AXES] * levers[..., _PREVIOUS_AXES]
    linear = linear - axes[..., _PREVIOUS_AXES] * levers[..., _NEXT_AXES]
    return xp.concatenate([linear, axes], -1)


def compute_hand_speeds(angles: Array, velocities: Array, links: Array) -> Array:
    """Return the hands' (..., 2) speeds in m/s, at (..., 2, 7) `angles` and `velocities`."""
    # A central difference takes a third of the Jacobian's time, and is exact to 1e-10 m/s.
    step = _DIFFERENCE_TIME * velocities
    before, after = compute_hand_poses(np.array([angles - step, angles + step]), links)[..., :3, 3]
    return compute_norm(after - before) / (2 * _DIFFERENCE_TIME)


def compute_joint_velocities(
    twists: ArrayT,
    joint_frames: ArrayT,
    posture_error: ArrayT,
    identity: ArrayT | None = None,
    xp: ModuleType = np,
) -> ArrayT:
    """Return the (..., 2, 7) joint velocities in rad/s for (..., 2, 6) hand `twists`.

    With the Jacobian J and the posture velocity p = -gain * `posture_error`, they are the damped
    least-squares solution p + Jᵀ (J Jᵀ + damping I)⁻¹ (twist - J p), scaled down to
    `MAX_JOINT_SPEED`. For torch, `identity` is the 6 x 6 identity tensor.
    """
    eye: ArrayT = np.eye(TWIST_SIZE) if identity is None else identity  # type: ignore[assignment]
    transposed = compute_jacobian(joint_frames, xp)
    jacobian = transposed.swapaxes(-1, -2)
    posture = -_POSTURE_GAIN * posture_error
    matrix = jacobian @ transposed + _DAMPING * eye
    target = twists[..., None] - jacobian @ posture[..., None]
    # Gauss-Jordan elimination, because ONNX has no linear solver.
    for k in range(TWIST_SIZE):
        factors = (matrix[..., k : k + 1] - eye[:, k : k + 1]) / matrix[..., k, k, None, None]
        target = target - factors * target[..., k : k + 1, :]
        matrix = matrix - factors * matrix[..., k : k + 1, :]
    velocities = posture + (transposed @ target)[..., 0]
    excess = xp.amax(abs(velocities), -1)[..., None] / MAX_JOINT_SPEED
    return velocities / excess.clip(1.0, None)
