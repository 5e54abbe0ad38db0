import dataclasses
import json
from pathlib import Path

import av
import numpy as np
import pyarrow.parquet as pq
import pytest

from baxter_drl.datasets import lerobot
from baxter_drl.datasets.export import export_bags
from harness.bags import write_own_bag, write_robot_bag
from support import get_error_line, read_episode_rows, run_cli, update_task


def read_columns(dataset, directory="data"):
    return pq.read_table(Path(dataset, directory)).to_pydict()


def test_a_recorded_evaluation_becomes_a_dataset():
    options = "--episodes=3", "--record", "--videos=1", "--out=my run"
    assert run_cli("evaluate", "--policy=expert", *options).returncode == 0
    [video] = Path().glob("my run/evaluations/*/videos/*")
    process = run_cli("export", "my run", "--format", "LeRobot", "--out", "data set")
    assert "Exported 3 episodes (0 failures among them)" in process.stdout, process.stderr
    lengths = [round(float(row["seconds"]) * 10) for row in read_episode_rows("my run")]
    assert len(list(av.open(str(video)).decode())) == lengths[0] + 1
    columns, info = (
        read_columns("data set"),
        json.loads(Path("data set/meta/info.json").read_text()),
    )
    assert np.bincount(columns["episode_index"]).tolist() == lengths
    assert np.flatnonzero(columns["next.success"]).tolist() == (np.cumsum(lengths) - 1).tolist()
    assert columns["index"] == list(range(info["total_frames"]))
    assert set(info["features"]) == {
        *columns,
        "observation.images.left",
        "observation.images.right",
    }
    statistics = json.loads(Path("data set/meta/stats.json").read_text())
    assert statistics["action"]["std"] == pytest.approx(np.std(columns["action"], 0))
    assert "is not empty" in get_error_line("export", "my run", "--out", "data set")


def test_each_frame_has_its_own_images_action_and_reward_across_files(task, steps, monkeypatch):
    monkeypatch.setattr(lerobot, "_FILE_FRAME_COUNT", len(steps))
    for name in "abc":
        write_own_bag(Path("bags", name), task, steps, speed=0.5)
    export_bags([Path("bags")], Path("out"), is_assembled_only=True)
    columns, episodes = read_columns("out"), read_columns("out", "meta/episodes")
    assert episodes["data/file_index"] == [0, 0, 1]
    expected_actions = np.array([step.action for step in steps[:-1]]) * ([0.5] * 14 + [1] * 2)
    assert np.allclose(np.reshape(columns["action"], (3, -1, 16)), expected_actions)
    assert np.array_equal(columns["observation.state"][7], steps[7].joints[-1])
    assert columns["next.reward"][-1] > task.reward.finish - 1e-6
    for arm, side in enumerate(("left", "right")):
        key = f"videos/observation.images.{side}"
        start = episodes[f"{key}/from_timestamp"][1]
        frames = [
            f
            for f in av.open(f"out/{key}/chunk-000/file-000.mp4").decode()
            if f.time > start - 1e-4
        ]
        images = np.array([frame.to_ndarray(format="rgb24") for frame in frames], float)
        assert abs(images - [step.images[arm] for step in steps[:-1]]).mean((1, 2, 3)).max() < 2


def test_failures_are_marked_or_left_out_and_shadow_bags_are_no_data(task, steps, capsys):
    write_own_bag(Path("bags/failure"), task, steps[:5])
    write_own_bag(Path("bags/shadow"), task, steps, shadow=True)
    export_bags([Path("bags")], Path("out"), is_assembled_only=False)
    assert "shadow is left out" in capsys.readouterr().err
    columns = read_columns("out")
    assert (columns["next.done"], any(columns["next.success"])) == ([False] * 3 + [True], False)
    assert "no bag has an assembly" in get_error_line(
        "export", "bags/failure", "--assembled", "--out=b"
    )
    assert sorted(path.name for path in Path().iterdir()) == ["bags", "out"]


def test_bags_of_two_cameras_or_without_actions_are_refused(task, steps):
    small_task = update_task(task, camera={"pixels": 48, "view_degrees": 51})
    small_steps = [dataclasses.replace(s, images=s.images[:, ::2, ::2]) for s in steps[:3]]
    bags = (
        write_own_bag(Path("a"), task, steps[:3]),
        write_own_bag(Path("b"), small_task, small_steps),
    )
    assert "export them separately" in get_error_line("export", *bags, "--out=out")
    process = run_cli("export", write_robot_bag(Path("c"), task, steps[:3], "mcap"), "--out=out")
    assert "no bag has an executed action" in process.stderr
    assert not Path("out").exists()
