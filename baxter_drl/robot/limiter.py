"""The one limiter between any action and the arms."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from baxter_drl.arrays import Array, ArrayBatch
from baxter_drl.config.task import Task
from baxter_drl.geometry.transforms import compute_norm
from baxter_drl.robot import blocks, kinematics
from baxter_drl.robot.clearances import Clearances
from baxter_drl.robot.constants import MAX_JOINT_SPEED, TICK
from baxter_drl.robot.response import Response

# Hands that close in at full speed cover this distance, in m, before a lagging arm has slowed.
_HIGH_SPEED_RANGE = 0.35
_NEAR_SPEED = 0.9 * blocks.HIGH_SPEED  # the rest is for the pulses and the backlash
_OVERSHOOT = 0.6  # of a step in a hand's velocity, on the joints' springs
_MAX_PLAY = 0.012  # rad of backlash and deadband, which a joint crosses when it reverses
_JOINT_SUBSETS = np.array(list(itertools.product((0.0, 1.0), repeat=7)))
_PATH_FRACTIONS = np.linspace(0, 1, 5)
_PATH_COUNT = len(_PATH_FRACTIONS)
_DIFFERENCE_STEP = 1e-3  # rad
_DIFFERENCE_STEPS = _DIFFERENCE_STEP * np.eye(7)[:, None, None]


@dataclass(frozen=True)
class ArmMotion(ArrayBatch):
    """The limiter's output and its memory. Both arrays are (N, 2, 7)."""

    velocities: Array  # rad/s to command
    coasting: Array  # rad that the slowest arm has still to travel, after these commands

    @classmethod
    def create_standing(cls, batch_size: int = 1) -> "ArmMotion":
        """Return the motion of arms at rest."""
        return cls(np.zeros((batch_size, 2, 7)), np.zeros((batch_size, 2, 7)))


class Limiter:
    """Caps joint acceleration and hand speed, and slows an arm ahead of whatever it could hit.

    It only ever scales an arm's velocities as a whole, so the hand keeps its direction. Slowing
    for an obstacle outranks the cap on acceleration. With the ideal controller, it allows for
    neither coasting nor the collision blocks.
    """

    def __init__(self, task: Task, response: Response | None = None) -> None:
        """`response` is that of `task` by default."""
        self.response = response or Response.create_from_task(task)
        self._limits = task.limits
        self._has_onboard_controller = task.has_onboard_controller
        self._protections = task.protections
        self._links = kinematics.get_link_matrices(task.arm_mounts)
        self.clearances = Clearances(task)

    def limit_velocities(
        self,
        targets: Array,
        previous: ArmMotion,
        angles: Array,
        period: float = TICK,
        table_offsets: Array | float = 0.0,
    ) -> ArmMotion:
        """Return the motion to command for the next `period` seconds.

        `targets` are the (N, 2, 7) requested velocities in rad/s, `previous` this method's last
        result, and `angles` the (N, 2, 7) joint readings in rad. `table_offsets` are the (N,)
        heights in m of the measured tables above `task.table.height`.
        """
        change = targets.clip(-MAX_JOINT_SPEED, MAX_JOINT_SPEED) - previous.velocities
        excess = abs(change).max(-1, keepdims=True) / (self._limits.joint_acceleration * period)
        velocities = previous.velocities + change / np.maximum(excess, 1)
        speed_ratios = self._compute_speed_ratios(angles, velocities, previous.coasting)
        velocities /= np.maximum(speed_ratios, 1)[..., None]
        travels = velocities * self._limits.look_ahead
        fractions = self._compute_free_fractions(angles, travels, previous.coasting, table_offsets)
        velocities *= fractions[..., None]
        settled = velocities * self.response.coasting_time * self._has_onboard_controller
        decay = math.exp(-period / self.response.coasting_time)
        return ArmMotion(velocities, settled + (previous.coasting - settled) * decay)

    def _compute_speed_ratios(self, angles: Array, velocities: Array, coasting: Array) -> Array:
        """Return (N, 2): each hand's speed over its cap.

        Near the other arm, a second cap holds for the speed at the worst gain errors:
        |Σ Jᵢ vᵢ| + gain error · Σ |Jᵢ vᵢ|, with the Jacobian's linear columns Jᵢ. It includes the
        overshoot of a rise over the recent mean velocity, which `coasting` holds. It also holds
        if any subset of the joints that have just reversed stands still, within its play.
        """
        if not self._has_onboard_controller:
            speeds = kinematics.compute_hand_speeds(angles, velocities, self._links)
            return speeds / self._limits.hand_speed
        jacobian = kinematics.compute_jacobian(kinematics.compute_joint_frames(angles, self._links))
        contributions = jacobian[..., :3] * velocities[..., None]
        hand_velocities = contributions.sum(-2)
        speeds = compute_norm(hand_velocities)
        worst_speeds = speeds + self.response.gain_error * compute_norm(contributions).sum(-1)
        recent_speeds = (
            np.einsum(  # along the new direction
                "naji,naj,nai->na",
                jacobian[..., :3],
                coasting / self.response.coasting_time,
                hand_velocities,
            )
            / (speeds + 1e-9)
        )
        peak_ratios = (worst_speeds + _OVERSHOOT * speeds) / (
            _NEAR_SPEED + _OVERSHOOT * np.maximum(recent_speeds, -_NEAR_SPEED)
        )
        is_in_play = coasting * np.sign(velocities) < _MAX_PLAY
        losses = (contributions * is_in_play[..., None]).swapaxes(-1, -2).reshape(-1, 7)
        partial_velocities = hand_velocities.reshape(-1, 1) - losses @ _JOINT_SUBSETS.T
        squares = np.square(partial_velocities).reshape(*speeds.shape, 3, -1).sum(-2)
        worst_speeds = np.maximum(
            worst_speeds, (1 + self.response.gain_error) * np.sqrt(squares.max(-1))
        )
        near_ratios = np.maximum(worst_speeds / _NEAR_SPEED, peak_ratios)
        centres = blocks.compute_block_centres(angles, self._links)
        is_near = (
            blocks.compute_high_speed_clearances(self._protections, centres)[:, None]
            < _HIGH_SPEED_RANGE
        )
        return np.maximum(speeds / self._limits.hand_speed, is_near * near_ratios)

    def _compute_free_fractions(
        self, angles: Array, travels: Array, coasting: Array, table_offsets: Array | float
    ) -> Array:
        """Return (N, 2): the fraction of its `travels` that an arm covers before its first contact.

        Contact is the first root of c(f) - f u(travels) - loss, interpolated linearly between the
        path's samples. c(f) is a clearance at the fraction f. u(x) = gain error · Σ |xᵢ ∂c/∂qᵢ| is
        the uncertainty of a travel x. The loss is the clearance that `coasting` may use up.
        """
        offsets = np.concatenate(
            [
                travels * _PATH_FRACTIONS[:, None, None, None],
                np.broadcast_to(_DIFFERENCE_STEPS, (7, *angles.shape)),
                coasting[None],
            ]
        )
        samples = self.clearances.compute_along_path(angles + offsets, table_offsets)
        slopes = abs(samples[_PATH_COUNT:-1] - samples[0]) * (
            self.response.gain_error / _DIFFERENCE_STEP
        )
        travel_uncertainty, coasting_uncertainty = np.einsum(
            "jacn,xnaj->xacn", slopes, abs(np.array([travels, coasting]))
        )
        loss = np.maximum(samples[0] - samples[-1] + coasting_uncertainty, 0)
        clearances = samples[:_PATH_COUNT] - loss
        clearances -= _PATH_FRACTIONS[:, None, None, None] * travel_uncertainty
        # An arm that is already too close may do anything but come closer.
        clearances += 1e-9 - np.minimum(clearances[0], 0)
        if clearances.min() >= 0:
            return np.ones(angles.shape[:-1])
        before, after = clearances[:-1], clearances[1:]
        is_crossing = (before >= 0) & (after < 0)
        steps = np.divide(
            before, before - after, where=is_crossing, out=np.full_like(before, np.inf)
        )
        fractions = _PATH_FRACTIONS[:-1, None, None, None] + _PATH_FRACTIONS[1] * steps
        return fractions.min((0, 2), initial=1.0).T
