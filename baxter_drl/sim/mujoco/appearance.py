"""Writes an appearance into the fields of MuJoCo's visual model."""

import mujoco
import numpy as np

from baxter_drl.config.task import Task
from baxter_drl.geometry.transforms import convert_to_quaternion, create_pose
from baxter_drl.robot.constants import SIDES
from baxter_drl.sim import scene
from baxter_drl.sim.mujoco.model import set_geom_shape
from baxter_drl.sim.mujoco.visual_model import (
    FROM_OPTICAL,
    HIDDEN_GROUP,
    PLANES,
    TABLE_TOP,
    VISIBLE_GROUP,
)
from baxter_drl.sim.randomization.appearance import Appearance
from baxter_drl.sim.randomization.scenery import MAX_DISTRACTORS, SUN_SCALE_WITH_LAMP, Scenery
from baxter_drl.task.parts.factory import get_geometry
from baxter_drl.task.parts.geometry import PART_NAMES

# Every field that `AppearanceWriter` changes, apart from the textures.
APPEARANCE_FIELDS = (
    *(f"geom_{name}" for name in ("rgba", "group", "type", "size", "pos", "quat", "matid")),
    *(f"light_{name}" for name in ("pos", "dir", "diffuse", "ambient", "active", "castshadow")),
    "cam_pos",
    "cam_quat",
)
_SUN_INTENSITY = 0.6


class AppearanceWriter:
    """Changes one visual model."""

    def __init__(self, task: Task, model: mujoco.MjModel) -> None:
        self._model = model
        self._hand_geoms = [i for i in range(model.ngeom) if model.geom(i).name.startswith("hand")]
        model.geom_matid[self._hand_geoms] = -1
        for fixture in get_geometry(task).bodies[2:]:
            model.geom(fixture.name).rgba[:3] = scene.FIXTURE_COLOUR
        self._distractors = [model.geom(f"distractor_{i}") for i in range(MAX_DISTRACTORS)]
        surface_ids = [model.geom(name).id for name in ("table", *PLANES)]
        self._optional_geoms = surface_ids + [geom.id for geom in self._distractors]
        self._camera_ids = [model.camera(side).id for side in SIDES]
        self._camera_mounts = scene.get_camera_mounts()
        self._base_in_table = create_pose((*np.negative(task.table.centre), TABLE_TOP))
        self._sun_target = np.array([*task.assembly.point[:2], task.table.height])

    def write_appearance(self, appearance: Appearance, texture_index: int) -> None:
        """Show one row of `appearance`. Its texture must then be uploaded to the graphics."""
        model = self._model
        model.geom("table").rgba[:3] = appearance.table_colour
        model.geom("floor").rgba[:3] = appearance.floor_colour
        model.geom_rgba[self._hand_geoms, :3] = appearance.finger_colour
        for name, colour in zip(PART_NAMES, appearance.part_colours, strict=True):
            model.geom(name).rgba[:3] = colour
        mounts = self._camera_mounts @ appearance.camera_errors @ FROM_OPTICAL
        model.cam_pos[self._camera_ids] = mounts[:, :3, 3]
        model.cam_quat[self._camera_ids] = convert_to_quaternion(mounts)
        scenery: Scenery | None = appearance.scenery  # type: ignore[assignment]
        self._write_lights(appearance, scenery)
        model.geom_group[self._optional_geoms] = HIDDEN_GROUP
        if scenery:
            self._write_scenery(scenery, texture_index)
        else:
            model.geom("table").group = VISIBLE_GROUP

    def _write_lights(self, appearance: Appearance, scenery: Scenery | None) -> None:
        lamp = scenery.lamp if scenery else None
        sun, spot = self._model.light("sun"), self._model.light("lamp")
        self._model.light("sky").ambient = appearance.ambient
        sun.dir = appearance.light_direction
        sun.pos = self._sun_target - appearance.light_direction
        sun.diffuse = _SUN_INTENSITY * (SUN_SCALE_WITH_LAMP if lamp else 1)
        sun.castshadow = not lamp
        spot.active = bool(lamp)
        if lamp:
            spot.pos = lamp.position
            spot.dir = lamp.direction
            spot.diffuse = _SUN_INTENSITY * lamp.colour

    def _write_scenery(self, scenery: Scenery, texture_index: int) -> None:
        model, name = self._model, f"table_{texture_index}"
        plane = model.geom("fine_plane" if scenery.lamp else "coarse_plane")
        plane.group = VISIBLE_GROUP
        plane.matid = model.material(name).id
        model.texture(name).data[:] = scenery.texture
        for geom, distractor in zip(self._distractors, scenery.distractors, strict=False):
            pose = self._base_in_table @ distractor.pose
            set_geom_shape(geom, distractor.shape, distractor.size, pose)
            geom.group = VISIBLE_GROUP
            geom.rgba[:3] = distractor.colour
