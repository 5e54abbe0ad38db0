"""Gazebo, the simulator that policies are tested in. It implements `sim.protocol.Simulator`."""

import dataclasses
import os
import tempfile
from collections.abc import Iterable
from typing import Any

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.errors import UserError
from baxter_drl.remote import Remote
from baxter_drl.sim.gazebo.window import open_gazebo_window
from baxter_drl.sim.protocol import Views
from baxter_drl.sim.randomization.appearance import Appearance
from baxter_drl.sim.randomization.parameters import EpisodeParameters
from baxter_drl.sim.variables import get_gazebo_variables, get_rendering_variables
from baxter_drl.task.situation import State

_SERVER = "baxter_drl.sim.gazebo.server:GazeboServer"


class _ServerProcess(Remote):
    """A `GazeboServer`, with its temporary files and its window."""

    def __init__(self, task: Task, views: Views) -> None:
        variables = get_gazebo_variables()
        self._directory = tempfile.TemporaryDirectory()
        environment = {**variables, **get_rendering_variables()}
        super().__init__(
            _SERVER, task, views, f"{self._directory.name}/scenery", environment=environment
        )
        self._window = open_gazebo_window(variables) if views.window else None

    def close(self) -> None:
        if self._window:
            self._window.communicate()
        super().close()
        self._directory.cleanup()


class GazeboSimulator:
    """Runs one server process for each environment, on loopback and in a partition of its own."""

    def __init__(self, task: Task, batch_size: int, views: Views) -> None:
        self._task = task
        self._views = [views] + [dataclasses.replace(views, window=False)] * (batch_size - 1)
        # By process ID, so that a forked process neither uses nor closes its parent's servers.
        self._servers_by_pid: dict[int, list[_ServerProcess]] = {}
        self._start_servers()
        self._state = State(
            angles=np.zeros((batch_size, 2, 7)),
            gaps=np.zeros((batch_size, 2)),
            parts=np.tile(np.eye(4), (batch_size, 2, 1, 1)),
            table_height=np.zeros(batch_size),
        )

    @property
    def _servers(self) -> list[_ServerProcess]:
        if os.getpid() not in self._servers_by_pid:
            raise UserError("a forked or closed Gazebo simulation has no episode: call reset first")
        return self._servers_by_pid[os.getpid()]

    def reset(self, indices: Array, parameters: EpisodeParameters, appearance: Appearance) -> None:
        if os.getpid() not in self._servers_by_pid:
            self._start_servers()
        arguments = [(parameters[row], appearance[row]) for row in range(len(indices))]
        self._store_results(indices, self._call_servers(indices, "reset", arguments))

    def apply_appearance(self, indices: Array, appearance: Appearance) -> None:
        arguments = [(appearance[row],) for row in range(len(indices))]
        self._call_servers(indices, "apply_appearance", arguments)

    def move_part(self, index: int, part_index: int, pose: Array) -> None:
        self._servers[index].call_method("move_part", part_index, pose)

    def step(self, indices: Array, commands: Array) -> Array:
        results = self._call_servers(indices, "step", [(row,) for row in commands])
        self._store_results(indices, results)
        return np.reshape([forces for _, forces in results], (*commands.shape[:2], 2, 3))

    def get_state(self) -> State:
        return self._state[np.arange(len(self._servers))]

    def render_images(self, index: int) -> Array:
        return self._servers[index].call_method("get_images")

    def render_overview(self, index: int) -> Array:
        return self._servers[index].call_method("get_overview")

    def get_hand_poses(self, index: int) -> Array:
        return self._servers[index].call_method("get_hand_poses")

    def close(self) -> None:
        for server in self._servers_by_pid.pop(os.getpid(), []):
            server.close()

    def _start_servers(self) -> None:
        self._servers_by_pid[os.getpid()] = [_ServerProcess(self._task, v) for v in self._views]

    def _call_servers(
        self, indices: Array, method: str, arguments: Iterable[tuple[object, ...]]
    ) -> list[Any]:
        """The servers work at the same time."""
        for index, row in zip(indices, arguments, strict=True):
            self._servers[index].send_call(method, *row)
        return [self._servers[index].receive_result() for index in indices]

    def _store_results(self, indices: Array, results: list[tuple[State, Array]]) -> None:
        for index, (state, _) in zip(indices, results, strict=True):
            self._state.set_rows(index, state)
