"""How the joints of N robots answer velocity commands, and what their encoders report."""

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.robot import kinematics
from baxter_drl.robot.constants import JOINT_COUNT
from baxter_drl.sim.protocol import COMMAND_PERIOD
from baxter_drl.sim.randomization.parameters import EpisodeParameters

POSITION_DEADBAND = 0.002  # rad by which the onboard controller lets a joint trail its reference
_MAX_DRAWN_DEAD_TIME = 0.2  # s


class JointResponse:
    """A command passes a dead time, the velocity deadband, a gain, a lag, and then the play.

    The play is the backlash, and with the onboard controller also its position deadband. With
    `task.dynamics`, an episode's parameters are deviations from those.
    """

    def __init__(self, task: Task, batch_size: int) -> None:
        self._position_deadband = POSITION_DEADBAND * task.has_onboard_controller
        dynamics = task.dynamics
        self._gains, self._lags, self._dead_times, self._deadbands = map(
            np.array,
            (dynamics.gains, dynamics.lags, dynamics.dead_times, dynamics.deadbands)
            if dynamics
            else ([1.0], [0.0], [0.0], [0.0]),
        )
        queue_length = round((_MAX_DRAWN_DEAD_TIME + self._dead_times.max()) / COMMAND_PERIOD)
        self._queue = np.zeros((batch_size, queue_length, JOINT_COUNT))  # the newest is last
        self._velocities = np.zeros((batch_size, JOINT_COUNT))  # after the lag
        self._slack = np.zeros((batch_size, JOINT_COUNT))  # rad from the middle of the play

    def reset(self, indices: Array) -> None:
        """Bring the robots at `indices` to rest."""
        for values in (self._queue, self._velocities, self._slack):
            values[indices] = 0

    def compute_velocities(
        self, indices: Array, commands: Array, parameters: EpisodeParameters, has_commands: Array
    ) -> Array:
        """Return the (n, K, 14) velocities in rad/s that follow from K `commands` of that shape.

        `parameters` covers all N robots. Only joints with (n, 14) `has_commands` drift: the others
        hold their positions.
        """
        command_count = commands.shape[1]
        queue = np.concatenate([self._queue[indices], commands], 1)
        self._queue[indices] = queue[:, command_count:]
        queue_length = self._queue.shape[1]
        delays = (parameters.dead_time[indices, None] + self._dead_times) / COMMAND_PERIOD
        first_columns = queue_length - delays.round().clip(0, queue_length).astype(int)
        columns = np.arange(command_count)[:, None, None] + first_columns
        delayed = np.take_along_axis(queue.swapaxes(0, 1), columns, 0)  # (K, n, 14)
        targets = np.where(
            abs(delayed) > np.maximum(parameters.velocity_deadbands[indices] + self._deadbands, 0),
            delayed * (parameters.velocity_gains[indices] * self._gains),
            parameters.drifts[indices] * has_commands,
        )
        lags = parameters.lag[indices, None] + self._lags
        decay = np.exp(-COMMAND_PERIOD / np.maximum(lags, 1e-9))
        velocities = self._velocities[indices]
        for target in targets:
            velocities = target[:] = target + (velocities - target) * decay
        self._velocities[indices] = velocities
        max_slack = parameters.backlashes[indices] / 2 + self._position_deadband
        if max_slack.any():
            slack, min_slack = self._slack[indices], -max_slack
            for target in targets:
                free_slack = slack + target * COMMAND_PERIOD
                slack = np.minimum(np.maximum(free_slack, min_slack), max_slack)
                target[:] = (free_slack - slack) / COMMAND_PERIOD
            self._slack[indices] = slack
        return targets.swapaxes(0, 1)


def compute_mount_offsets(task: Task, angles: Array, mount_errors: Array) -> Array:
    """Return the (N, 2, 7) joint offsets that misplace the hands as `mount_errors` do.

    `mount_errors` are (N, 2, 6) shifts in m and rotation vectors, along each mount's axes. A
    simulator keeps the configured mounts, as Gazebo cannot move one between episodes.
    """
    if not mount_errors.any():
        return np.zeros_like(angles)
    frames = kinematics.compute_joint_frames(angles, kinematics.get_link_matrices(task.arm_mounts))
    hands, mounts = frames[..., kinematics.HAND, :, :], kinematics.get_mount_poses(task.arm_mounts)
    errors = mount_errors.reshape(-1, 2, 2, 3) @ mounts[:, :3, :3].swapaxes(-1, -2)
    errors[:, :, 0] += np.cross(errors[:, :, 1], hands[..., :3, 3] - mounts[:, :3, 3])
    twists = (errors @ hands[..., :3, :3]).reshape(mount_errors.shape)
    return -kinematics.compute_joint_velocities(twists, frames, np.zeros_like(angles))
