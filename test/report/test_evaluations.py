"""Reports of evaluation directories, as users edit them and receive them from others."""

import csv
import json
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from baxter_drl.config.loading import load_config
from baxter_drl.errors import UserError
from baxter_drl.evaluation.results import EvaluationResults, Outcome
from baxter_drl.files import format_table
from baxter_drl.report.episodes import Episode
from baxter_drl.report.figures import create_reward_figure, render_figure
from baxter_drl.report.page import write_report
from baxter_drl.report.runs import Evaluation
from baxter_drl.task.terminations import Ending
from support import update_task

FIRST_SEED = 1_000_000
SUBJECT = {"level": "standard", "rough": False, "blind": False}
SUBJECT |= {"policy": "expert", "policy_sha256": None}


def write_evaluation(name, endings, sim="robot", operator="", **subject):
    directory = Path(name)
    directory.mkdir()
    results = EvaluationResults(directory, None, sim=sim, **SUBJECT, **subject)
    for index, ending in enumerate(endings):
        seed = None if sim == "robot" else FIRST_SEED + index
        notes = {"monitor": ending, "operator": operator} if sim == "robot" else {}
        results.add_outcome(Outcome(seed, None, Ending(ending), 45, {"finish": 0.5}, notes))
    results.write_files()
    return directory


def render_page(source, output_directory=None):
    return write_report([source], output_directory, "pretrained").read_text()


def find_bars(page):
    return re.findall(r'class="bar (\w+)" style="width: ([\d.]+)%', page)


def test_only_confirmed_successes_are_drawn_as_successes():
    timeouts = write_evaluation("a", ["timed_out"] * 10, operator="failed")
    assert find_bars(render_page(timeouts)) == [("success", "0.0"), ("failure", "100.0")]
    unconfirmed = write_evaluation("b", ["assembled"])
    assert find_bars(render_page(unconfirmed)) == [("qualified", "100.0")]


def test_caveats_are_shown_also_for_a_result_that_does_not_store_them():
    directory = write_evaluation("a", ["assembled", "dropped"], shadow=True, speed=0.25)
    result = json.loads((directory / "result.json").read_text()) | {"complete": False}
    for key in ("caveats", "planned_episodes", "unconfirmed_verdicts", "unconfirmed_successes"):
        del result[key]
    (directory / "result.json").write_text(json.dumps(result))
    page = render_page(directory)
    labels = re.findall(r'class="caveat">([^<]+)', page)
    assert labels == ["shadow", "slowed", "incomplete", "unconfirmed"]
    assert "25% of the commanded speed" in page
    assert "2 of the 2 verdicts, including 1 of the 1 successes" in page


def reverse_rows(text):
    header, *lines = text.splitlines(keepends=True)
    return header + "".join(reversed(lines))


@pytest.mark.parametrize("sim", ["mujoco", "robot"])
@pytest.mark.parametrize(
    "transform",
    [
        lambda text: text.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        lambda text: "\ufeffsep=,\nMy results,,\n" + text + ",,,\n\n",
        lambda text: text.replace(",", "\t").upper(),
        lambda text: re.sub(r"100000(\d)", r'"1,000,00\1.00"', text),
        reverse_rows,
    ],
)
def test_a_table_that_a_spreadsheet_saved_reads_the_same(sim, transform):
    directory = write_evaluation("a", ["dropped", "assembled", "timed_out"], sim)
    expected = Evaluation.read_directory(directory)
    assert [(row.number, row.seconds) for row in expected.list_failures()] == [(1, 4.5), (3, 4.5)]
    table = directory / "episodes.csv"
    table.write_text(transform(table.read_text()))
    assert Evaluation.read_directory(directory) == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1000001", "1.00E+06", r"line 3: seed is '1\.00E\+06'"),
        ("1000001", "1000000", "episode 1 is listed twice"),
        ("seconds", "time", "'seconds' is missing"),
        ("ending", "result", "no header"),
        ("dropped", "lost", "line 2: 'lost'"),
    ],
)
def test_a_table_that_lost_data_is_refused(old, new, message):
    table = write_evaluation("a", ["dropped", "assembled"], "mujoco") / "episodes.csv"
    table.write_text(table.read_text().replace(old, new))
    with pytest.raises(UserError, match=message):
        Evaluation.read_directory(table.parent)


def test_a_row_that_the_result_does_not_count_is_ignored_and_a_missing_one_is_flagged():
    directory = write_evaluation("a", ["dropped"], "mujoco")
    longer = write_evaluation("b", ["dropped", "dropped"], "mujoco")
    one_row = (directory / "episodes.csv").read_text()
    shutil.copy(longer / "episodes.csv", directory)
    (longer / "episodes.csv").write_text(one_row)
    assert len(Evaluation.read_directory(directory).rows) == 1
    assert not Evaluation.read_directory(directory).list_caveats()
    assert list(Evaluation.read_directory(longer).list_caveats()) == ["inconsistent"]


@pytest.mark.parametrize(
    "key", ["format", "episodes", "successes", "endings", "seeds", "sim", "level", "policy_sha256"]
)
def test_a_missing_or_mistyped_key_is_named(key):
    path = write_evaluation("a", ["assembled"]) / "result.json"
    result = json.loads(path.read_text())
    for damaged in (result | {key: [1]}, {name: result[name] for name in result if name != key}):
        path.write_text(json.dumps(damaged))
        with pytest.raises(UserError, match=f"key '{key}'"):
            render_page(path.parent)


def test_a_replayed_failure_imports_no_reward_module(task):
    Path("theirs.py").write_text("open('imported', 'w').close()")
    directory = write_evaluation("a", ["timed_out"], "mujoco")
    task = update_task(task, max_steps=2, own_rewards=[{"function": "theirs:term", "weight": 1}])
    (directory / "config.yaml").write_text(load_config(base=task).format_yaml())
    assert "at most 20 s; timed_out after 0.2 s" in render_page(directory)
    assert not Path("imported").exists()


def test_a_report_replaces_only_its_own_unedited_files():
    first = write_evaluation("first", ["assembled"])
    second = write_evaluation("second", ["dropped"])
    page = render_page(first, Path("out"))
    with pytest.raises(UserError, match="choose another --out"):
        render_page(second, Path("out"))
    assert Path("out/report.html").read_text() == page
    assert render_page(first, Path("out")) == page
    Path("out/report.html").write_text("my notes")
    with pytest.raises(UserError, match="was edited"):
        render_page(first, Path("out"))


def test_the_default_directory_follows_a_moved_run_and_avoids_foreign_files():
    render_page(write_evaluation("a", ["assembled"]))
    moved = Path("a").rename("b").absolute()
    assert write_report([moved], None, "pretrained") == moved / "report/report.html"
    (moved / "report/report.html").write_text("my notes")
    assert write_report([moved], None, "pretrained") == moved / "report-2/report.html"
    assert (moved / "report/report.html").read_text() == "my notes"


def test_any_reward_name_is_plain_text_in_the_plot_and_the_table():
    terms = [r"$\x$", 'a,"b"\x01', "=1+1", "banana"]
    totals = [dict.fromkeys(terms, -1.0)]
    episode = Episode("a", Path(), None, seconds=[0.0], totals=totals, motion=[np.zeros(32)])
    assert (
        r"$\x$"
        in ElementTree.fromstring(render_figure(create_reward_figure(episode), "svg")).itertext()
    )
    header, row = csv.reader(format_table(*episode.create_table()).splitlines())
    assert header[1:5] == [r"$\x$", 'a,"b"\x01', "'=1+1", "banana"]
    assert row[1:5] == ["-1"] * 4
