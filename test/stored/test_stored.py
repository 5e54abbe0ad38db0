"""What an earlier release wrote must open whole. Never change these directories: add new ones.

Each format_* is a run of TINY_TRAINING that was killed before its last round, with one recorded
evaluation. Each imported_* is what `import-parts` wrote for the example plug.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from ruamel.yaml import YAML

from baxter_drl.config.loading import load_config
from baxter_drl.config.migrations import VERSION
from baxter_drl.policy.export import load_actor
from baxter_drl.policy.runtime import Policy
from baxter_drl.report.runs import read_scalars
from support import replay_bag, run_cli


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format_*")), ids=lambda path: path.name)
def run(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "run")


def test_the_configuration_keeps_every_value(run):
    def assert_same_values(stored, loaded):
        if not isinstance(stored, dict):
            assert loaded == stored
            return
        for key, value in stored.items():
            assert_same_values(value, loaded[key])

    loaded = load_config(run / "config.yaml")
    stored = YAML(typ="safe").load(run / "config.yaml")
    if stored["version"] == 1:
        del stored["training"]["ppo"]  # the refiner's
    assert_same_values(stored | {"version": VERSION}, loaded.model_dump(mode="json"))
    assert load_actor(Policy(run)).task == loaded.task


def test_the_run_resumes_and_is_reported_with_its_evaluation(run):
    process = run_cli("train", "--resume", "--out", run)
    assert process.returncode == 0, process.stderr
    assert process.stderr.count("left  imitation") == 1
    losses = read_scalars(run)["imitation/loss"]
    assert len(losses) > 2
    assert (np.diff(losses[:, 0]) > 0).all()
    assert run_cli("report", run).returncode == 0
    assert "0 of 1" in (run / "report/report.html").read_text()


def test_a_new_run_starts_from_the_policy_and_keeps_its_image_encoder(run):
    Path("ppo.yaml").write_text(
        "training: {steps: 16, workers: 1, validation_episodes: 1, ppo: {share: 1, batch: 32}}"
    )
    process = run_cli("train", "--from", run, "--config=ppo.yaml", "--out=new", "--latest")
    assert process.returncode == 0, process.stderr
    old, new = load_actor(run), load_actor("new/latest.onnx")
    assert new.state_policy
    assert all(map(torch.equal, old.images.parameters(), new.images.parameters()))


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("imported_*/task.yaml")))
def test_the_expert_assembles_the_imported_parts(path):
    process = run_cli("evaluate", "--policy=expert", "--config", path, "--episodes=1")
    assert "Assembled 1 of 1" in process.stdout, process.stderr


@pytest.mark.ros
def test_the_moved_runs_policy_gives_the_actions_in_the_bag(run):
    [bag] = run.glob("evaluations/*/bags/*")
    result = replay_bag(bag)
    assert result["ticks"] == result["compared"] == 21
    assert result["max_velocity_difference"] < 1e-4
    assert result["endings"] == [{"recorded": "timed_out", "replayed": "timed_out"}]
