import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from baxter_drl.robot.delays import DelayEstimator

PERIODS = {"joints": 1, "image": 10}  # in steps of 10 ms
CLOCK_OFFSETS = st.sampled_from([-3600.0, -8.0, 0.0, 8.0, 3600.0])


def simulate_delays(get_stamp, duration=6):
    """Return each source's estimated delay in s, for each step of 10 ms."""
    estimator, delays = DelayEstimator(), {name: [] for name in PERIODS}
    for step in range(duration * 100):
        time = step / 100
        for name, period in PERIODS.items():
            if step % period == 0:
                stamp = round((1e4 + get_stamp(name, time)) * 1e9)
                estimator.add_message(name, round(time * 1e9), stamp)
            delays[name].append(estimator.delays[name] / 1e9)
    return {name: np.array(values) for name, values in delays.items()}


@given(CLOCK_OFFSETS, st.sampled_from(list(PERIODS)), st.floats(0.3, 5), st.sampled_from([0, 2]))
def test_one_late_source_is_found_at_any_clock_offset(offset, late_name, delay, start_time):
    delays = simulate_delays(
        lambda name, time: time + offset - delay * (name == late_name and time >= start_time)
    )
    for name, values in delays.items():
        expected = delay if name == late_name else 0
        assert np.allclose(values[100 * start_time + 31 :], expected, atol=0.01)


@given(CLOCK_OFFSETS)
def test_a_backlog_that_grows_on_all_sources_is_found(offset):
    delays = simulate_delays(lambda _, time: offset + time - 0.1 * max(time - 1, 0))
    assert abs(delays["joints"][-1] - 0.5) < 0.01


@given(st.floats(-100, 100).filter(lambda step: abs(step) > 0.3), st.floats(1, 1.1))
def test_a_step_of_the_robots_clock_is_no_delay(step, step_time):
    delays = simulate_delays(lambda _, time: time + step * (time > step_time))
    assert max(values.max() for values in delays.values()) < 0.01


def test_a_slow_robot_clock_is_no_delay():
    delays = simulate_delays(lambda _, time: time * (1 - 5e-4), duration=600)
    assert delays["joints"].max() < 0.001
