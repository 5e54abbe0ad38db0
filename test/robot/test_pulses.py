import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from baxter_drl.robot.response import PULSE_SPEED, Response


@given(st.integers(0, 2**32))
def test_pulses_keep_the_travel_and_the_direction_and_are_never_slow(seed):
    rng, residuals, travel_errors = np.random.default_rng(seed), np.zeros(14), np.zeros(14)
    for velocities in np.repeat(rng.uniform(-1, 1, (10, 14)) * PULSE_SPEED, 5, axis=0):
        pulses, residuals = Response().shape_velocities(velocities, residuals, 0.02)
        travel_errors += (pulses - velocities) * 0.02
        assert set(abs(pulses)) <= {0, PULSE_SPEED}
        assert (pulses * velocities >= 0).all()
        assert abs(travel_errors).max() <= PULSE_SPEED * 0.02 / 2 + 1e-12


def test_zero_and_quick_velocities_are_unchanged_whatever_is_owed():
    velocities = np.array([0, 0, PULSE_SPEED, -0.5])
    pulses, _ = Response().shape_velocities(velocities, np.array([0.01, -0.01, -0.01, 0.01]), 0.02)
    assert pulses.tolist() == velocities.tolist()
