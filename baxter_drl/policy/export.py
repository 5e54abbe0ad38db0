"""Writes an actor as a policy file, and reads one back."""

import copy
import io
import json
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from baxter_drl import __version__
from baxter_drl.files import write_atomically
from baxter_drl.policy.models.actor import Actor
from baxter_drl.policy.models.factory import create_actor
from baxter_drl.policy.runtime import (
    FORMAT,
    INPUTS,
    METADATA_KEY,
    OUTPUTS,
    Policy,
    compute_checksum,
)
from baxter_drl.robot.constants import READING_COUNT
from baxter_drl.task.spaces import HISTORY


class DeployedActor(nn.Module):
    """The actor with the policy file's inputs and outputs."""

    def __init__(self, actor: Actor) -> None:
        super().__init__()
        self.actor = actor

    def forward(
        self, left_image: Tensor, right_image: Tensor, joints: Tensor
    ) -> tuple[Tensor, Tensor]:
        outputs, poses = self.actor(torch.stack([left_image, right_image], 1), joints)
        return self.actor.compute_actions(outputs, joints), self.actor.decode_poses(poses)


def save_policy(actor: Actor, path: Path, training: dict[str, Any]) -> None:
    """Write `actor` to `path`. `training` describes its origin, and is stored as it is."""
    deployed = DeployedActor(copy.deepcopy(actor).cpu()).eval()
    image = torch.zeros(2, *[actor.task.camera.pixels] * 2, 3, dtype=torch.uint8)
    traced = io.BytesIO()
    with warnings.catch_warnings(), torch.enable_grad():
        warnings.simplefilter("ignore")
        # The dynamo exporter takes 15 times as long, and `--latest` exports after every round.
        # Without folding, the weights keep their names. ONNX Runtime folds them when it loads.
        torch.onnx.export(
            deployed,
            (image, image.clone(), torch.zeros(2, HISTORY, READING_COUNT)),
            traced,  # type: ignore[arg-type]
            input_names=INPUTS,
            output_names=OUTPUTS,
            dynamic_axes={name: {0: "batch"} for name in INPUTS + OUTPUTS},
            opset_version=18,
            do_constant_folding=False,
            dynamo=False,
        )
    model = onnx.load_from_string(traced.getvalue())
    placeholder = "0" * 64
    metadata = {
        "format": FORMAT,
        "checksum": placeholder,
        "baxter_drl": __version__,
        "task": actor.task.model_dump(),
        "network": actor.sizes.model_dump(),
        "training": training,
    }
    record = model.metadata_props.add(key=METADATA_KEY, value=json.dumps(metadata))
    record.value = record.value.replace(
        placeholder, compute_checksum(model.SerializeToString(), placeholder)
    )
    write_atomically(path, model.SerializeToString())


def load_actor(source: Policy | Path | str) -> Actor:
    """Return the torch network of a policy, a policy file, a run directory or `pretrained`."""
    policy = source if isinstance(source, Policy) else Policy(source)
    actor = create_actor(policy.trained_task, policy.network)
    graph = onnx.load(policy.path, load_external_data=False).graph
    stored = {
        tensor.name: torch.tensor(numpy_helper.to_array(tensor)) for tensor in graph.initializer
    }
    # The exporter stores equal tensors once, and names the others through Identity nodes.
    for node in graph.node:
        if node.op_type == "Identity" and node.input[0] in stored:
            stored[node.output[0]] = stored[node.input[0]]
    weights = [name for name in actor.state_dict() if not name.endswith("num_batches_tracked")]
    actor.load_state_dict({name: stored[f"actor.{name}"] for name in weights}, strict=False)
    return actor
