"""The episodes that select the best policy."""

import contextlib
import json
import shutil
from pathlib import Path

import pytest
import safetensors.torch

from baxter_drl.config.loading import load_config
from baxter_drl.policy.export import load_actor, save_policy
from baxter_drl.policy.runtime import Policy
from baxter_drl.train.checkpoints import _compute_checksum
from baxter_drl.train.rollouts.pool import WorkerPool
from support import run_cli, update_task

REWARD_MODULE = """
from baxter_drl.task.own_rewards import RewardTerm

is_target = RewardTerm(lambda task, before, now: task.level == "standard" and task.peg.colour[0])
"""


@pytest.mark.parametrize(("easier", "has_fitted_scene"), [(1.0, False), (0.25, True)])
def test_every_episode_is_at_the_target_level_and_in_the_fitted_scene(
    task, easier, has_fitted_scene
):
    Path("probe.py").write_text(REWARD_MODULE)
    task = update_task(task, own_rewards=[{"function": "probe:is_target", "weight": 1}])
    scene = None
    if has_fitted_scene:
        scene = update_task(task, peg=task.peg.model_dump() | {"colour": (0.123, 0.7, 0.2)})
    settings = {"workers": 1, "round_steps": 1000, "episode_steps": 1, "validation_episodes": 4}
    config = load_config(base=task, easier=easier, **settings)
    with contextlib.closing(WorkerPool(config, scene)) as workers:
        outcomes = workers.validate_actor(load_actor(Policy("pretrained")))
    rewards = [outcome.rewards["own_is_target"] for outcome in outcomes]
    assert rewards == pytest.approx([(scene or task).peg.colour[0]] * 4)


def test_a_resumed_run_of_release_0_1_0_validates_its_best_policy_again():
    run = shutil.copytree(Path(__file__).parents[1] / "stored/format_1", Path("run"))
    checkpoint = max((run / "checkpoints").iterdir())
    with safetensors.safe_open(checkpoint, "pt") as file:
        metadata = file.metadata()
    tensors = safetensors.torch.load(checkpoint.read_bytes())
    progress = json.dumps(json.loads(metadata["progress"]) | {"best_success": 1, "best_merit": 1})
    metadata |= {"progress": progress, "checksum": _compute_checksum(tensors, progress)}
    safetensors.torch.save_file(tensors, checkpoint, metadata)
    save_policy(load_actor(Policy(run)), run / "policy.onnx", {"held_out_success": 1.0})
    process = run_cli("train", "--resume", "--out", run)
    assert "held-out success 0.0% at level standard" in process.stdout, process.stderr
    assert Policy(run).metadata["training"]["held_out_success"] == 0
