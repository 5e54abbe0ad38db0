"""Renders N environments in turn, with one visual model and one graphics context."""

import itertools
import math
import weakref
from collections.abc import Sequence

import cv2
import mujoco
import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.robot.constants import SIDES
from baxter_drl.sim import scene
from baxter_drl.sim.mujoco.appearance import APPEARANCE_FIELDS, AppearanceWriter
from baxter_drl.sim.mujoco.gl import use_gl_context
from baxter_drl.sim.mujoco.visual_model import (
    BODY_GROUP,
    FLOOR_GROUP,
    HIDDEN_GROUP,
    OUTLINE_GROUP,
    TABLE_TOP,
    TablePicture,
    build_visual_model,
)
from baxter_drl.sim.randomization.appearance import Appearance


class Renderer:
    """Keeps each environment's appearance, as copies of the model's fields."""

    def __init__(
        self, task: Task, batch_size: int, has_overview: bool, picture: TablePicture | None = None
    ) -> None:
        self._pixels = task.camera.pixels
        self.model = build_visual_model(task, batch_size, has_overview, picture)
        self.data = mujoco.MjData(self.model)
        self._writer = AppearanceWriter(task, self.model)
        self._fields = [getattr(self.model, name) for name in APPEARANCE_FIELDS]
        self._appearances: dict[int, list[Array]] = {}
        self._has_shadows = np.zeros(batch_size, bool)
        self._stale_textures: set[int] = set()
        self._loaded_index = -1
        self._scene = mujoco.MjvScene(self.model, self.model.ngeom)
        self._scene.flags[:] = 0
        self._scene.flags[mujoco.mjtRndFlag.mjRND_CULL_FACE] = 1
        self._options = mujoco.MjvOption()
        self._options.geomgroup[HIDDEN_GROUP] = 0
        self._camera = mujoco.MjvCamera()
        self._camera.type = mujoco.mjtCamera.mjCAMERA_FIXED
        self._camera_ids = [self.model.camera(side).id for side in SIDES]
        self._half_view = math.tan(math.radians(task.camera.view_degrees) / 2)
        self._table_size = task.table.size
        self._context: mujoco.MjrContext | None = None

    def apply_appearance(self, indices: Array, appearance: Appearance) -> None:
        """Store a row of `appearance` for each environment in `indices`."""
        for row, index in enumerate(indices.tolist()):
            self._writer.write_appearance(appearance[row], index)
            self._appearances[index] = [field.copy() for field in self._fields]
            self._loaded_index = index
            scenery = appearance.scenery[row]
            self._has_shadows[index] = bool(scenery and scenery.has_shadows)
            if scenery:
                self._stale_textures.add(index)

    def load_scene(self, index: int, qpos: Array, table_position: Array) -> None:
        """Show the environment `index` at the joint positions `qpos`."""
        if index != self._loaded_index:
            for field, values in zip(self._fields, self._appearances[index], strict=True):
                field[:] = values
            self._loaded_index = index
        self.data.qpos = qpos
        self.data.mocap_pos = table_position
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_camlight(self.model, self.data)

    def render_images(self, arms: Sequence[int]) -> Array:
        """Return the (arms, H, W, 3) uint8 hand camera images of the loaded scene."""
        self._options.geomgroup[[BODY_GROUP, OUTLINE_GROUP]] = 0, 1
        camera_ids = [self._camera_ids[arm] for arm in arms]
        # Behind the table, the floor would take a tenth of the time and change no pixel.
        self._options.geomgroup[FLOOR_GROUP] = not all(map(self._is_view_within_table, camera_ids))
        return self._render_cameras(camera_ids, self._pixels, self._pixels)

    def render_overview(self) -> Array:
        """Return the overview camera's (H, W, 3) uint8 image of the loaded scene."""
        self._options.geomgroup[[BODY_GROUP, FLOOR_GROUP, OUTLINE_GROUP]] = 1, 1, 0
        return self._render_cameras([self.model.camera("overview").id], *scene.OVERVIEW_SIZE)[0]

    def close(self) -> None:
        """Release the graphics memory."""
        if self._context is not None:
            _free_context(self._context)
            self._context = None

    def _is_view_within_table(self, camera_id: int) -> bool:
        """Return whether the rays through the image's corners all hit the table's top."""
        # In Python's floats, which for four rays are five times as fast as NumPy's arrays.
        x, y, z = (self.data.cam_xpos[camera_id] - self.data.mocap_pos[0]).tolist()
        axes = self.data.cam_xmat[camera_id].reshape(3, 3).tolist()
        length, width = self._table_size
        for u, v in itertools.product((-self._half_view, self._half_view), repeat=2):
            dx, dy, dz = [u * right + v * up - back for right, up, back in axes]
            distance = (z - TABLE_TOP) / max(-dz, 1e-9)
            is_inside = abs(x + dx * distance) < length / 2 and abs(y + dy * distance) < width / 2
            if distance <= 0 or not is_inside:
                return False
        return True

    def _render_cameras(self, camera_ids: list[int], width: int, height: int) -> Array:
        model, index = self.model, self._loaded_index
        viewport = mujoco.MjrRect(0, 0, width, height)
        images = np.empty((len(camera_ids), height, width, 3), np.uint8)
        self._scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = self._has_shadows[index]
        with use_gl_context():
            if self._context is None:
                self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
                weakref.finalize(self, _free_context, self._context).atexit = False
            if index in self._stale_textures:
                mujoco.mjr_uploadTexture(model, self._context, model.texture(f"table_{index}").id)
                self._stale_textures.remove(index)
            mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
            for camera_id, image in zip(camera_ids, images, strict=True):
                self._camera.fixedcamid = camera_id
                category = mujoco.mjtCatBit.mjCAT_ALL
                mujoco.mjv_updateScene(
                    model, self.data, self._options, None, self._camera, category, self._scene
                )
                mujoco.mjr_render(viewport, self._scene, self._context)
                mujoco.mjr_readPixels(image, None, viewport, self._context)
                cv2.flip(image, 0, image)  # OpenGL's rows run upwards
        return images


def _free_context(context: mujoco.MjrContext) -> None:
    with use_gl_context():
        context.free()
