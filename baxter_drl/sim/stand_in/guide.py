"""Simulates an operator who guides both hands over the calibration board."""

import dataclasses

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.calibration.board import CalibrationBoard
from baxter_drl.config.task import Task
from baxter_drl.geometry.transforms import create_pose
from baxter_drl.robot import kinematics
from baxter_drl.robot.conventions import select_camera_mode
from baxter_drl.robot.inverse_kinematics import compute_start_angles
from baxter_drl.sim.mujoco.simulator import MujocoSimulator
from baxter_drl.sim.mujoco.visual_model import TablePicture
from baxter_drl.sim.protocol import Views
from baxter_drl.sim.randomization.appearance import create_default_appearance
from baxter_drl.sim.stand_in.baxter_camera import create_wide_camera
from baxter_drl.sim.workcell import SimulatedWorkcell

_POSE_DURATION = 1.2  # s in each pose
_ANGLE_RANGES = np.array([0.2, 0.15, 0.2, 0.15, 0.4, 0.45, 0.8])  # rad from the start pose
_BOARD_ERROR = create_pose((0.012, -0.007, 0), (0, 0, 0.015))  # of its placement


class Guide:
    """Renders each pose once, because such large images are slow."""

    def __init__(self, task: Task, workcell: SimulatedWorkcell) -> None:
        board = CalibrationBoard(task)
        board_pose = create_pose((*board.centre, 0)) @ _BOARD_ERROR
        picture = TablePicture(board.render_markers(2000), board.size, board_pose)
        mode = select_camera_mode(task.camera.view_degrees)
        self.camera = create_wide_camera(mode, focal_length=440)  # as sharp as the real camera
        self._task = task.model_copy(update={"camera": self.camera})
        self._simulator = MujocoSimulator(self._task, 1, Views(), picture=picture)
        self._workcell = workcell
        self._images = np.zeros((2, self.camera.pixels, self.camera.pixels, 3), np.uint8)
        self._rng = np.random.default_rng(0)
        self._pose_time = -np.inf

    def render_images(self, now: float) -> Array:
        """Return both wide images. As on a robot, they are never ahead of the joint states."""
        images = self._images
        if now - self._pose_time > _POSE_DURATION:
            parameters = self._workcell.parameters
            self._workcell.reset([0], parameters.seed, {"angles": self._sample_pose()})
            hidden_parts = create_pose((0, 0, -10)) @ parameters.parts
            appearance = create_default_appearance(self._task, 1)
            self._simulator.reset(
                np.array([0]), dataclasses.replace(parameters, parts=hidden_parts), appearance
            )
            self._images = self._simulator.render_images(0)
            self._pose_time = now
        return images

    def _sample_pose(self) -> Array:
        while True:
            angles = (
                compute_start_angles(self._task) + self._rng.uniform(-1, 1, (2, 7)) * _ANGLE_RANGES
            )
            links = kinematics.get_link_matrices(self._task.arm_mounts)
            positions = kinematics.compute_hand_poses(angles, links)[:, :3, 3]
            if (
                positions[:, 2].min() > self._task.table.height + 0.08
                and np.ptp(positions[:, 1]) > 0.3
            ):
                return angles
