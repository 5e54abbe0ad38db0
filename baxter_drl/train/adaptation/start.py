"""Prepares a run that starts from a policy, and perhaps from recorded episodes."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from baxter_drl.arrays import Array
from baxter_drl.config.loading import Config, load_config, parse_stored_config
from baxter_drl.config.task import Task
from baxter_drl.errors import UserError
from baxter_drl.evaluation.run_directory import RunDirectory
from baxter_drl.files import get_resource_path, write_atomically
from baxter_drl.policy.compatibility import find_dynamics_differences
from baxter_drl.policy.runtime import Policy
from baxter_drl.task.camera import compute_mount_rotations


def create_adaptation_config(policy: Policy, file: Path | None, **options: Any) -> Config:
    """Return the configuration of a run from `policy`, with the user's `file` and `options`."""
    training = load_config(get_resource_path("config/adaptation.yaml")).training
    if not policy.network.is_compact:
        training = load_config(
            get_resource_path("config/paper.yaml"), steps=training.steps
        ).training
    values = {
        "task": policy.task.model_dump(),
        "training": training.model_dump()
        | {"network": policy.network.model_dump(), "any_colours": policy.serves_any_colours},
    }
    base = parse_stored_config(values, str(policy.path))
    task = load_config(file, base=base).task
    if policy.network.is_compact and any(find_dynamics_differences(policy.task, task)):
        base = load_config(get_resource_path("config/new_dynamics.yaml"), base=base)
    config = load_config(file, base=base, **options)
    policy.check_task(config.task, is_robot=False)
    policy.check_limits(file)
    if config.training.network != base.training.network:
        raise UserError(f"{policy.path} has another network: leave training.network out of {file}")
    ppo = config.training.ppo
    if policy.network.is_compact and ppo.share and not ppo.uses_cameras:
        # A network of format 1 gets a state policy, in place of its layer for the motions.
        return load_config(base=config, network={"ends_in_state_policy": True})
    return config


@dataclass(frozen=True)
class StartingPoint:
    """What a run starts from. The run directory keeps it, so a resume needs no bags."""

    policy: Policy | None = None
    scene: Task | None = None  # the task as the recordings show it
    samples: dict[str, Array] | None = None

    def has_state_policy(self, task: Task) -> bool:
        """Return whether it has a trained state policy for the dynamics of `task`."""
        if not (self.policy and self.policy.network.has_state_policy):
            return False
        return not any(find_dynamics_differences(self.policy.task, task))

    @classmethod
    def create_from_policy(
        cls, policy: Policy, demos: Sequence[Path], task: Task
    ) -> "StartingPoint":
        """Return `policy`, with the scene and the samples of the bags in `demos`."""
        if not demos:
            return cls(policy)
        from baxter_drl.bags.storage.files import find_bags
        from baxter_drl.train.adaptation.demonstrations import label_frames, read_frames
        from baxter_drl.train.adaptation.scene_fit import fit_scene

        bags = find_bags(demos)
        frames = read_frames(bags, task)
        samples = label_frames(frames, task)
        counts = f"{len(frames):,} frames, of which {len(samples['joints']):,} can be labelled"
        print(f"Read {len(bags)} bags: {counts}", file=sys.stderr, flush=True)
        scene = fit_scene(task, frames)
        left, right = np.degrees(np.linalg.norm(compute_mount_rotations(task, scene), axis=1))
        print(
            f"They show the cameras rotated by {left:.1f} and {right:.1f} degrees", file=sys.stderr
        )
        return cls(policy, scene, samples if len(samples["joints"]) else None)

    def save_to_run(self, run: RunDirectory) -> None:
        """Write start/."""
        run.start.mkdir(exist_ok=True)
        if self.policy:
            write_atomically(run.start / "policy.onnx", self.policy.path.read_bytes())
        if self.scene:
            write_atomically(run.scene, load_config(base=self.scene).format_yaml())
        if self.samples:
            write_atomically(
                run.start / "samples.safetensors", safetensors.numpy.save(self.samples)
            )

    @classmethod
    def load_from_run(cls, run: RunDirectory, task: Task) -> "StartingPoint":
        """Read start/. `task` is the run's own, which alone may name reward modules."""
        policy = run.start / "policy.onnx"
        samples = run.start / "samples.safetensors"
        try:
            return cls(
                Policy(policy) if policy.exists() else None,
                _load_scene(run.scene, task) if run.scene.exists() else None,
                safetensors.numpy.load_file(samples) if samples.exists() else None,
            )
        except safetensors.SafetensorError as error:
            raise UserError(f"{samples} is damaged: start the run again") from error


def _load_scene(path: Path, task: Task) -> Task:
    trusted_keys = ("own_rewards", "limits", "workspace")
    trusted_values = {key: getattr(task, key) for key in trusted_keys}
    return load_config(path).task.model_copy(update=trusted_values)
