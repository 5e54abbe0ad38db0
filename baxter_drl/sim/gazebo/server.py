"""Gazebo's server, embedded. One fits in a process, so `GazeboSimulator` hosts each in a child.

Parameters, appearances and states here are single rows, without the batch axis.
"""

import tempfile
from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.geometry.pieces import MassProperties
from baxter_drl.geometry.transforms import compute_relative_pose, create_pose
from baxter_drl.robot.constants import (
    JOINT_COUNT,
    JOINT_NAMES,
    READING_COUNT,
    SIDES,
    TICK,
    TICK_NS,
)
from baxter_drl.robot.description import get_joint_limits
from baxter_drl.sim import scene
from baxter_drl.sim.gazebo import modules as gz
from baxter_drl.sim.gazebo.appearance import AppearanceClient
from baxter_drl.sim.gazebo.conversions import (
    convert_flat_poses,
    convert_from_gz_vector,
    convert_to_gz_pose,
    flatten_gz_pose,
)
from baxter_drl.sim.gazebo.forces import ContactForceEstimator
from baxter_drl.sim.gazebo.sensors import Sensors
from baxter_drl.sim.gazebo.springs import JointSprings, add_joint_dampers
from baxter_drl.sim.gazebo.world import FROM_OPTICAL, build_world, get_tool_offsets
from baxter_drl.sim.protocol import COMMANDS_PER_TICK, PHYSICS_STEP, STEPS_PER_COMMAND, Views
from baxter_drl.sim.randomization.appearance import Appearance
from baxter_drl.sim.randomization.parameters import EpisodeParameters
from baxter_drl.task.parts.factory import get_geometry
from baxter_drl.task.parts.geometry import PART_NAMES
from baxter_drl.task.situation import State

_STEP_NS = round(PHYSICS_STEP * 1e9)
_COMMAND_NS = _STEP_NS * STEPS_PER_COMMAND
_FOLLOW_GAIN = 0.5 / PHYSICS_STEP
_GRAVITY = 9.8  # m/s²
_RESET_STEP_COUNT = 8  # physics steps for `_brake_link` to converge on a tumbling part


class GazeboServer:
    """One environment. `ecm` is Gazebo's entity-component manager."""

    _angles: Array

    def __init__(self, task: Task, views: Views, texture_prefix: str) -> None:
        self._task = task
        self._geometry = get_geometry(task)
        self._body_names = [body.name for body in self._geometry.bodies]
        self._time = 0  # ns
        self._step_index = 0  # of the present commands
        self._commands: list[list[float]] = [[0.0] * READING_COUNT] * COMMANDS_PER_TICK
        # Each replaces the commands for one physics step.
        self._pending_steps: list[Callable[[Any], None]] = [self._find_entities]
        self._camera_mounts = scene.get_camera_mounts() @ FROM_OPTICAL
        self._pending_poses: dict[str, Array] = {}  # of the models to move at the next step
        self._wrist_path: list[list[tuple[float, ...]]] = []  # before each physics step

        root = build_world(task, views.overview, has_body=views.overview or views.window)
        world = root[0]
        next(world.iter("real_time_factor")).text = "0"
        is_needed = {"SceneBroadcaster": views.window, "Sensors": views.cameras or views.overview}
        for plugin in world.findall("plugin"):
            if not is_needed.get(plugin.attrib["name"].split("::")[-1], True):
                world.remove(plugin)
        self._springs: JointSprings | None = None
        self._body_weights = []  # that the world's gravity does not apply
        if task.has_onboard_controller:
            add_joint_dampers(world)
            masses = [body.mass_properties.mass for body in self._geometry.bodies]
            self._body_weights = [gz.math.Vector3d(0, 0, -_GRAVITY * mass) for mass in masses]
        self._force_estimator = ContactForceEstimator(world)
        with tempfile.NamedTemporaryFile(suffix=".sdf") as file:
            ElementTree.ElementTree(root).write(file.name)
            self._fixture = gz.sim.TestFixture(file.name)
        self._fixture.on_pre_update(self._prepare_step)
        self._fixture.finalize()
        self._server = self._fixture.server()
        node = gz.transport.Node()
        self._appearance_client = AppearanceClient(task, node, texture_prefix)
        self._sensors = Sensors(node, [*SIDES] * views.cameras + ["overview"] * views.overview)
        self._sensors.wait_until_live(self._run_commands)

    def reset(self, parameters: EpisodeParameters, appearance: Appearance) -> tuple[State, Array]:
        """Start an episode, and return what `step` does."""
        self._parameters = parameters
        self._pending_poses.clear()
        self.apply_appearance(appearance)
        self._pending_steps = [self._reset_scene] * _RESET_STEP_COUNT
        # Run to a whole tick, at least one away, where the cameras take a picture.
        command_count = COMMANDS_PER_TICK + -self._time % TICK_NS // _COMMAND_NS
        commands = np.zeros((command_count, READING_COUNT))
        commands[:, JOINT_COUNT:] = -parameters.gripper_speed * (
            parameters.gaps < self._geometry.grippers.open_gaps
        )
        return self.step(commands)

    def apply_appearance(self, appearance: Appearance) -> None:
        """Change the appearance and the camera mounts, by the end of the next `step`."""
        self._camera_mounts = scene.get_camera_mounts() @ appearance.camera_errors @ FROM_OPTICAL
        colours = appearance.table_colour, *appearance.part_colours
        for visual_ids, colour in zip(self._visual_ids, colours, strict=True):
            self._appearance_client.set_colour(visual_ids, colour)
        self._appearance_client.replace_scenery(appearance, float(self._parameters.table_height))
        x, y, z = appearance.light_direction
        roll = np.pi if appearance.scenery else np.arcsin(y)  # scenery has a sun of its own
        self._pending_poses["sun"] = create_pose((0, 0, 3), (roll, np.arctan2(-x, -z), 0))

    def move_part(self, part_index: int, pose: Array) -> None:
        """Set a body's (4, 4) pose, as the next `step` begins."""
        self._pending_poses[self._body_names[part_index]] = pose

    def step(self, commands: Array) -> tuple[State, Array]:
        """Run (K, 16) commands, and return the state and the (K, 2, 3) contact forces in N."""
        commands = commands.copy()
        if not self._pending_steps:
            # Joints stop short of Gazebo's own limits, where they would stick.
            lower, upper = ((limit - self._angles).ravel() / TICK for limit in get_joint_limits())
            commands[:, :JOINT_COUNT] = commands[:, :JOINT_COUNT].clip(lower, upper)
        self._commands = commands.tolist()
        self._sensors.wait_for_stamp(self._run_commands())
        self._wrist_path.append(self._get_flat_poses(self._wrists))
        forces = self._force_estimator.estimate_forces(
            convert_flat_poses(self._wrist_path), self._sensors.get_joint_forces(len(commands))
        )
        self._angles = self._get_positions(self._arm_joints).reshape(2, 7)
        fingers = self._get_positions(self._finger_joints)
        parts = convert_flat_poses(self._get_flat_poses(self._body_links[:2]))
        gaps = self._geometry.grippers.closed_gaps + fingers[::2] - fingers[1::2]
        return State(self._angles, gaps, parts, self._parameters.table_height), forces

    def get_images(self) -> Array:
        """Return the hand cameras' (2, H, W, 3) images of the last whole tick."""
        return np.array([self._sensors.get_image(side) for side in SIDES])

    def get_overview(self) -> Array:
        """Return the overview camera's (H, W, 3) image of the last whole tick."""
        return self._sensors.get_image("overview").copy()

    def get_hand_poses(self) -> Array:
        """Return the (2, 4, 4) hand poses."""
        return convert_flat_poses(self._get_flat_poses(self._wrists)) @ get_tool_offsets()

    def _run_commands(self) -> int:
        """Return the time afterwards, in ns."""
        step_count = len(self._commands) * STEPS_PER_COMMAND
        self._step_index = 0
        self._wrist_path.clear()
        self._server.run(True, step_count, False)
        if self._step_index != step_count:
            raise ChildProcessError(
                f"Gazebo stopped after {self._step_index} of {step_count} steps"
            )
        self._time += step_count * _STEP_NS
        return self._time

    def _prepare_step(self, _: object, ecm: Any) -> None:
        command = self._commands[self._step_index // STEPS_PER_COMMAND]
        self._step_index += 1
        if self._pending_steps:
            self._pending_steps.pop()(ecm)
        else:
            self._apply_command(ecm, command)
        for link, weight in zip(self._body_links, self._body_weights, strict=False):
            link.add_world_force(ecm, weight)
        self._wrist_path.append(self._get_flat_poses(self._wrists))
        if self._step_index == len(self._commands) * STEPS_PER_COMMAND:
            # The images are taken after this step, so the cameras go where the wrists will be.
            previous, current = convert_flat_poses(self._wrist_path[-2:])
            cameras = current @ compute_relative_pose(previous, current) @ self._camera_mounts
            for side, pose in zip(SIDES, cameras, strict=True):
                self._models[f"{side}_camera"].set_world_pose_cmd(ecm, convert_to_gz_pose(pose))

    def _apply_command(self, ecm: Any, command: list[float]) -> None:
        while self._pending_poses:
            name, pose = self._pending_poses.popitem()
            self._models[name].set_world_pose_cmd(ecm, convert_to_gz_pose(pose))
        if self._springs:
            self._springs.apply_torques(ecm, command[:JOINT_COUNT])
        elif not self._task.has_onboard_controller:
            for joint, velocity in zip(self._arm_joints, command, strict=False):
                joint.set_velocity(ecm, [velocity])
        fingers = self._finger_joints
        for driven, follower, rate in zip(
            fingers[::2], fingers[1::2], command[JOINT_COUNT:], strict=True
        ):
            offset = driven.position(ecm)[0] + follower.position(ecm)[0]
            driven.set_velocity(ecm, [rate / 2])
            follower.set_velocity(ecm, [-_FOLLOW_GAIN * offset])

    def _find_entities(self, ecm: Any) -> None:
        self._ecm = ecm
        world = gz.sim.World(gz.sim.world_entity(ecm))
        names = ("baxter", "table", "sun", *self._body_names, "left_camera", "right_camera")
        self._models = {name: gz.sim.Model(world.model_by_name(ecm, name)) for name in names}

        def find_link(model: str, name: str) -> Any:
            return gz.sim.Link(self._models[model].link_by_name(ecm, name))

        def find_joints(names: tuple[str, ...]) -> list[Any]:
            return [gz.sim.Joint(self._models["baxter"].joint_by_name(ecm, name)) for name in names]

        self._arm_joints = find_joints(JOINT_NAMES)
        self._finger_joints = find_joints(scene.FINGER_JOINTS)
        for joint in self._arm_joints + self._finger_joints:
            joint.enable_position_check(ecm, True)
        self._wrists = [find_link("baxter", f"{side}_wrist") for side in SIDES]
        self._body_links = [find_link(name, "link") for name in self._body_names]
        for link in self._body_links:
            link.enable_velocity_checks(ecm, True)
        self._visual_ids = [
            tuple(find_link(name, "link").visuals(ecm)) for name in ("table", *PART_NAMES)
        ]

    def _reset_scene(self, ecm: Any) -> None:
        parameters = self._parameters
        finger_positions = np.outer(
            parameters.gaps - self._geometry.grippers.closed_gaps, (0.5, -0.5)
        )
        positions = [*parameters.angles.flat, *finger_positions.flat]
        for joint, position in zip(self._arm_joints + self._finger_joints, positions, strict=True):
            joint.reset_position(ecm, [position])
            joint.reset_velocity(ecm, [0.0])
        velocity_driven_joints = self._finger_joints
        if self._task.has_onboard_controller:
            stiffness_scale = float(parameters.stiffness_scale)
            self._springs = JointSprings(self._arm_joints, parameters.angles, stiffness_scale)
        else:
            velocity_driven_joints = self._arm_joints + self._finger_joints
        for joint in velocity_driven_joints:
            joint.set_velocity(ecm, [0.0])
        table_pose = scene.compute_table_pose(self._task, parameters.table_height)
        poses = table_pose, *parameters.parts, *parameters.fixtures[self._geometry.fixture_arms]
        for name, pose in zip(("table", *self._body_names), poses, strict=True):
            self._models[name].set_world_pose_cmd(ecm, convert_to_gz_pose(pose))
        for link, body in zip(self._body_links, self._geometry.bodies, strict=True):
            _brake_link(ecm, link, body.mass_properties)

    def _get_positions(self, joints: list[Any]) -> Array:
        return np.array([joint.position(self._ecm)[0] for joint in joints])

    def _get_flat_poses(self, links: list[Any]) -> list[tuple[float, ...]]:
        return [flatten_gz_pose(link.world_pose(self._ecm)) for link in links]


def _brake_link(ecm: Any, link: Any, mass_properties: MassProperties) -> None:
    """Apply the wrench that cancels a free link's momentum in one step, to first order.

    A velocity command cannot do this: Gazebo Harmonic never removes one from a link, and applies
    it again as zero at every later step.
    """
    mass, local_centre, local_inertia = mass_properties
    rotation = convert_flat_poses(flatten_gz_pose(link.world_pose(ecm)))[:3, :3]
    centre = rotation @ local_centre
    angular_velocity = convert_from_gz_vector(link.world_angular_velocity(ecm))
    velocity = convert_from_gz_vector(link.world_linear_velocity(ecm))
    force = -mass * (velocity + np.cross(angular_velocity, centre)) / PHYSICS_STEP
    torque = -rotation @ local_inertia @ rotation.T @ angular_velocity / PHYSICS_STEP
    torque += np.cross(centre, force)  # the wrench acts at the link's origin
    link.add_world_wrench(ecm, gz.math.Vector3d(*force), gz.math.Vector3d(*torque))
