import numpy as np

from baxter_drl.task.history import JointHistory

MS = 1_000_000


def add_frames(history, times):
    return [history.add_frame(time * MS, np.full(16, time)) for time in times][-1][:, 0].tolist()


def test_any_rate_gives_frames_one_tick_apart_and_oldest_first():
    for period in (100, 10, 20):
        assert add_frames(JointHistory(), range(0, 1001, period)) == [600, 700, 800, 900, 1000]


def test_the_first_frame_stands_in_for_the_past():
    assert add_frames(JointHistory(), [50, 150]) == [50, 50, 50, 50, 150]


def test_a_break_or_a_jump_back_starts_again():
    assert add_frames(JointHistory(), [0, 100, 5000]) == [5000] * 5
    assert add_frames(JointHistory(), [900, 1000, 300]) == [300] * 5
