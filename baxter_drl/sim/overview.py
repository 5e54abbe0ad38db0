"""Draws any state of the workcell from outside, without simulating it."""

from dataclasses import dataclass

import mujoco
import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.geometry.transforms import convert_from_quaternion
from baxter_drl.sim.mujoco.simulator import MujocoSimulator
from baxter_drl.sim.mujoco.visual_model import HIDDEN_GROUP
from baxter_drl.sim.protocol import Views
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.sim.randomization.parameters import sample_episodes
from baxter_drl.task.situation import State

_INDICES = np.zeros(1, int)


@dataclass(frozen=True)
class BodyMesh:
    """A mesh in the frame of the body with the index `body`."""

    body: int
    vertices: Array  # (V, 3)
    faces: Array  # (F, 3)
    colour: Array  # red, green and blue from 0 to 1


class OverviewRenderer:
    """It has the task's own colours and light, whatever the episode had."""

    def __init__(self, task: Task) -> None:
        self._simulator = MujocoSimulator(task, 1, Views(cameras=False, overview=True))
        parameters, appearance = sample_episodes(task, _INDICES, Conditions(), True)
        parameters.fixtures[..., 2, 3] = -100  # out of view, as no state says where they are
        self._simulator.reset(_INDICES, parameters, appearance)

    def render_state(self, state: State) -> Array:
        """Return the (H, W, 3) uint8 image of `state`, a batch of one."""
        self._simulator.set_state(_INDICES, state)
        return self._simulator.render_overview(0)

    def list_meshes(self) -> list[BodyMesh]:
        """Return the robot's and the parts' meshes, for another program to draw."""
        model, meshes = self._simulator.load_scene(0).model, []
        for geom in map(model.geom, range(model.ngeom)):
            if geom.type[0] == mujoco.mjtGeom.mjGEOM_MESH and geom.group[0] < HIDDEN_GROUP:
                mesh = model.mesh(geom.dataid[0])
                vertices = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
                faces = model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]]
                pose = convert_from_quaternion(geom.pos, geom.quat)
                vertices = vertices @ pose[:3, :3].T + pose[:3, 3]
                colour = geom.rgba if geom.matid[0] < 0 else model.mat_rgba[geom.matid[0]]
                meshes.append(
                    BodyMesh(int(geom.bodyid[0]), vertices, faces.copy(), colour[:3].copy())
                )
        return meshes

    def compute_body_poses(self, state: State) -> tuple[Array, Array]:
        """Return each body's position and its quaternion (w, x, y, z) at `state`."""
        self._simulator.set_state(_INDICES, state)
        data = self._simulator.load_scene(0).data
        return data.xpos.copy(), data.xquat.copy()

    def close(self) -> None:
        """Release the graphics memory."""
        self._simulator.close()
