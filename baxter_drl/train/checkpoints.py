"""The learner's state before each round, as safetensors files."""

import dataclasses
import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from baxter_drl.arrays import Array, select_by_prefix
from baxter_drl.errors import UserError
from baxter_drl.files import write_atomically

FORMAT = 2
_ROLLOUT_PREFIX = "rollouts/"
# The rest of a compact design's checkpoint of format 1 served its refiner.
_FORMAT_1_COMPONENTS = ("actor", "muon", "adam")

Components = dict[str, torch.nn.Module | torch.optim.Optimizer]


@dataclass
class Progress:
    """How far a run has come. The field names are stored in checkpoints."""

    rounds: int = 0
    steps: int = 0
    seconds: float = 0.0  # spent on rollouts and updates
    stage_steps: dict[str, int] = field(default_factory=dict)  # by the stage's name
    stage_seconds: dict[str, float] = field(default_factory=dict)
    best_success: float = -1.0  # held out, of the policy that was selected
    top_scores: list[float] = field(default_factory=list)  # by episode, of the highest validation
    overhead_seconds: float = 0.0  # all other wall time: start-up, validation, resumes, writes
    validation_seconds: float = 0.0  # of the longest validation

    @property
    def wall_seconds(self) -> float:
        """The wall time of the run, summed over the processes that have trained it."""
        return self.seconds + self.overhead_seconds

    def add_round(self, stage_name: str, steps: int, seconds: float) -> None:
        """Count one round."""
        self.rounds += 1
        self.steps += steps
        self.seconds += seconds
        self.stage_steps[stage_name] = self.stage_steps.get(stage_name, 0) + steps
        self.stage_seconds[stage_name] = self.stage_seconds.get(stage_name, 0.0) + seconds


class Checkpoints:
    """Keeps the last few, because the imitation buffer is rebuilt from them and never stored."""

    def __init__(self, directory: Path, components: Components, retained_count: int) -> None:
        self._directory = directory
        self._components = components
        self._retained_count = retained_count
        directory.mkdir(exist_ok=True)

    def list_paths(self) -> list[Path]:
        """Return the checkpoints, oldest first."""
        return sorted(self._directory.glob("round_*.safetensors"))

    def save_checkpoint(self, progress: Progress, rollout_state: dict[str, Array]) -> None:
        """Write the components' state, and the unfinished episodes in `rollout_state`."""
        tensors = {_ROLLOUT_PREFIX + name: torch.tensor(a) for name, a in rollout_state.items()}
        for name, component in self._components.items():
            state = component.state_dict()
            if isinstance(component, torch.optim.Optimizer):
                state = {
                    f"{n}/{key}": v
                    for n, slots in state["state"].items()
                    for key, v in slots.items()
                }
            tensors |= {f"{name}/{key}": value.cpu().contiguous() for key, value in state.items()}
        progress_json = json.dumps(dataclasses.asdict(progress))
        metadata = {
            "format": str(FORMAT),
            "progress": progress_json,
            "checksum": _compute_checksum(tensors, progress_json),
        }
        path = self._directory / f"round_{progress.rounds:07}.safetensors"
        write_atomically(path, safetensors.torch.save(tensors, metadata))
        self.delete_oldest(self._retained_count)

    def delete_oldest(self, retained_count: int) -> None:
        """Delete all but the newest `retained_count` checkpoints."""
        for old in self.list_paths()[:-retained_count]:
            old.unlink()

    def load_checkpoint(self, path: Path) -> tuple[Progress, dict[str, Array]]:
        """Restore the components, and return the progress and the rollout state."""
        try:
            with safetensors.safe_open(path, "pt") as file:
                metadata = file.metadata()
                if metadata["format"] not in ("1", str(FORMAT)):
                    raise UserError(f"{path} has format {metadata['format']}: update baxter_drl")
                tensors = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
            if metadata["checksum"] != _compute_checksum(tensors, metadata["progress"]):
                raise _create_damage_error(path)
            if metadata["format"] == "1":
                return self._load_format_1(tensors, json.loads(metadata["progress"])), {}
            for name, component in self._components.items():
                _restore_component(component, select_by_prefix(tensors, f"{name}/"))
            rollout_tensors = select_by_prefix(tensors, _ROLLOUT_PREFIX)
            rollout_state = {name: tensor.numpy() for name, tensor in rollout_tensors.items()}
            return Progress(**json.loads(metadata["progress"])), rollout_state
        except (safetensors.SafetensorError, KeyError, TypeError, RuntimeError) as error:
            raise _create_damage_error(path) from error

    def _load_format_1(self, tensors: dict[str, torch.Tensor], values: dict[str, Any]) -> Progress:
        """All of its steps count for the one stage with cameras that its configuration now has."""
        kept = {name: value for name, value in tensors.items() if "refiner" not in name}
        is_article = any(name.startswith("critic/images") for name in tensors)
        for name in _FORMAT_1_COMPONENTS + ("critic",) * is_article:
            _restore_component(self._components[name], select_by_prefix(kept, f"{name}/"))
        stage = "ppo" if is_article else "imitation"
        steps, seconds = values["steps"], values["seconds"]
        return Progress(values["rounds"], steps, seconds, {stage: steps}, {stage: seconds})


def _create_damage_error(path: Path) -> UserError:
    return UserError(
        f"{path} is damaged or belongs to another network: remove it to use the one before"
    )


def _compute_checksum(tensors: dict[str, torch.Tensor], progress: str) -> str:
    digest = hashlib.sha256(progress.encode())
    for name in sorted(tensors):
        digest.update(name.encode() + tensors[name].numpy().tobytes())
    return digest.hexdigest()


def _restore_component(
    component: torch.nn.Module | torch.optim.Optimizer, tensors: dict[str, torch.Tensor]
) -> None:
    if isinstance(component, torch.nn.Module):
        component.load_state_dict(tensors)
        return
    state: dict[int, dict[str, torch.Tensor]] = {}
    for key, tensor in tensors.items():
        number, slot = key.split("/")
        # An optimiser's slots must be laid out in memory as their parameter is.
        parameter = component.param_groups[0]["params"][int(number)]
        state.setdefault(int(number), {})[slot] = (
            torch.empty_like(parameter).copy_(tensor) if tensor.ndim else tensor
        )
    component.load_state_dict({**component.state_dict(), "state": state})
