"""Fits each joint's response, and the cameras' latency, to a recording of `robot.excitation`."""

import itertools
from dataclasses import dataclass, field

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import least_squares
from scipy.signal import lfilter
from scipy.special import expit

from baxter_drl.arrays import Array
from baxter_drl.config.robot import DYNAMICS_RANGES, Dynamics
from baxter_drl.errors import UserError
from baxter_drl.robot import excitation
from baxter_drl.robot.constants import JOINT_NAMES, JOINTS, SIDES
from baxter_drl.robot.safety.guard import BRAKING_TIME
from baxter_drl.robot.safety.latency import FingerProbe

_PERIOD = 0.005  # s between the model's samples
_SMOOTHING = 6  # samples, the standard deviation of a filter on the model and the angles alike
_DEADBAND_EDGE = 0.0007  # rad/s over which the model's deadband opens, to give it a gradient
# Each fitted value's lower bound, first guess, upper bound and typical size.
_LOWER_BOUNDS, _INITIAL_VALUES, _UPPER_BOUNDS, _SCALES = np.transpose(
    [
        (0.1, 1.0, 3.0, 0.1),  # the gain
        (0.001, 0.15, 2.0, 0.05),  # the lag, in s
        (-0.03, 0.08, 1.0, 0.05),  # the dead time, in s
        (-0.005, 0.025, 0.12, 0.01),  # the deadband, in rad/s
        (0.0, 0.003, 0.02, 0.002),  # half of the play, in rad
        (-0.005, 0.0, 0.005, 0.001),  # the drift, in rad/s
        (0.002, 0.03, 0.15, 0.02),  # the spring's damping over its stiffness, in s
    ]
)
_SHIFT_PENALTY = 0.1  # rad of residual for each s by which one step's arrival is shifted
_MAX_JITTER = 0.5  # s; beyond it, the stamps are unset or the clock was set
_MAX_RESIDUAL = 0.006  # rad, root mean square
_NAMES = {"gains": "gain", "lags": "lag", "dead_times": "dead time", "deadbands": "deadband"}


@dataclass
class Recording:
    """Lists of (receive time in ns, value). The outer lists are left, then right."""

    angles: list[tuple[int, Array]] = field(default_factory=list)  # (14,)
    angle_stamps: list[int] = field(default_factory=list)  # on the robot's clock, for each of those
    commands: tuple[list[tuple[int, Array]], ...] = field(default_factory=lambda: ([], []))  # (7,)
    grippers: tuple[list[tuple[int, float]], ...] = field(default_factory=lambda: ([], []))
    thumbnails: tuple[list[tuple[int, Array]], ...] = field(default_factory=lambda: ([], []))


def fit_dynamics(recording: Recording) -> Dynamics:
    """Return the dynamics. Raises `UserError` for a robot that the guard could not serve.

    The recording must end with the guard's last command.
    """
    if not (recording.angles and all(recording.commands)):
        raise UserError("no joint states or commands were received: run baxter-drl check")
    start_time = recording.commands[0][-1][0] - BRAKING_TIME - round(excitation.DURATION * 1e9)
    times = np.arange(excitation.FINGER_INTERVAL[1] - 1, excitation.DURATION, _PERIOD)

    def split_entries(entries: list[tuple[int, Array]]) -> tuple[Array, Array]:
        receive_times, values = zip(*entries, strict=True)
        return (np.array(receive_times) - start_time) / 1e9, np.array(values)

    angle_times, angles = split_entries(recording.angles)
    # The stamps have none of the network's jitter. Its typical delay counts as dead time.
    stamp_times = (np.array(recording.angle_stamps) - recording.angle_stamps[0]) / 1e9
    if np.ptp(offsets := angle_times - stamp_times) < _MAX_JITTER:
        angle_times = stamp_times + np.median(offsets)
    angles = np.array([np.interp(times, angle_times, each) for each in angles.T]).reshape(2, 7, -1)
    fits = []
    for index, name in enumerate(JOINT_NAMES):
        arm, joint = divmod(index, len(JOINTS))
        command_times, commands = split_entries(recording.commands[arm])
        trace = _JointTrace(times, command_times, commands[:, joint], angles[arm], joint)
        fits.append(trace.fit_values(name))
    values = dict(zip(_NAMES, np.maximum(fits, 0).round(3).T.tolist(), strict=False))
    for key, joint_values in values.items():
        for name, value in zip(JOINT_NAMES, joint_values, strict=True):
            _check_range(f"the {_NAMES[key]} of {name}", value, key)
    latencies = [_estimate_image_latency(recording, arm, start_time) for arm in range(len(SIDES))]
    _check_range("the images' latency", max(latencies), "image_latency")
    return Dynamics.model_validate(values | {"image_latency": max(latencies)})


def format_dynamics(dynamics: Dynamics) -> str:
    """Return a table of `dynamics`."""
    lines = [f"{'Joint':10}{'Gain':>6}{'Lag (s)':>10}{'Dead time (s)':>15}{'Deadband (rad/s)':>18}"]
    columns = (getattr(dynamics, key) for key in _NAMES)
    for row in zip(JOINT_NAMES, *columns, strict=True):
        lines.append("{:10}{:6.3f}{:10.3f}{:15.3f}{:18.3f}".format(*row))
    return "\n".join([*lines, f"The images trail the fingers by {dynamics.image_latency:.2f} s"])


@dataclass(frozen=True)
class _JointTrace:
    """One joint's commands in rad/s and angles in rad, with their times in s."""

    model_times: Array
    command_times: Array
    commands: Array
    arm_angles: Array  # (7, model times)
    joint: int  # its row there

    def fit_values(self, name: str) -> Array:
        fit = least_squares(
            self._compute_residuals,
            _INITIAL_VALUES,
            bounds=(_LOWER_BOUNDS, _UPPER_BOUNDS),
            x_scale=_SCALES,
            ftol=1e-4,
        )
        if (error := np.sqrt(np.mean(fit.fun**2))) > _MAX_RESIDUAL:
            raise UserError(
                f"{name} deviates from the best model by {error:.4f} rad, over the"
                f" {_MAX_RESIDUAL:g} allowed: check that nothing touches the arm, and repeat"
            )
        return np.asarray(fit.x)

    def _compute_residuals(self, values: Array) -> Array:
        """A command passes a dead time, a deadband, a gain, a lag, the play and a spring."""
        gain, lag, dead_time, deadband, play, drift, damping_time = values
        commands = self.commands[:-1]
        passed = expit((abs(commands) - deadband) / _DEADBAND_EDGE) * (commands != 0)
        velocities = gain * commands * passed + drift * (1 - passed)
        travels = np.append(0, np.cumsum(velocities * np.diff(self.command_times)))
        targets = np.interp(self.model_times - dead_time, self.command_times, travels)
        # The exact response of a first-order lag to an input that is linear between samples.
        decay = np.exp(-_PERIOD / lag)
        deficits = lfilter([lag * (1 - decay) / _PERIOD], [1, -decay], np.diff(targets))
        motor_angles = (targets - np.append(0, deficits)).tolist()
        angles = itertools.accumulate(
            motor_angles, lambda angle, motor: min(max(angle, motor - play), motor + play)
        )
        errors = gaussian_filter1d(list(angles) - self.arm_angles[self.joint], _SMOOTHING)
        # The spring yields by M q̈ / (K + B s), for all of the arm's accelerations q̈.
        accelerations = gaussian_filter1d(np.diff(self.arm_angles, 2), _SMOOTHING)
        decay = np.exp(-_PERIOD / damping_time)
        loads = lfilter([(1 - decay) / 2] * 2, [1, -decay], accelerations) / _PERIOD**2
        # Until the joint has first crossed its play, its position in that is unknown.
        times = self.model_times[1:-1]
        used = slice(np.searchsorted(times, self.model_times[0] + 2), None, _SMOOTHING)
        # Each step arrives early or late by itself, which would leave an offset for good.
        step_times, step_sizes = np.transpose(excitation.list_steps())[..., None]
        ages = np.maximum(times[used] - step_times - dead_time, 0)
        shifts = gaussian_filter1d(gain * step_sizes * -np.expm1(-ages / lag), 1)
        terms = np.vstack([shifts, loads[:, used], np.ones_like(times[used])]).T
        terms = np.vstack([terms, _SHIFT_PENALTY * np.eye(len(shifts), terms.shape[1])])
        errors = np.append(errors[1:-1][used], np.zeros(len(shifts)))
        return np.asarray(errors - terms @ np.linalg.lstsq(terms, errors, rcond=None)[0])


def _estimate_image_latency(recording: Recording, arm: int, start_time: int) -> float:
    probe = FingerProbe()
    first, last = start_time + np.array(excitation.FINGER_INTERVAL) * 1e9
    for time, position in recording.grippers[arm]:
        probe.add_position(time, position)
    for time, thumbnail in recording.thumbnails[arm]:
        if first < time < last:
            probe.add_thumbnail(time, thumbnail)
    if (latency := probe.estimate_latency()) is None:
        raise UserError(
            f"the {SIDES[arm]} image did not show its fingers move within 0.5 s: light the table,"
            " keep other motion out of view, and repeat"
        )
    return max(latency / 1e9, 0)


def _check_range(subject: str, value: float, key: str) -> None:
    low, high = DYNAMICS_RANGES[key]
    if not low <= value <= high:
        raise UserError(
            f"{subject} is {value:g}, and the guard serves {low:g} to {high:g}: use a gigabit"
            " cable, calibrate and tare the arms with Baxter's own tools, and repeat"
        )
