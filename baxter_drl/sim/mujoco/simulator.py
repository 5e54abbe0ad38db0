"""The fast simulator, for training. It implements `sim.protocol.Simulator` on `mujoco.batch`."""

from collections.abc import Sequence

import mujoco
import numpy as np
from mujoco.batch import Batch

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.geometry.transforms import convert_from_quaternion, convert_to_quaternion
from baxter_drl.robot.constants import JOINT_COUNT, JOINT_NAMES, SIDES
from baxter_drl.sim import scene
from baxter_drl.sim.mujoco.model import build_physics_model
from baxter_drl.sim.mujoco.renderer import Renderer
from baxter_drl.sim.mujoco.visual_model import TablePicture
from baxter_drl.sim.mujoco.window import MujocoWindow
from baxter_drl.sim.protocol import COMMAND_PERIOD, JOINT_DAMPING, STEPS_PER_COMMAND, Views
from baxter_drl.sim.randomization.appearance import Appearance
from baxter_drl.sim.randomization.parameters import EpisodeParameters
from baxter_drl.task.parts.factory import get_geometry
from baxter_drl.task.parts.geometry import PART_NAMES
from baxter_drl.task.situation import State

_HOLD_GAIN = 20.0  # 1/s, on the error between a joint and the integral of its commands
# By actuator. The grippers hold no position, and each finger moves at half of the gap's rate.
_MAX_ERRORS = np.array([0.004] * JOINT_COUNT + [0] * len(SIDES))  # rad
_MIN_ERRORS = -_MAX_ERRORS
_ACTUATOR_SCALES = np.array([1] * JOINT_COUNT + [0.5] * len(SIDES))
_SPRING_VELOCITY_GAINS = np.array(JOINT_DAMPING * len(SIDES) + (1,) * len(SIDES))
_FREE_JOINT_SIZE = 7  # a position and a quaternion


class MujocoSimulator:
    """N environments that share one model, with masses and friction of their own."""

    def __init__(
        self,
        task: Task,
        batch_size: int,
        views: Views,
        thread_count: int = 1,
        picture: TablePicture | None = None,
        is_coarse: bool = False,
    ) -> None:
        """`is_coarse` takes one physics step for each command, if the contacts are soft enough."""
        self._task = task
        self._model = model = build_physics_model(task)
        self._steps_per_command = (
            1 if is_coarse and task.has_onboard_controller else STEPS_PER_COMMAND
        )
        model.opt.timestep = COMMAND_PERIOD / self._steps_per_command
        self._batch = Batch(model, batch_size, min(thread_count, batch_size))
        self._qpos = self._batch.bind("qpos")
        self._table_positions = self._batch.bind("mocap_pos")[:, 0]
        self._controls = self._batch.bind("ctrl")
        self._contact_forces = self._batch.bind("sensordata")

        def get_addresses(joint_names: tuple[str, ...]) -> Array:
            return np.array([model.joint(name).qposadr[0] for name in joint_names])

        self._arm_addresses = get_addresses(JOINT_NAMES)
        self._finger_addresses = get_addresses(scene.FINGER_JOINTS).reshape(2, 2)
        geometry = get_geometry(task)
        body_names = tuple(body.name for body in geometry.bodies)
        self._body_addresses = get_addresses(body_names)[:, None] + np.arange(_FREE_JOINT_SIZE)
        self._part_addresses, self._fixture_addresses = np.split(self._body_addresses, [2])
        self._fixture_arms = geometry.fixture_arms
        self._closed_gaps = geometry.grippers.closed_gaps
        self._part_bodies = [model.body(name).id for name in PART_NAMES]
        self._actuator_addresses = np.append(self._arm_addresses, self._finger_addresses[:, 0])
        self._references = np.zeros((batch_size, model.nu))  # the integrals of the commands
        self._stiffness = np.zeros((batch_size, model.nu))  # of the springs, by actuator
        self._table_heights = np.full(batch_size, task.table.height)
        self._renderer = None
        self._window = None
        if views.is_rendered:
            self._renderer = Renderer(task, batch_size, views.overview or views.window, picture)
            if views.window:
                self._window = MujocoWindow(self._renderer.model, self._renderer.data)

    def reset(self, indices: Array, parameters: EpisodeParameters, appearance: Appearance) -> None:
        batch, model, rows = self._batch, self._model, indices[:, None]
        masses = model.body_mass[self._part_bodies] * parameters.mass_scale[:, None]
        inertias = model.body_inertia[self._part_bodies] * parameters.mass_scale[:, None, None]
        batch.expand("body_mass")[rows, self._part_bodies] = masses
        batch.expand("body_inertia")[rows, self._part_bodies] = inertias
        friction = batch.expand("geom_friction")
        friction[indices, :, 0] = model.geom_friction[:, 0] * parameters.friction_scale[:, None]
        friction[indices, :, 1] = parameters.pad_torsion[:, None]
        self._stiffness[indices] = (
            -model.actuator_biasprm[:, 1] * parameters.stiffness_scale[:, None]
        )
        batch.expand("actuator_biasprm")[indices, :, 1] = -self._stiffness[indices]
        batch.set_const(indices)
        batch.reset(indices, stage=mujoco.mjtStage.mjSTAGE_NONE)
        self.set_state(
            indices,
            State(parameters.angles, parameters.gaps, parameters.parts, parameters.table_height),
        )
        fixtures = _convert_to_free_joint(parameters.fixtures)[:, self._fixture_arms]
        self._qpos[rows[..., None], self._fixture_addresses] = fixtures
        self._references[indices] = self._qpos[rows, self._actuator_addresses]
        self.apply_appearance(indices, appearance)
        self._update_window()

    def set_state(self, indices: Array, state: State) -> None:
        """Set the positions of the environments at `indices` to the rows of `state`."""
        rows = indices[:, None, None]
        self._qpos[indices[:, None], self._arm_addresses] = state.angles.reshape(-1, JOINT_COUNT)
        travels = (state.gaps - self._closed_gaps) / 2
        self._qpos[rows, self._finger_addresses] = np.stack([travels, -travels], -1)
        self._qpos[rows, self._part_addresses] = _convert_to_free_joint(state.parts)
        self._table_heights[indices] = state.table_height
        table_poses = scene.compute_table_pose(self._task, state.table_height)
        self._table_positions[indices] = table_poses[:, :3, 3]

    def apply_appearance(self, indices: Array, appearance: Appearance) -> None:
        if self._renderer:
            self._renderer.apply_appearance(indices, appearance)

    def move_part(self, index: int, part_index: int, pose: Array) -> None:
        self._qpos[index, self._body_addresses[part_index]] = _convert_to_free_joint(pose)

    def step(self, indices: Array, commands: Array) -> Array:
        # Stepping all environments needs no copies of the selected rows.
        is_whole_batch = len(indices) == len(self._qpos)
        rows, ids = (slice(None), None) if is_whole_batch else (indices, indices)
        references = self._references[rows]
        by_time = commands.swapaxes(0, 1)
        forces = np.empty((*by_time.shape[:2], self._contact_forces.shape[1]))
        stiffness = self._stiffness[rows]
        for k, velocities in enumerate(by_time * _ACTUATOR_SCALES):
            if self._task.has_onboard_controller:
                self._controls[rows] = stiffness * references + _SPRING_VELOCITY_GAINS * velocities
            else:
                # A plain velocity servo would creep under a load.
                positions = self._qpos[rows].take(self._actuator_addresses, 1)
                errors = np.minimum(np.maximum(references - positions, _MIN_ERRORS), _MAX_ERRORS)
                references = positions + errors
                self._controls[rows] = velocities + _HOLD_GAIN * errors
            references = references + COMMAND_PERIOD * velocities
            self._batch.step(ids, self._steps_per_command)
            forces[k] = self._contact_forces[rows]
        self._references[rows] = references
        self._update_window()
        return forces.swapaxes(0, 1).reshape(*commands.shape[:2], 2, 3)

    def get_state(self) -> State:
        fingers = self._qpos[:, self._finger_addresses]
        parts = self._qpos[:, self._part_addresses]
        return State(
            angles=self._qpos[:, self._arm_addresses].reshape(-1, 2, 7),
            gaps=self._closed_gaps + fingers[..., 0] - fingers[..., 1],
            parts=convert_from_quaternion(parts[..., :3], parts[..., 3:]),
            table_height=self._table_heights.copy(),
        )

    def render_images(self, index: int, arms: Sequence[int] = (0, 1)) -> Array:
        return self.load_scene(index).render_images(arms)

    def render_overview(self, index: int) -> Array:
        return self.load_scene(index).render_overview()

    def get_hand_poses(self, index: int) -> Array:
        data = self._batch.get_data(index)
        mujoco.mj_kinematics(self._model, data)
        bodies = [self._model.body(f"{side}_gripper").id for side in SIDES]
        return convert_from_quaternion(data.xpos[bodies], data.xquat[bodies])

    def close(self) -> None:
        if self._window:
            self._window.close()
            self._window = None
        if self._renderer:
            self._renderer.close()

    def load_scene(self, index: int) -> Renderer:
        """Return the renderer, with the environment `index` in its model and data."""
        assert self._renderer, "the simulator was opened without any view"
        self._renderer.load_scene(index, self._qpos[index], self._table_positions[index])
        return self._renderer

    def _update_window(self) -> None:
        if self._window:
            self.load_scene(0)
            self._window.update_frame()


def _convert_to_free_joint(poses: Array) -> Array:
    return np.concatenate([poses[..., :3, 3], convert_to_quaternion(poses)], -1)
