"""The bounding spheres against the cylinders of the robot's own description, in MuJoCo."""

import itertools
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest

from baxter_drl.robot import blocks, description
from baxter_drl.robot.constants import JOINT_NAMES, SIDES
from baxter_drl.robot.inverse_kinematics import compute_start_angles
from baxter_drl.sim.mujoco.model import create_spec

# Each link's radius, length, centre and the axis of its cylinder.
CYLINDERS = {
    "lower_elbow": (0.12, 0.12, (0.188, 0, 0), (1, 0, 0)),
    "lower_forearm": (0.12, 0.01, (0, 0, 0), (0, 0, 1)),
    "wrist": (0.12, 0.04, (0, 0, 0), (0, 0, 1)),
    "hand": (0.10, 0.04, (0, 0, -0.0232), (0, 0, 1)),
}


def test_the_spheres_contain_the_blocks_and_fit_them_closely(task, links):
    robot = ElementTree.fromstring(description.load_urdf(task.arm_mounts))
    for link in robot.findall("link"):
        for visual in link.findall("visual"):
            link.remove(visual)
    spec = create_spec(task, robot)
    for side, (name, (radius, length, centre, axis)) in itertools.product(SIDES, CYLINDERS.items()):
        ends = np.add(centre, np.outer([-0.5, 0.5], axis) * length)
        spec.body(f"{side}_{name}").add_geom(
            name=f"{side}_{name}_block",
            type=mujoco.mjtGeom.mjGEOM_CYLINDER,
            size=(radius, 0, 0),
            fromto=ends.ravel(),
        )
    model = spec.compile()
    data, rng = mujoco.MjData(model), np.random.default_rng(0)
    geoms = [[model.geom(f"{side}_{name}_block").id for name in CYLINDERS] for side in SIDES]
    errors = []
    for angles in compute_start_angles(task) + rng.normal(0, 0.1, (50, 2, 7)):
        data.qpos[[model.joint(name).qposadr[0] for name in JOINT_NAMES]] = angles.ravel()
        mujoco.mj_kinematics(model, data)
        centres = blocks.compute_block_centres(angles, links)
        assert centres[:, 1:] == pytest.approx(data.geom_xpos[geoms], abs=1e-6)
        pairs = itertools.product(*geoms)
        exact = min(mujoco.mj_geomDistance(model, data, *pair, 1, None) for pair in pairs)
        errors.append(
            exact - blocks.compute_arm_clearances(task.protections, centres, centres).min()
        )
    assert min(errors) > -1e-4
    assert np.median(errors) < 0.01
