import csv
from pathlib import Path

import pytest

from baxter_drl.config.loading import load_config
from baxter_drl.evaluation.results import EvaluationResults, Outcome, compute_wilson_interval
from baxter_drl.report.page import write_report
from baxter_drl.task.terminations import Ending
from baxter_drl.train.tensorboard_writer import TensorboardWriter


def write_run(name, success_counts, **training):
    """Write a run with one evaluation of ten episodes for each count, the oldest first."""
    directory = Path("runs", name)
    directory.mkdir(parents=True)
    (directory / "config.yaml").write_text(load_config(**training).format_yaml())
    writer = TensorboardWriter(directory / "tensorboard", 0)
    for step in (100, 200):
        writer.add_scalars(step, {"rollouts/success": success_counts[-1] / 10})
    subject = {"sim": "gazebo", "level": "standard", "rough": False, "blind": False}
    subject |= {"policy": str(directory / "policy.onnx"), "policy_sha256": "0"}
    for number, count in enumerate(success_counts):
        (evaluation := directory / f"evaluations/{number}").mkdir(parents=True)
        results = EvaluationResults(evaluation, 10, **subject)
        for index in range(10):
            ending = Ending.ASSEMBLED if index < count else Ending.TIMED_OUT
            results.add_outcome(Outcome(10**6 + index, None, ending, 50, {}))
        results.write_files()
    return directory


def read_rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize("names_each_run", [True, False])
def test_seeds_are_pooled_and_other_settings_stay_apart(names_each_run):
    runs = [
        write_run("a", [1, 8], seed=0),
        write_run("b", [6], seed=1),
        write_run("=<i>$", [3], steps=5000),
    ]
    page = write_report(runs if names_each_run else [Path("runs")], None, "pretrained")
    assert page == Path("runs/report/report.html").absolute()
    assert "<i>" not in page.read_text()
    pooled = {
        row["group"]: row for row in read_rows(page.with_name("scores.csv")) if not row["run"]
    }
    assert {name: row["successes"] for name, row in pooled.items()} == {"a, b": "14", "'=<i>$": "3"}
    assert float(pooled["a, b"]["low95"]) == pytest.approx(compute_wilson_interval(14, 20)[0])
    points = [row for row in read_rows(page.with_name("learning.csv")) if row["run"] == "b"]
    assert [(row["steps"], round(float(row["value"]), 3)) for row in points] == [
        ("100", 0.6),
        ("200", 0.6),
    ]
    for name in ("learning.pdf", "scores.pdf"):
        assert page.with_name(name).read_bytes().startswith(b"%PDF")
