"""Policies from other learners: a plain ONNX file, or a Python object."""

import collections
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from baxter_drl.arrays import Array
from baxter_drl.errors import UserError
from baxter_drl.imports import import_attribute
from baxter_drl.policy.onnx_file import OnnxFile
from baxter_drl.policy.runtime import INPUTS
from baxter_drl.robot.constants import READING_COUNT
from baxter_drl.task.spaces import ACTION_SIZE, HISTORY, Observation

PYTHON_PREFIX = "python:"
_CONTRACT = (
    f"the inputs are left_image and right_image (batch x N x N x 3, uint8) and joints (batch x"
    f" {HISTORY} x {READING_COUNT}, float32), and an output is named action"
)


class ActionPolicy(Protocol):
    """What a user's factory returns. If it has a method `reset`, each episode first calls that."""

    def __call__(self, observation: Observation) -> ArrayLike:
        """Return a (16,) action, or a (T, 16) chunk of actions for the next T ticks."""


class PlainOnnxPolicy:
    """A network without our metadata. It may leave out any of the inputs."""

    def __init__(self, model: OnnxFile) -> None:
        self.path = model.path
        self.sha256 = model.sha256
        self._session = model.session
        self._input_names = [value.name for value in self._session.get_inputs()]
        sizes = set()
        for value in self._session.get_inputs():
            is_image = value.name != "joints"
            expected_type, rank = ("tensor(uint8)", 4) if is_image else ("tensor(float)", 3)
            is_valid = (value.type, len(value.shape)) == (expected_type, rank)
            if value.name not in INPUTS or not is_valid or (is_image and value.shape[3] != 3):
                raise self._create_error(f"the input {value.name!r}, {value.type} {value.shape}")
            if is_image:
                sizes |= {size for size in value.shape[1:3] if isinstance(size, int)}
        if len(sizes) > 1:
            raise self._create_error(f"images with sides of {sorted(sizes)} pixels")
        if "action" not in (names := [value.name for value in self._session.get_outputs()]):
            raise self._create_error(f"the outputs {names}")
        self.pixels: int | None = next(iter(sizes), None)  # None if it takes any size

    def __call__(self, observation: Observation) -> Array:
        batch = {name: observation[name][None] for name in self._input_names}
        return self._session.run(["action"], batch)[0]

    def _create_error(self, found: str) -> UserError:
        return UserError(f"{self.path} has {found}: export it so that {_CONTRACT}")


def create_python_policy(name: str) -> ActionPolicy:
    """Import and call the factory in `name`, which is python:MODULE:FACTORY."""
    try:
        policy = import_attribute(name[len(PYTHON_PREFIX) :])()  # type: ignore[operator]
    except Exception as error:
        raise UserError(
            f"{name} cannot be created ({error!r}): start in its module's directory, and name a"
            " function or class that takes no arguments"
        ) from error
    if not callable(policy):
        raise UserError(f"{name} returned {policy!r:.60}: return a callable that gives actions")
    return policy


class ActionQueue:
    """Gives one action for each tick, and calls `policy` only when its last chunk is used up."""

    def __init__(self, policy: ActionPolicy, name: str) -> None:
        self._policy = policy
        self._name = name
        self._actions: collections.deque[Array] = collections.deque()
        self._needs_reset = True

    def start_episode(self) -> None:
        """Drop the rest of the chunk."""
        self._actions.clear()
        self._needs_reset = True

    def pop_action(self, observation: Observation) -> Array:
        """Return a (16,) float32 action, which may not be finite."""
        if not self._actions:
            self._actions.extend(self._compute_chunk(observation))
        return self._actions.popleft()

    def _compute_chunk(self, observation: Observation) -> Array:
        try:
            if self._needs_reset and hasattr(self._policy, "reset"):
                self._policy.reset()
            self._needs_reset = False
            # Copies, because the graph publishes and records the originals afterwards.
            result = self._policy({name: values.copy() for name, values in observation.items()})
            chunk = np.array(result, np.float32)
        except Exception as error:
            raise UserError(f"the policy {self._name} failed with {error!r}: fix it") from error
        if (
            not chunk.size
            or chunk.shape[-1:] != (ACTION_SIZE,)
            or chunk.shape[:-2] not in ((), (1,))
        ):
            raise UserError(
                f"the policy {self._name} gave the shape {chunk.shape}:"
                f" return ({ACTION_SIZE},), or (T, {ACTION_SIZE}) for a chunk"
            )
        return chunk.reshape(-1, ACTION_SIZE)
