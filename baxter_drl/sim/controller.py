"""A model of the protections in Baxter's onboard controller, for N robots.

Its parameters come from dumps of real robots. How they act in velocity mode is an assumption.
"""

import math

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.geometry.transforms import compute_norm
from baxter_drl.robot import blocks, kinematics
from baxter_drl.robot.constants import MAX_JOINT_SPEED
from baxter_drl.sim.protocol import COMMAND_PERIOD

SQUISH_PAUSE = 2.0  # s
_RELAXATION_TIME = 0.2  # s in which a paused arm's springs unload
_AVOIDANCE_RATE = 550 / 8  # 1/s: the blocks' stiffness over their damping
_DIFFERENCE_STEP = 1e-4  # rad
_DIFFERENCE_STEPS = _DIFFERENCE_STEP * np.eye(8, 7, -1)[:, None]


class OnboardController:
    """Collision avoidance and the squish stop. With the ideal controller, it changes nothing.

    Angles are (N, 2, 7), as the robot's own encoders and arm mounts give them.
    """

    def __init__(self, task: Task, batch_size: int) -> None:
        self._is_enabled = task.has_onboard_controller
        self._protections = task.protections
        self._links = kinematics.get_link_matrices(task.arm_mounts)
        self._angles = np.zeros((batch_size, 2, 7))
        self._references = np.zeros((batch_size, 2, 7))  # the integrals of the motors' velocities
        self._pause_times = np.zeros((batch_size, 2))  # s that remain
        self._is_high_speed = np.zeros(batch_size, bool)
        # (N, 2) flags of the arms whose blocks overlap the other arm's, and the torso's.
        self.is_avoiding_arm = np.zeros((batch_size, 2), bool)
        self.is_avoiding_torso = np.zeros((batch_size, 2), bool)

    @property
    def is_paused(self) -> Array:
        """(N, 2) flags of the arms that the squish stop holds."""
        return self._pause_times > COMMAND_PERIOD / 2

    @property
    def has_tripped(self) -> Array:
        """(N,) flags of the robots on which any protection acts."""
        return np.asarray((self.is_paused | self.is_avoiding_arm | self.is_avoiding_torso).any(1))

    def reset(self, indices: Array, angles: Array) -> None:
        """Start the robots at `indices` at rest, at their (n, 2, 7) `angles`."""
        self._angles[indices] = self._references[indices] = angles
        self._pause_times[indices] = 0
        self.is_avoiding_arm[indices] = self.is_avoiding_torso[indices] = False

    def protect_velocities(self, indices: Array, velocities: Array) -> Array:
        """Return the motors' (n, K, 2, 7) velocities in rad/s for K commands, given those asked."""
        if not self._is_enabled:
            return velocities
        velocities, duration = velocities.copy(), velocities.shape[1] * COMMAND_PERIOD
        for row in np.flatnonzero(self.has_tripped[indices]).tolist():
            index = indices[row]
            for arm in np.flatnonzero(self.is_paused[index]).tolist():
                deflections = self._angles[index, arm] - self._references[index, arm]
                velocities[row, :, arm] = deflections / _RELAXATION_TIME
            is_avoiding = self.is_avoiding_arm[index] | self.is_avoiding_torso[index]
            for arm in np.flatnonzero(is_avoiding).tolist():
                velocities[row, :, arm] += self._compute_push(
                    index, arm, velocities[row, :, arm], duration
                )
        self._references[indices] += velocities.sum(1) * COMMAND_PERIOD
        return velocities

    def update_state(self, indices: Array, angles: Array, forces: Array) -> None:
        """Take the (n, 2, 7) `angles` after K commands, and the hands' (n, K, 2, 3) `forces` in N.

        No lever from a fingertip is long enough for that force to exceed the joint torques that
        the robot's squish thresholds could also mean.
        """
        if not self._is_enabled:
            return
        duration = forces.shape[1] * COMMAND_PERIOD
        remaining = np.maximum(self._pause_times[indices] - duration, 0)
        is_squished = compute_norm(forces).max(1) > self._protections.squish_force
        self._pause_times[indices] = np.where(is_squished, SQUISH_PAUSE, remaining)
        before, after = kinematics.compute_hand_poses(
            np.array([self._angles[indices], angles]), self._links
        )[..., :3, 3]
        is_high_speed = compute_norm(after - before).max(1) > blocks.HIGH_SPEED * duration
        self._angles[indices] = angles
        self._is_high_speed[indices] = is_high_speed
        to_arm, to_torso = self._compute_clearances(angles, is_high_speed)
        self.is_avoiding_arm[indices] = to_arm.T < 0
        self.is_avoiding_torso[indices] = to_torso.T < 0

    def _compute_clearances(self, angles: Array, is_high_speed: Array) -> tuple[Array, Array]:
        """Return each arm's (2, n) clearance in m to the other arm, and to the torso."""
        centres = blocks.compute_block_centres(angles, self._links)
        to_arm = blocks.compute_arm_clearances(self._protections, centres, centres).min(1)
        if is_high_speed.any():
            high_speed_clearances = blocks.compute_high_speed_clearances(self._protections, centres)
            to_arm = np.minimum(to_arm, np.where(is_high_speed, high_speed_clearances, np.inf))
        return to_arm, blocks.compute_torso_clearances(self._protections, centres).min(1)

    def _compute_push(self, index: int, arm: int, velocities: Array, duration: float) -> Array:
        """Return the (K, 7) least velocities to add, for the overlap to decay at the blocks' rate.

        With the clearance c and its gradient g, they are g (rate - g · velocities) / |g|². Each arm
        removes half of an overlap.
        """
        angles = np.tile(self._angles[index], (len(_DIFFERENCE_STEPS), 1, 1))
        angles[:, [arm]] += _DIFFERENCE_STEPS
        clearances = np.minimum(*self._compute_clearances(angles, self._is_high_speed[index]))[arm]
        gradient = (clearances[1:] - clearances[0]) / _DIFFERENCE_STEP
        rate = clearances[0] / 2 * math.expm1(-_AVOIDANCE_RATE * duration) / duration
        push = np.outer(np.maximum(rate - velocities @ gradient, 0), gradient)
        return (push / (gradient @ gradient + 1e-6)).clip(-MAX_JOINT_SPEED, MAX_JOINT_SPEED)
