import csv
import json
import re
import resource
import statistics
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from baxter_drl.evaluation.results import EvaluationResults, Outcome, compute_wilson_interval
from baxter_drl.task.terminations import Ending

SUBJECT = {"sim": "robot", "level": "standard", "policy": "policy.onnx"}


def create_outcome(ending=Ending.ASSEMBLED, ticks=40, seed=None, **notes):
    return Outcome(seed, None, ending, ticks, {"finish": 1.0}, notes)


def read_files():
    with open("episodes.csv", newline="") as file:
        return json.loads(Path("result.json").read_text()), list(csv.DictReader(file))


@given(st.integers(1, 1000), st.floats(0, 1))
def test_the_interval_is_wilsons(episodes, rate):
    successes = round(rate * episodes)
    expected = binomtest(successes, episodes).proportion_ci(method="wilson")
    assert compute_wilson_interval(successes, episodes) == pytest.approx(expected, abs=1e-9)


@given(st.lists(st.integers(1, 600), min_size=1, max_size=20))
def test_the_running_median_is_that_of_the_successes(tick_counts):
    results = EvaluationResults(Path(), None, **SUBJECT)
    results.add_outcome(create_outcome(Ending.TIMED_OUT, 600))
    for ticks in tick_counts:
        results.add_outcome(create_outcome(ticks=599))
        results.replace_last_outcome(create_outcome(ticks=ticks))
    assert results.build_result()["median_seconds"] == pytest.approx(
        statistics.median(tick_counts) / 10
    )


@pytest.mark.parametrize(
    ("subject", "planned", "seed", "label"),
    [
        ({"shadow": True}, None, None, "shadow"),
        ({"speed": 0.5}, None, None, "slowed"),
        ({"keyboard": True}, None, None, "keyboard"),
        ({}, 2, 1_000_000, "incomplete"),
        ({}, 1, 999_999, "training seeds"),
    ],
)
def test_a_score_that_is_not_comparable_is_labelled(subject, planned, seed, label):
    results = EvaluationResults(Path(), planned, **SUBJECT, **subject)
    results.add_outcome(create_outcome(seed=seed))
    results.write_files()
    caveats = read_files()[0]["caveats"]
    assert list(caveats) == [label]
    assert f"Assembled 1 of 1 (robot, standard) [{label}]:" in results.format_summary()
    assert caveats[label] in results.format_summary()


def test_a_verdict_is_unconfirmed_until_the_operator_gives_one():
    results = EvaluationResults(Path(), None, **SUBJECT, speed=1.0, shadow=False)
    results.add_outcome(create_outcome(monitor="assembled", operator=""))
    results.write_files()
    result, _ = read_files()
    assert (result["unconfirmed_verdicts"], result["unconfirmed_successes"]) == (1, 1)
    assert "[unconfirmed]" in results.format_summary()
    results.replace_last_outcome(
        create_outcome(Ending.REJECTED, monitor="assembled", operator="failed")
    )
    results.write_files()
    result, [row] = read_files()
    assert (result["successes"], result["unconfirmed_verdicts"], result["caveats"]) == (0, 0, {})
    assert (row["ending"], row["operator"], row["episode"]) == ("rejected", "failed", "1")


def test_writing_an_episode_does_not_rewrite_the_earlier_ones():
    def read_written_bytes():
        return int(re.search(r"wchar: (\d+)", Path("/proc/thread-self/io").read_text())[1])

    results = EvaluationResults(Path(), None, **SUBJECT)
    for _ in range(5000):
        results.add_outcome(create_outcome())
    results.write_files()
    written_bytes = read_written_bytes()
    results.add_outcome(create_outcome())
    results.write_files()
    assert read_written_bytes() - written_bytes < 2000
    result, rows = read_files()
    assert result["episodes"] == len(rows) == 5001


def test_a_failed_write_changes_neither_file_and_the_next_one_catches_up():
    results = EvaluationResults(Path(), None, **SUBJECT)
    for _ in range(100):
        results.add_outcome(create_outcome())
    results.write_files()
    expected = read_files()
    results.add_outcome(create_outcome())
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (Path("episodes.csv").stat().st_size + 9, limits[1]))
    try:
        with pytest.raises(OSError, match=r"episodes\.csv"):
            results.write_files()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert read_files() == expected
    results.write_files()
    assert [int(row["episode"]) for row in read_files()[1]] == list(range(1, 102))


def test_text_is_quoted_and_is_no_formula_while_negative_numbers_stay_numbers():
    results = EvaluationResults(Path(), None, **SUBJECT)
    results.add_outcome(
        Outcome(None, None, Ending.DROPPED, 1, {'a,"b"': -1.5}, {"reason": "=1+1\r@x"})
    )
    results.write_files()
    _, [row] = read_files()
    assert (row['a,"b"'], row["reason"]) == ("-1.5", "'=1+1\n@x")
