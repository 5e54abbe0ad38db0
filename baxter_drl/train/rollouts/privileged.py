"""What the critic sees beyond the state policy's inputs."""

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.envs.batched import BatchedEnv
from baxter_drl.geometry.transforms import (
    compute_norm,
    compute_relative_pose,
    convert_to_pose_vector,
)
from baxter_drl.robot.constants import SQUISH_FORCE
from baxter_drl.robot.kinematics import compute_hand_poses, get_link_matrices
from baxter_drl.robot.response import COASTING_TIME
from baxter_drl.task.parts.factory import get_geometry

_SHAPING_TERM_COUNT = 4  # the reward terms before the finish
_TRAVEL_UNITS = np.array([0.008] * 3 + [0.04] * 3)  # m and rad
_MATING_SIGNS = np.array([[1, 1, 1], [1, 1, -1]])  # as each arm sees the offset


def compute_privileged_features(env: BatchedEnv, estimated_poses: Array) -> Array:
    """Return (N, 2, 44) values of order 1, given the (N, 3, 6) poses that the policy acts on."""
    situation, parameters, count = env.situation, env.workcell.parameters, env.batch_size
    errors = np.arcsinh((estimated_poses - situation.part_poses)[..., :3] / 0.003) / 2
    # A lagging arm shows its recent commands only later.
    travels = np.array([env.motion.velocities * COASTING_TIME, env.motion.coasting])
    hands = compute_hand_poses(
        situation.state.angles + travels, get_link_matrices(env.task.arm_mounts)
    )
    hand_travels = convert_to_pose_vector(compute_relative_pose(situation.hands, hands))
    by_arm = [
        errors[:, :2],
        errors[:, 2:] * _MATING_SIGNS,
        *np.arcsinh(hand_travels / _TRAVEL_UNITS) / 2,
        np.arcsinh(situation.heights / 0.004) / 2,
        situation.held,
        situation.lifted,
        situation.state.gaps / 0.015 - 2.5,
        compute_norm(env.workcell.forces) / SQUISH_FORCE * 3,
        compute_norm(env.workcell.peak_forces) / SQUISH_FORCE * 3,
        np.isfinite(parameters.nudge_heights),
        parameters.velocity_gains.reshape(count, 2, -1).mean(2) * 20 - 20,
        np.einsum("nai,nai->na", hand_travels[1, ..., :3], situation.part_poses[:, :2, :3]) * 200,
        situation.state.parts[..., 2, 2] * 20 - 20,
    ]
    shared = np.column_stack(
        [
            np.arcsinh(situation.off_axis / get_geometry(env.task).clearance),
            np.tanh(situation.off_axis / get_geometry(env.task).clearance) * 2 - 1,
            np.tanh(situation.depth / 0.002),
            np.tanh(situation.depth / 0.03),
            situation.in_bore,
            situation.carried,
            situation.skew * 2,
            parameters.lag * 10 - 1.5,
            parameters.dead_time * 20 - 1,
            parameters.gripper_speed * 30 - 3,
            np.log2(parameters.stiffness_scale),
            parameters.table_offset / 0.02,
            env.tracker.best_levels[:, :_SHAPING_TERM_COUNT],
        ]
    )
    blocks = [values.reshape(count, 2, -1) for values in by_arm]
    return np.concatenate([*blocks, np.repeat(shared[:, None], 2, 1)], -1).clip(-5, 5)
