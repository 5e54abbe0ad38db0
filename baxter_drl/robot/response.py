"""What commands assume about the joints' response, and how they make up for it."""

from dataclasses import dataclass

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.robot import DYNAMICS_RANGES
from baxter_drl.config.task import Task

# Half-widths around measured dynamics, in s and rad/s, which cover the measurement's errors.
MEASUREMENT_MARGINS = {"gains": 0.06, "lags": 0.06, "dead_times": 0.02, "deadbands": 0.006}
TRAINING_RANGE_SCALE = 1.15  # training's ranges, relative to those of `rough`
ROUGH_MAXIMA = {"lags": 0.3, "dead_times": 0.1, "deadbands": 0.03}  # of its draws, from zero
COASTING_TIME = ROUGH_MAXIMA["lags"] + ROUGH_MAXIMA["dead_times"]
# Just over the widest deadband in training. If the guard dies, a pulse lasts until the timeout.
PULSE_SPEED = 0.04  # rad/s
_PULSE_MARGIN = 0.01  # rad/s over a measured deadband


@dataclass(frozen=True)
class Response:
    """The defaults hold for any robot within the ranges of `rough`."""

    gains: Array | float = 1.0  # each command is divided by these
    gain_error: float = 0.15  # by which a joint may still run faster or slower than commanded
    coasting_time: float = COASTING_TIME
    pulse_speed: float = PULSE_SPEED  # 0 for no pulses

    @classmethod
    def create_from_task(cls, task: Task) -> "Response":
        """Return the response for `task.dynamics`. It is never less cautious than the default."""
        if not (dynamics := task.dynamics):
            return cls()
        margin = MEASUREMENT_MARGINS["lags"] + MEASUREMENT_MARGINS["dead_times"]
        coasting_time = np.add(dynamics.lags, dynamics.dead_times).max().item() + margin
        return cls(
            gains=np.array(dynamics.gains),
            coasting_time=max(coasting_time, COASTING_TIME),
            pulse_speed=max(max(dynamics.deadbands) + _PULSE_MARGIN, PULSE_SPEED),
        )

    @property
    def time_scale(self) -> float:
        """How many times longer the arms take to respond than by default."""
        return self.coasting_time / COASTING_TIME

    def shape_velocities(
        self, velocities: Array, residuals: Array, period: float
    ) -> tuple[Array, Array]:
        """Return the velocities in rad/s to send for `period` seconds, and the next `residuals`.

        A joint that is slower than `pulse_speed` gets that speed or zero, with the same mean, to
        pass a velocity deadband. Its residual is the travel in rad that it is owed, at most half
        a pulse. Zero stays zero.
        """
        velocities, speed = velocities / self.gains, self.pulse_speed
        is_slow = abs(velocities) < speed
        travels = residuals + velocities * period
        directions = np.sign(velocities)
        pulses = speed * directions * (travels * directions > speed * period / 2)
        return np.where(is_slow, pulses, velocities), (travels - pulses * period) * is_slow


UNMEASURED_RESPONSE = Response(  # holds for any robot that `task.dynamics` can describe
    gain_error=1 - DYNAMICS_RANGES["gains"][0],
    coasting_time=DYNAMICS_RANGES["lags"][1] + DYNAMICS_RANGES["dead_times"][1],
    pulse_speed=DYNAMICS_RANGES["deadbands"][1] + _PULSE_MARGIN,
)
