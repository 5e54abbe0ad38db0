"""What the live view shows: the workcell in 3D, both images, the reward and the guard's state."""

import html
from collections.abc import Sequence

import cv2
import numpy as np
import viser

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.geometry.transforms import create_pose
from baxter_drl.robot.constants import JOINT_COUNT, SIDES, get_joint_angles
from baxter_drl.robot.grippers import Grippers
from baxter_drl.sim import scene
from baxter_drl.sim.overview import OverviewRenderer
from baxter_drl.task.situation import State

_IMAGE_SIZE = 192  # pixels
_OUT_OF_VIEW = np.array([create_pose((0, 0, -1000))] * 2)  # parts whose poses are unknown


class LivePage:
    """It has no control: a browser can only move its own camera."""

    def __init__(self, server: viser.ViserServer) -> None:
        self._server = server
        self._task: Task | None = None
        self._bodies: dict[int, viser.FrameHandle] = {}  # by index
        self._status = server.gui.add_html("")
        black = np.zeros((_IMAGE_SIZE, _IMAGE_SIZE, 3), np.uint8)
        self._images = [
            server.gui.add_image(black, label=f"{side.capitalize()} hand camera", format="png")
            for side in SIDES
        ]
        server.initial_camera.position = (1.75, 0.55, 0.55)
        server.initial_camera.look_at = (0.5, 0.0, 0.05)

    def show_status(self, lines: Sequence[str]) -> None:
        """Show `lines` as text."""
        text = "<br>".join(map(html.escape, lines))
        self._status.content = f'<p style="margin: 0 0.75em 0.75em; min-height: 6em">{text}</p>'

    def show_images(self, images: Sequence[Array]) -> None:
        """Show the left and the right (H, W, 3) uint8 image."""
        for handle, image in zip(self._images, images, strict=True):
            size = (_IMAGE_SIZE, _IMAGE_SIZE)
            handle.image = np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_NEAREST))

    def show_state(self, task: Task, readings: Array, parts: Array | None) -> None:
        """Show the robot at the (16,) `readings`, and the parts at their (2, 4, 4) poses."""
        if task is not self._task:
            self._build_scene(task)
        state = State(
            angles=get_joint_angles(readings)[None],
            gaps=Grippers(task).convert_positions_to_gaps(readings[None, JOINT_COUNT:]),
            parts=(_OUT_OF_VIEW if parts is None else parts)[None],
            table_height=np.array([task.table.height]),
        )
        positions, quaternions = self._renderer.compute_body_poses(state)
        with self._server.atomic():
            for index, body in self._bodies.items():
                body.position = positions[index]
                body.wxyz = quaternions[index]

    def _build_scene(self, task: Task) -> None:
        self._task = task
        self._renderer = OverviewRenderer(task)
        api, meshes = self._server.scene, self._renderer.list_meshes()
        api.reset()
        api.configure_default_lights(cast_shadow=False)
        size = (*task.table.size, scene.TABLE_THICKNESS)
        position = scene.compute_table_pose(task, task.table.height)[:3, 3]
        api.add_box("/table", np.array(task.table.colour), size, position=position)
        indices = {mesh.body for mesh in meshes}
        self._bodies = {index: api.add_frame(f"/{index}", show_axes=False) for index in indices}
        for number, mesh in enumerate(meshes):
            api.add_mesh_simple(
                f"/{mesh.body}/{number}",
                mesh.vertices,
                mesh.faces,
                color=mesh.colour,
                flat_shading=True,
                side="double",
            )
