import json
import re
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from baxter_drl.config.loading import load_config
from baxter_drl.evaluation.run_directory import RunDirectory
from baxter_drl.files import get_resource_path
from baxter_drl.policy.runtime import Policy
from support import COMMAND, TINY_TRAINING, get_error_line, run_cli


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    path = tmp_path_factory.mktemp("config") / "tiny.yaml"
    path.write_text(TINY_TRAINING)
    return path


@pytest.fixture(scope="module")
def uninterrupted_run(config):
    out = config.parent / "a run"
    process = run_cli("train", "--config", config, "--out", out)
    assert process.returncode == 0, process.stderr
    stages = re.findall(r"left  (\w+)", process.stderr)
    assert stages == ["cloning"] * 8 + ["ppo"] * 4 + ["imitation"] * 3
    assert f"Policy: {out / 'policy.onnx'}" in process.stdout
    return out


def read_curves(run):
    events = EventAccumulator(str(run / "tensorboard")).Reload()
    tags = events.Tags()["scalars"]
    return {tag: [(event.step, event.value) for event in events.Scalars(tag)] for tag in tags}


def test_a_run_holds_its_policy_configuration_versions_and_curves(uninterrupted_run):
    assert Policy(uninterrupted_run).metadata["training"]["stage"] == "imitation"
    assert '"torch"' in (uninterrupted_run / "versions.json").read_text()
    names = {"imitation/loss", "held_out/success", "rollouts/reward"}
    names |= {"ppo/kl", "ppo/entropy", "ppo/value_loss"}
    assert names <= read_curves(uninterrupted_run).keys()


def test_a_run_that_was_interrupted_and_killed_equals_an_unbroken_one(
    tmp_path, config, uninterrupted_run
):
    out = tmp_path / "run"
    for number, (stop, at_round) in enumerate(
        [(signal.SIGINT, 3), (signal.SIGKILL, 10), (signal.SIGKILL, 13)]
    ):
        options = ["--resume"] if number else ["--config", config]
        with subprocess.Popen([*COMMAND, "train", "--out", out, *options]) as process:
            while not (out / f"checkpoints/round_{at_round:07}.safetensors").exists():
                assert process.poll() is None
                time.sleep(0.002)
            process.send_signal(stop)
        assert process.returncode != 0
    assert run_cli("train", "--out", out, "--resume").returncode == 0
    assert Policy(out).sha256 == Policy(uninterrupted_run).sha256
    assert read_curves(out) == read_curves(uninterrupted_run)


def test_another_seed_differs_and_gazebo_can_give_the_rollouts(config, uninterrupted_run):
    process = run_cli(
        "train", "--config", config, "--seed=1", "--sim=Gazebo", "--steps=12", "--out=run"
    )
    assert process.returncode == 0, process.stderr
    assert Policy("run").metadata["training"]["settings"]["sim"] == "gazebo"
    assert Policy("run").sha256 != Policy(uninterrupted_run).sha256


def test_an_earlier_run_is_never_overwritten(uninterrupted_run):
    before = Policy(uninterrupted_run).sha256
    assert "holds a run" in get_error_line("train", "--out", uninterrupted_run)
    assert "options differ" in get_error_line(
        "train", "--out", uninterrupted_run, "--resume", "--seed", 5
    )
    with RunDirectory(uninterrupted_run).acquire_lock():
        assert "another process trains" in get_error_line(
            "train", "--out", uninterrupted_run, "--resume"
        )
    assert Policy(uninterrupted_run).sha256 == before


def test_a_damaged_checkpoint_is_named_and_kept(tmp_path, uninterrupted_run):
    [checkpoint] = (shutil.copytree(uninterrupted_run, tmp_path / "run") / "checkpoints").iterdir()
    checkpoint.write_bytes(checkpoint.read_bytes()[:1000])
    process = run_cli("train", "--out", "run", "--resume")
    assert process.returncode == 1
    assert f"{checkpoint} is damaged" in process.stderr.splitlines()[-1]
    assert checkpoint.exists()


def test_a_disk_that_fills_up_ends_the_run_in_one_line_and_it_resumes(config, uninterrupted_run):
    limited = ["prlimit", "--fsize=100000", *COMMAND, "train", "--config", config, "--out", "run"]
    process = subprocess.run(limited, capture_output=True, text=True)
    assert process.returncode == 1
    assert "Traceback" not in process.stderr
    assert "File too large: free disk space" in process.stderr.splitlines()[-1]
    assert run_cli("train", "--out", "run", "--resume").returncode == 0
    assert Policy("run").sha256 == Policy(uninterrupted_run).sha256


def test_resuming_nothing_is_refused(tmp_path):
    assert "no run under runs/" in get_error_line("train", "--resume")
    assert "no run in" in get_error_line("train", "--resume", "--out", "mistyped")
    assert not (tmp_path / "mistyped").exists()


@pytest.mark.ros
def test_the_articles_method_trains_exports_and_serves():
    brief = {"steps": 8, "round_steps": 8, "batch": 8, "episode_steps": 3, "validation_episodes": 1}
    paper = load_config(get_resource_path("config/paper.yaml"), workers=1, **brief)
    short = paper.task.model_copy(update={"max_steps": 3})
    Path("paper.yaml").write_text(paper.model_copy(update={"task": short}).format_yaml())
    process = run_cli("train", "--config", "paper.yaml", "--out", "run")
    assert process.returncode == 0, process.stderr
    assert "imitation" not in process.stderr
    assert Policy("run").task.camera.pixels == 512
    process = run_cli("launch", "sim_policy", "policy:=run", "sim:=mujoco", "episodes:=1")
    assert "Endings: timed_out 1" in process.stdout, process.stderr
    Path("brief.yaml").write_text(json.dumps({"training": brief | {"workers": 1}}))
    process = run_cli("train", "--from", "run", "--config", "brief.yaml", "--out", "adapted")
    assert process.returncode == 0, process.stderr
    assert Policy("adapted").metadata["training"]["adapted_from"] == Policy("run").sha256
    assert load_config("adapted/config.yaml").training.ppo == paper.training.ppo


@pytest.mark.parametrize(
    ("training", "expected_stages"),
    [
        ({"warm_start": "none"}, ["ppo", "imitation"]),
        (
            {"network": {"design": "article"}, "ppo": {"observation": "cameras"}},
            ["cloning", "imitation", "ppo"],
        ),
        (
            {"randomize": False, "imitation": {"trains_images": False}, "ppo": {"share": 0}},
            ["cloning", "imitation"],
        ),
    ],
)
def test_other_methods_train_through_the_same_command(config, training, expected_stages):
    settings = load_config({"training": training}, base=load_config(config), steps=64, workers=1)
    Path("other.yaml").write_text(settings.format_yaml())
    process = run_cli("train", "--config", "other.yaml", "--out", "run")
    assert process.returncode == 0, process.stderr
    assert [*dict.fromkeys(re.findall(r"left  (\w+)", process.stderr))] == expected_stages
    assert Policy("run").metadata["training"]["stage"] == expected_stages[-1]


@pytest.mark.parametrize(
    ("training", "expected_text"),
    [
        ("ppo: {share: 1}", "--from"),
        ("network: {design: article}, ppo: {share: 1}", "config/paper.yaml"),
        ("warm_start: none, ppo: {share: 0}", "no teacher"),
    ],
)
def test_a_run_in_which_the_actor_could_not_learn_is_refused(training, expected_text):
    Path("bad.yaml").write_text(f"training: {{{training}}}")
    assert expected_text in get_error_line("train", "--config", "bad.yaml")


def test_a_buffer_that_cannot_fit_is_refused_before_a_directory_is_made():
    Path("large.yaml").write_text(
        "task: {camera: {pixels: 512}}\ntraining: {steps: 100000000, round_steps: 1000000}"
    )
    line = get_error_line("train", "--config", "large.yaml")
    assert "28312.1 GB" in line
    assert "task.camera.pixels (512)" in line
    assert not Path("runs").exists()


def test_a_resume_imports_only_what_the_user_names_and_the_wall_time_includes_both_commands():
    Path("mine.py").write_text(
        "from baxter_drl.task.own_rewards import RewardTerm\n"
        "open('imported', 'w').close()\n"
        "tick = RewardTerm(lambda task, before, now: 1)\n"
    )
    own_rewards = "own_rewards: [{function: 'mine:tick', weight: -1}], max_steps"
    Path("mine.yaml").write_text(TINY_TRAINING.replace("max_steps", own_rewards))
    command = [*COMMAND, "train", "--config=mine.yaml", "--steps=256", "--out=a run"]
    start_time = time.monotonic()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any("left  imitation" in line for line in process.stderr)
        wall_seconds = time.monotonic() - start_time
        process.send_signal(signal.SIGINT)
        hint = process.stderr.read().split("To continue: baxter-drl ")[1].splitlines()[0]
    Path("imported").unlink()
    line = get_error_line("train", "--resume", "--out", "a run")
    assert "mine:tick" in line
    assert line.endswith(f"add {hint[hint.index('--config') :]}")
    assert not Path("imported").exists()

    start_time = time.monotonic()
    process = run_cli(*shlex.split(hint))
    wall_seconds += time.monotonic() - start_time
    assert process.returncode == 0, process.stderr
    assert Path("imported").exists()
    minutes, seconds = map(
        int, re.search(r"Trained for (\d+) min (\d+) s", process.stdout).groups()
    )
    assert 0.6 * wall_seconds < 60 * minutes + seconds < wall_seconds + 1


def test_a_resume_contacts_no_ray_cluster_that_only_the_run_names():
    Path("run").mkdir()
    Path("run/config.yaml").write_text(load_config(ray="127.0.0.1:1").format_yaml())
    assert "Ray cluster '127.0.0.1:1', which only" in get_error_line(
        "train", "--resume", "--out", "run"
    )
