"""The simulated robot as its software meets it: commands in, readings and images out."""

import dataclasses
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.errors import UserError
from baxter_drl.geometry.transforms import compute_norm
from baxter_drl.robot.constants import (
    JOINT_COUNT,
    READING_COUNT,
    get_joint_angles,
)
from baxter_drl.robot.grippers import Grippers
from baxter_drl.robot.response import Response
from baxter_drl.sim.cameras import SimulatedCameras
from baxter_drl.sim.controller import OnboardController
from baxter_drl.sim.factory import open_simulator
from baxter_drl.sim.joint_response import JointResponse, compute_mount_offsets
from baxter_drl.sim.protocol import COMMAND_PERIOD, COMMANDS_PER_TICK, Views
from baxter_drl.sim.randomization.appearance import sample_training_appearance
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.sim.randomization.disturbances import Disturbances
from baxter_drl.sim.randomization.parameters import EpisodeParameters, sample_episodes
from baxter_drl.sim.randomization.start_states import advance_start_states
from baxter_drl.task.situation import Situation, State

_COMMANDS_PER_CYCLE = 2  # of the guard, which repeats each action at 50 Hz or more
_MIN_CLOSING_TIME = 0.05  # s in which a gripper closes a small error

# Fields of `EpisodeParameters`, each with one value for all new episodes or a row for each.
Overrides = Mapping[str, ArrayLike]
NO_OVERRIDES: Overrides = MappingProxyType({})


class SimulatedWorkcell:
    """N simulations with their episodes' imperfections, for the environments and the node."""

    state: State  # replaced by each reset and step

    def __init__(
        self,
        task: Task,
        sim: str,
        batch_size: int = 1,
        conditions: Conditions = Conditions(),
        views: Views = Views(),
        thread_count: int = 1,
        substitute_episodes: list[Array] | None = None,
        updates_images: bool = True,
    ) -> None:
        """`substitute_episodes` are the images that `conditions.blind` shows.

        Without `updates_images`, the caller captures images from `cameras` at its own rate.
        """
        self._updates_images = updates_images
        self._task = task
        self._grippers = Grippers(task)
        self._conditions = conditions
        self._views = views
        self.simulator = open_simulator(
            sim, task, batch_size, views, thread_count, conditions.coarse_physics
        )
        self.parameters, _ = sample_episodes(task, np.zeros(batch_size, int), Conditions())
        # (N, 2, H, W, 3), updated in place at each tick. They stay black without `views.cameras`.
        self.images = np.zeros((batch_size, 2, *[task.camera.pixels] * 2, 3), np.uint8)
        self.cameras = SimulatedCameras(
            task.camera, self.simulator, self.images, substitute_episodes
        )
        # (N, 2, 3) in N: the contact force on each hand, and its peak magnitudes in the last step.
        self.forces = np.zeros((batch_size, 2, 3))
        self.peak_forces = np.zeros((batch_size, 2, 3))
        self._disturbances = Disturbances(task, batch_size)
        self.controller = OnboardController(task, batch_size)
        self._response = JointResponse(task, batch_size)
        self._command_response = Response.create_from_task(task)
        self._pulse_residuals = np.zeros((batch_size, JOINT_COUNT))
        self._command_counts = np.zeros(batch_size, int)

    def reset(
        self,
        indices: ArrayLike,
        seeds: ArrayLike,
        overrides: Overrides = NO_OVERRIDES,
        keeps_velocities: bool = False,
    ) -> None:
        """Start the episodes of `seeds` at `indices`. `overrides` replace what they sample.

        With `keeps_velocities`, the joints go on answering their recent commands.
        """
        rows, seed_array = np.asarray(indices), np.array(seeds, object)
        parameters, appearance = sample_episodes(
            self._task, seed_array, self._conditions, self._views.is_rendered
        )
        _apply_overrides(parameters, overrides)
        parameters.fixtures[:] = parameters.parts
        self.parameters.set_rows(rows, parameters)
        angles = parameters.angles
        if "angles" not in overrides:
            angles = angles - compute_mount_offsets(self._task, angles, parameters.mount_errors)
        parameters = advance_start_states(
            self._task, dataclasses.replace(parameters, angles=angles)
        )
        self.simulator.reset(rows, parameters, appearance)
        self.controller.reset(rows, parameters.angles + parameters.joint_offsets)
        if not keeps_velocities:
            self._response.reset(rows)
        self.state = self.simulator.get_state()
        self._disturbances.reset(rows, parameters)
        for values in (self._pulse_residuals, self._command_counts, self.forces, self.peak_forces):
            values[rows] = 0
        if self._views.cameras:
            self.cameras.reset(rows, seed_array, appearance)
            self._update_images(rows)

    def step(self, velocities: Array, grippers: Array, is_active: Array | None = None) -> None:
        """Run (N, 14) joint `velocities` in rad/s and (N, 2) `grippers` from 0 (open) to 255.

        Only the environments with `is_active` advance, by one tick. The velocities reach the
        robot as `guard` would send them in real time.
        """
        is_active = np.ones(len(velocities), bool) if is_active is None else is_active
        commands = np.repeat(velocities[:, None], COMMANDS_PER_TICK, 1)
        if self._task.has_onboard_controller:
            residuals, period = self._pulse_residuals, _COMMANDS_PER_CYCLE * COMMAND_PERIOD
            for start in range(0, COMMANDS_PER_TICK, _COMMANDS_PER_CYCLE):
                pulses, residuals = self._command_response.shape_velocities(
                    velocities, residuals, period
                )
                commands[:, start : start + _COMMANDS_PER_CYCLE] = pulses[:, None]
            self._pulse_residuals[is_active] = residuals[is_active]
        self.run_commands(commands, grippers, is_active, np.ones(velocities.shape, bool))

    def run_commands(
        self, velocities: Array, grippers: Array, is_active: Array, has_commands: Array
    ) -> None:
        """Run (N, K, 14) `velocities` as they arrive at the robot, for 10 ms each.

        `has_commands` are (N, 14) flags, false for a joint that holds after the command timeout.
        """
        indices, command_count = np.flatnonzero(is_active), velocities.shape[1]
        if self._views.cameras and self.parameters.appearance_period.any():
            self._resample_due_appearances(is_active)
        responses = self._response.compute_velocities(
            indices, velocities[indices], self.parameters, has_commands[indices]
        )
        commands = np.empty((len(indices), command_count, READING_COUNT))
        commands[..., :JOINT_COUNT] = self.controller.protect_velocities(
            indices, get_joint_angles(responses)
        ).reshape(responses.shape)
        commands[..., JOINT_COUNT:] = self._compute_gap_rates(grippers, command_count)[
            indices, None
        ]
        for move in self._disturbances.pop_moves(self.state, self.parameters, is_active):
            self.simulator.move_part(*move)
        forces = self.simulator.step(indices, commands)
        self.forces[indices] = forces[:, -1]
        self.peak_forces[indices] = abs(forces).max(1)
        self.state = self.simulator.get_state()
        encoder_angles = self.state.angles + self.parameters.joint_offsets
        self.controller.update_state(indices, encoder_angles[indices], forces)
        self._command_counts[indices] += command_count
        if self._views.cameras:
            self._update_images(indices)

    def compute_situation(self) -> Situation:
        """Return the true situation of all N environments."""
        return Situation(self._task, self.state, protective_stop=self.controller.has_tripped)

    def describe_ground_truth(self, index: int) -> dict[str, Any]:
        """Return the fields of a `GroundTruth` message but its time. `parts` are transforms."""
        state = self.state[index]
        return {
            "joints": state.angles.flatten(),
            "gaps": state.gaps.copy(),
            "parts": state.parts,
            "table_height": float(state.table_height),
            "protective_stop": bool(self.controller.has_tripped[index]),
            "hand_forces": compute_norm(self.peak_forces[index]),
        }

    def get_readings(self) -> Array:
        """Return the (N, 16) joint angles and gripper positions that the robot reports."""
        angles = self.state.angles + self.parameters.joint_offsets
        angles += compute_mount_offsets(self._task, self.state.angles, self.parameters.mount_errors)
        grippers = self._grippers.convert_gaps_to_positions(
            self.state.gaps + self.parameters.gap_offsets
        )
        return np.concatenate([angles.reshape(-1, JOINT_COUNT), grippers], 1)

    def close(self) -> None:
        """Close the simulator."""
        self.simulator.close()

    def _compute_gap_rates(self, grippers: Array, command_count: int) -> Array:
        """Return the (N, 2) rates in m/s at which the gaps move towards `grippers`."""
        closing_time = max(command_count * COMMAND_PERIOD, _MIN_CLOSING_TIME)
        rates = (
            self._grippers.convert_positions_to_gaps(grippers) - self.state.gaps
        ) / closing_time
        max_rates = self.parameters.gripper_speed[:, None]
        return np.minimum(np.maximum(rates, -max_rates), max_rates)

    def _resample_due_appearances(self, is_active: Array) -> None:
        """The actor remembers no image, so one episode can teach it many appearances."""
        periods = self.parameters.appearance_period
        next_ticks = self._command_counts // COMMANDS_PER_TICK + 1
        is_due = is_active & (periods > 0) & (next_ticks % np.maximum(periods, 1) == 0)
        if is_due.any():
            indices = np.flatnonzero(is_due)
            parts, seeds = self.parameters.parts[indices], self.parameters.seed[indices]
            appearance = sample_training_appearance(
                self._task, parts, seeds, next_ticks[indices], self._conditions.colours
            )
            self.simulator.apply_appearance(indices, appearance)
            self.cameras.apply_appearance(indices, appearance)

    def _update_images(self, indices: Array) -> None:
        for index in indices.tolist():
            tick, remainder = divmod(int(self._command_counts[index]), COMMANDS_PER_TICK)
            if remainder == 0 and self._updates_images:
                self.cameras.update_images(index, tick, self.parameters)


def _apply_overrides(parameters: EpisodeParameters, overrides: Overrides) -> None:
    for name, value in overrides.items():
        if name not in vars(parameters):
            raise UserError(f"there is no reset option '{name}': use 'angles' or 'parts'")
        values, given = getattr(parameters, name), np.asarray(value, float)
        if given.shape not in (values.shape, values.shape[1:]) or np.isnan(given).any():
            raise UserError(
                f"the reset option '{name}' has shape {given.shape}:"
                f" give numbers of shape {values.shape[1:]}, with no NaN"
            )
        values[:] = given
