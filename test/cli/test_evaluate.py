import json
import signal
import subprocess
import time
from pathlib import Path

import pytest

from baxter_drl.policy.runtime import Policy
from support import COMMAND, get_error_line, read_episode_rows, run_cli


def run_evaluation(*words):
    process = run_cli("evaluate", "--json", *words)
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)


def test_the_shipped_policy_assembles_and_the_result_is_stored(tmp_path):
    result = run_evaluation("--episodes", 20, "--seed", 500, "--out", "my results")
    assert result["successes"] >= 19
    assert result["interval95"][0] < result["success_rate"] <= result["interval95"][1]
    assert result["policy_sha256"] == Policy("pretrained").sha256
    [directory] = (tmp_path / "my results/evaluations").iterdir()
    assert json.loads((directory / "result.json").read_text()) == result
    episodes = read_episode_rows("my results")
    assert [int(row["seed"]) for row in episodes] == list(range(500, 520))
    assert sum(row["ending"] == "assembled" for row in episodes) == result["successes"]


@pytest.mark.parametrize(
    ("command", "signal_number"),
    [
        ("evaluate --policy=expert --episodes=9999 --out=run", signal.SIGTERM),
        ("evaluate --policy=expert --episodes=9999 --out=run", signal.SIGHUP),
        ("evaluate --policy=expert --episodes=9999 --out=run", signal.SIGKILL),
        pytest.param(
            "launch sim_policy sim:=mujoco episodes:=9999 video:=false out:=run",
            signal.SIGKILL,
            marks=pytest.mark.ros,
        ),
    ],
)
def test_a_killed_evaluation_keeps_its_finished_episodes(command, signal_number):
    with subprocess.Popen([*COMMAND, *command.split()]) as process:
        try:
            deadline = time.monotonic() + 120
            while not (paths := list(Path("run").glob("evaluations/*/result.json"))):
                assert process.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.01)
        finally:
            process.send_signal(signal_number)
    result = json.loads(paths[0].read_text())
    assert (result["complete"], result["planned_episodes"]) == (False, 9999)
    assert "incomplete" in result["caveats"]
    counted_rows = read_episode_rows("run")[: result["episodes"]]
    assert len(counted_rows) == result["episodes"] >= 1
    assert sum(row["ending"] == "assembled" for row in counted_rows) == result["successes"]


def test_the_policy_needs_its_cameras():
    assert run_evaluation("--blind", "--episodes", 4, "--seed", 500)["successes"] == 0


@pytest.mark.parametrize("level", ["loose", "Tight"])
def test_the_expert_assembles_on_an_imperfect_robot(level):
    result = run_evaluation(
        "--policy=expert", "--level", level, "--rough", "--episodes=10", "--seed=0"
    )
    assert (result["successes"], result["level"], result["rough"]) == (10, level.lower(), True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--episodes 0", "episodes is 0"),
        ("--seed -1", "seed is -1"),
        ("--policy nowhere.onnx", "nowhere.onnx cannot be read"),
        ("--config nowhere.yaml", "nowhere.yaml: No such file"),
        ("--policy expert --blind", "the expert uses no images"),
        ("--sim bullet", "invalid choice"),
    ],
)
def test_a_mistake_ends_with_one_line_and_leaves_nothing(tmp_path, words, message):
    assert message in get_error_line("evaluate", *words.split())
    assert not list(tmp_path.iterdir())
