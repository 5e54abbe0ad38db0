import base64
import csv
import re
from pathlib import Path

import cv2
import pytest

from harness.bags import write_own_bag, write_robot_bag
from support import get_error_line, run_cli


def run_report(*words):
    process = run_cli("report", *words)
    assert process.returncode == 0, process.stderr
    path = Path(process.stdout.removeprefix("Report: ").strip())
    page = path.read_text()
    assert all(address.startswith("data:") for address in re.findall(r'(?:src|href)="(.{5})', page))
    return path.parent, page


def extract_embedded(page, media_type):
    return [
        base64.b64decode(data)
        for data in re.findall(f'data:{media_type}[^;]*;base64,([^"]+)', page)
    ]


def count_frames(video):
    Path("video.webm").write_bytes(video)
    return cv2.VideoCapture("video.webm").get(cv2.CAP_PROP_FRAME_COUNT)


def test_an_episode_has_its_video_its_rewards_and_its_moments(task, steps):
    directory, page = run_report(write_own_bag(Path("a <b>"), task, steps, policy="<script>"))
    assert "<script>" not in page
    assert "a &lt;b&gt;" in page
    assert list(map(count_frames, extract_embedded(page, "video"))) == [len(steps)]
    [figure] = extract_embedded(page, "image")
    assert re.findall(rb">(\w+), [\d.]+ s", figure) == [b"grasp", b"hover", b"finish"]
    assert (directory / "a <b>.pdf").read_bytes().startswith(b"%PDF")
    with open(directory / "a <b>.csv") as file:
        rows = list(csv.DictReader(file))
    assert float(rows[-1]["total"]) == pytest.approx(steps[-1].progress["totals"].sum())
    assert sum(float(row["grasp"]) for row in rows) == task.reward.grasp


def test_a_robots_bag_gets_its_rewards_from_the_network(task, steps):
    _, page = run_report(write_robot_bag(Path("bag"), task, steps, "sqlite3"), "--out", "here")
    assert "estimated by the network" in page
    assert b">grasp, " in extract_embedded(page, "image")[0]


def test_an_evaluation_shows_its_score_and_a_few_failures():
    Path("short.yaml").write_text("task: {max_steps: 6}")
    assert not run_cli(
        "evaluate", "--episodes", 5, "--config", "short.yaml", "--out", "run"
    ).returncode
    _, page = run_report("run")
    assert "0 of 5 assembled" in page
    assert "0.0 to 43.4%" in page
    assert "<td>timed_out</td><td>5</td>" in page
    assert list(map(count_frames, extract_embedded(page, "video"))) == [7, 7, 7]
    assert cv2.VideoCapture("video.webm").read()[1].shape[1] > 4 * 96  # with the outside view
    with open(next(Path().glob("run/report/*0001_diagnosis.csv"))) as file:
        first_row = {
            name: float(value or "nan") for name, value in next(csv.DictReader(file)).items()
        }
    estimate, truth = (first_row[f"peg_in_hand_z_{kind}"] for kind in ("estimated", "true"))
    assert 0 < abs(estimate - truth) < 0.03 < truth
    assert first_row["left_limiter_change"] > 0  # from rest, by the cap on acceleration
    assert len(list(Path().glob("run/report/*.pdf"))) == 6
    next(Path().glob("run/evaluations/*/result.json")).write_text("{")
    assert "damaged" in get_error_line("report", "run")


def test_what_is_neither_run_nor_bag_is_refused():
    Path("empty.mcap").touch()
    assert "holds no message" in get_error_line("report", "empty.mcap")
    assert "does not exist" in get_error_line("report", "nothing")
    assert list(Path().iterdir()) == [Path("empty.mcap")]


def test_bags_with_the_same_name_keep_their_own_files_and_caveats(task, steps):
    subject = {"sim": "robot", "level": "standard", "rough": False, "blind": False, "speed": 0.5}
    subject |= {"policy": "policy.onnx", "policy_sha256": None}
    write_own_bag(Path("bags/a/b"), task, steps[:2], **subject)
    write_own_bag(Path("bags/a_b"), task, steps[:3])
    directory, page = run_report("bags")
    assert sorted(path.name for path in directory.glob("*[b2].csv")) == ["a_b-2.csv", "a_b.csv"]
    assert page.count("50% of the commanded speed") == 1
    assert page.count("no operator&#39;s verdict") == 1
