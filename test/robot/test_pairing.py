import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from baxter_drl.robot.pairing import ImagePairer


@given(st.integers(0, 2**32), st.floats(14, 30), st.floats(14, 30))
def test_two_jittering_cameras_make_ten_ticks_a_second(seed, left_rate, right_rate):
    rng, pairing, frames = np.random.default_rng(seed), ImagePairer(), []
    for arm, rate in enumerate((left_rate, right_rate)):
        times = np.arange(1 + rng.random(), 22, 1 / rate)
        frames += [(int(1e9 * t), arm) for t in times + rng.uniform(0, 0.005, len(times))]
    pairs = [(now, older) for now, arm in sorted(frames) if (older := pairing.add_frame(arm, now))]
    ticks, older = np.array(pairs).T / 1e9
    assert abs(np.diff(ticks).mean() - 0.1) < 0.002
    assert (ticks[1:] - older[:-1]).max() < 0.24


def test_one_camera_alone_makes_no_tick():
    pairing = ImagePairer()
    pairing.add_frame(1, 0)
    assert not any(pairing.add_frame(0, n * 50_000_000) for n in range(3, 40))
