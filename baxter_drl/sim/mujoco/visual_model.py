"""Builds the MuJoCo model that is rendered. It has the same joints as the one that is stepped."""

from dataclasses import dataclass

import mujoco
import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.geometry.meshes import compute_normals
from baxter_drl.geometry.transforms import X_AXIS, Z_AXIS, convert_to_quaternion, create_rotation
from baxter_drl.robot.constants import SIDES
from baxter_drl.sim import scene
from baxter_drl.sim.mujoco.model import create_spec
from baxter_drl.sim.randomization import textures
from baxter_drl.sim.randomization.scenery import LAMP_CONE, MAX_DISTRACTORS
from baxter_drl.task.parts.factory import get_geometry

FROM_OPTICAL = create_rotation(X_AXIS, np.pi)  # MuJoCo's cameras look along -z, with y up
# MuJoCo's geom groups. The overview shows the robot's body, and the hand cameras its outline.
VISIBLE_GROUP, BODY_GROUP, FLOOR_GROUP, HIDDEN_GROUP, OUTLINE_GROUP = range(5)
_GROUPS = {"hand": VISIBLE_GROUP, "body": BODY_GROUP, "outline": OUTLINE_GROUP}
TABLE_TOP = scene.TABLE_THICKNESS / 2  # m, in the table's frame
# The size of each textured plane's squares, in m. MuJoCo computes light only at vertices, so a
# lamp needs many small squares, which are slow.
PLANES = {"coarse_plane": 10.0, "fine_plane": 0.04}
_BOX = mujoco.mjtGeom.mjGEOM_BOX
_NO_CONTACT = {"contype": 0, "conaffinity": 0}


@dataclass(frozen=True)
class TablePicture:
    """A picture that lies flat on the table. Its rows run along -x, and its columns along -y."""

    grey: Array  # (H, W) uint8
    size: Array  # (2,) m along x and y
    pose: Array  # (4, 4); its height is ignored


def build_visual_model(
    task: Task, texture_count: int, has_overview: bool, picture: TablePicture | None = None
) -> mujoco.MjModel:
    """Return the model, with `texture_count` table textures and hidden geoms for the scenery."""
    spec = create_spec(task, scene.create_robot_urdf(task, has_body=has_overview))
    spec.stat.extent = 1.0
    spec.visual.map.znear = scene.NEAR_CLIP
    spec.visual.map.zfar = 10
    spec.visual.quality.offsamples = scene.get_sample_count(task.camera.pixels)
    spec.visual.quality.numquads = 1
    spec.visual.headlight.active = 0
    # No larger than an image, as Mesa clears a whole buffer much faster than a part of one.
    size = np.maximum(task.camera.pixels, scene.OVERVIEW_SIZE if has_overview else (0, 0))
    spec.visual.global_.offwidth, spec.visual.global_.offheight = size.tolist()
    for mesh in spec.meshes:
        mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
    for geom in spec.geoms:
        geom.group = _GROUPS.get(geom.name.partition("_")[0], HIDDEN_GROUP)
    for body in get_geometry(task).bodies:
        _add_part_mesh(spec, body.name, body.visual_mesh)
    # Drawn last, when the table has hidden most of it.
    floor = spec.worldbody.add_body(name="floor", pos=(0, 0, scene.FLOOR_HEIGHT - 0.01))
    floor.add_geom(name="floor", type=_BOX, size=(4, 4, 0.01), group=FLOOR_GROUP, **_NO_CONTACT)
    for side, mount in zip(SIDES, scene.get_camera_mounts(), strict=True):
        _add_camera(spec.body(f"{side}_wrist"), side, mount, task.camera.view_degrees)
    _add_camera(spec.worldbody, "overview", scene.OVERVIEW_POSE, scene.OVERVIEW_DEGREES)
    _add_lights(spec)
    _add_scenery(spec, task, texture_count)
    if picture:
        _add_picture(spec, task, picture)
    return spec.compile()


def _add_part_mesh(spec: mujoco.MjSpec, name: str, triangles: Array) -> None:
    mesh = spec.add_mesh(name=name, inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL)
    mesh.uservert = triangles.ravel()
    mesh.userface = np.arange(3 * len(triangles))
    mesh.usernormal = np.repeat(compute_normals(triangles), 3, axis=0).ravel()
    mesh_type = mujoco.mjtGeom.mjGEOM_MESH
    spec.body(name).add_geom(name=name, type=mesh_type, meshname=name, density=0, **_NO_CONTACT)


def _add_camera(body: mujoco.MjsBody, name: str, optical_pose: Array, degrees: float) -> None:
    pose = optical_pose @ FROM_OPTICAL
    body.add_camera(name=name, pos=pose[:3, 3], quat=convert_to_quaternion(pose), fovy=degrees)


def _add_lights(spec: mujoco.MjSpec) -> None:
    directional, spot = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, mujoco.mjtLightType.mjLIGHT_SPOT
    world, black = spec.worldbody, (0, 0, 0)
    world.add_light(name="sun", type=directional, specular=black)
    world.add_light(
        name="lamp", type=spot, specular=black, cutoff=np.degrees(LAMP_CONE), exponent=3
    )
    # Holds the ambient light, which a shadow would remove if it were the sun's.
    world.add_light(name="sky", type=directional, specular=black, castshadow=False, diffuse=black)
    spec.visual.quality.shadowsize = 256
    spec.visual.map.shadowclip = 0.5
    spec.visual.map.shadowscale = 1


def _add_texture(spec: mujoco.MjSpec, name: str, pixels: Array) -> None:
    """Add a texture and a material, both called `name`, for (H, W, 3) uint8 `pixels`."""
    texture = spec.add_texture(name=name, type=mujoco.mjtTexture.mjTEXTURE_2D)
    texture.height, texture.width, texture.nchannel = pixels.shape
    texture.data = pixels.tobytes()
    spec.add_material(name=name).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name


def _add_scenery(spec: mujoco.MjSpec, task: Task, texture_count: int) -> None:
    for index in range(texture_count):
        _add_texture(spec, f"table_{index}", np.zeros((textures.SIZE, textures.SIZE, 3), np.uint8))
    table, hidden = spec.body("table"), {"group": HIDDEN_GROUP, **_NO_CONTACT}
    for name, square_size in PLANES.items():
        table.add_geom(
            name=name,
            type=mujoco.mjtGeom.mjGEOM_PLANE,
            size=(*np.divide(task.table.size, 2), square_size),
            pos=(0, 0, TABLE_TOP),
            material="table_0",
            **hidden,
        )
    for index in range(MAX_DISTRACTORS):
        # Away from the body's origin and axes, or MuJoCo would never read its pose again.
        pose = {"pos": (9, 9, 9), "quat": (1, 2, 3, 4)}
        table.add_geom(name=f"distractor_{index}", size=(1, 1, 1), **pose, **hidden)


def _add_picture(spec: mujoco.MjSpec, task: Task, picture: TablePicture) -> None:
    _add_texture(spec, "picture", np.repeat(picture.grey[..., None], 3, axis=2))
    half_thickness = 1e-4  # m
    spec.body("table").add_geom(
        type=_BOX,
        size=(*picture.size[::-1] / 2, half_thickness),
        pos=(*(picture.pose[:2, 3] - task.table.centre), TABLE_TOP),
        quat=convert_to_quaternion(picture.pose @ create_rotation(Z_AXIS, -np.pi / 2)),
        material="picture",
        **_NO_CONTACT,
    )
