from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from baxter_drl.errors import UserError
from baxter_drl.geometry.transforms import convert_to_rotation_vector
from baxter_drl.robot import description, kinematics
from baxter_drl.robot.constants import JOINT_NAMES, SIDES
from baxter_drl.robot.inverse_kinematics import compute_start_angles
from baxter_drl.sim import meshes, scene
from support import update_task

REFERENCE = "package://example-robot-data/robots/baxter_description/urdf/baxter.urdf"


@pytest.fixture(scope="module")
def reference():
    joints = ElementTree.parse(meshes.get_source_path(REFERENCE)).findall("joint")
    return {joint.find("child").get("link"): joint for joint in joints}


def compute_reference_pose(reference, link, angles):
    if link not in reference:
        return np.eye(4)
    joint, rotation = reference[link], np.eye(4)
    rotation[:3, :3] = Rotation.from_euler("z", angles.get(joint.get("name"), 0)).as_matrix()
    above = compute_reference_pose(reference, joint.find("parent").get("link"), angles)
    return above @ description.parse_origin(joint) @ rotation


@pytest.mark.parametrize("seed", range(5))
def test_hands_and_cameras_are_where_rethinks_description_has_them(reference, seed):
    angles = np.random.default_rng(seed).uniform(*description.get_joint_limits())
    named = dict(zip(JOINT_NAMES, angles.flat, strict=True))
    for side, hand, mount in zip(
        SIDES,
        kinematics.compute_hand_poses(angles, kinematics.get_link_matrices()),
        scene.get_camera_mounts(),
        strict=True,
    ):
        assert np.allclose(
            hand, compute_reference_pose(reference, f"{side}_gripper", named), atol=1e-5
        )
        camera = hand @ np.linalg.solve(description.compute_fixed_offset(f"{side}_gripper"), mount)
        assert np.allclose(
            camera, compute_reference_pose(reference, f"{side}_hand_camera_link", named), atol=1e-5
        )


def test_joint_limits_are_rethinks(reference):
    limits = {joint.get("name"): joint.find("limit") for joint in reference.values()}
    for end, ours in zip(("lower", "upper"), description.get_joint_limits(), strict=True):
        assert np.allclose(ours.flat, [float(limits[n].get(end)) for n in JOINT_NAMES], atol=1e-4)


def test_joint_velocities_give_the_twist_that_was_asked_for(task, links):
    angles = compute_start_angles(task)
    twists = np.random.default_rng(0).uniform(-0.1, 0.1, (2, 6))
    frames = kinematics.compute_joint_frames(angles, links)
    velocities = kinematics.compute_joint_velocities(
        twists, frames, np.full((2, 7), 0.1), np.eye(6)
    )
    moved = np.linalg.solve(
        frames[:, 6], kinematics.compute_hand_poses(angles + 1e-5 * velocities, links)
    )
    reached = [[*one[:3, 3], *convert_to_rotation_vector(one)] for one in moved]
    assert np.allclose(np.array(reached) / 1e-5, twists, atol=0.005)


def test_the_default_mounts_put_the_hands_as_low_as_those_of_real_robots(task, links):
    angles = compute_start_angles(task)
    nominal = kinematics.compute_hand_poses(angles, kinematics.get_link_matrices())
    drops = (nominal - kinematics.compute_hand_poses(angles, links))[:, 2, 3]
    assert drops == pytest.approx([0.014] * 2, abs=0.002)


def test_a_start_pose_past_a_limit_is_refused(task):
    with pytest.raises(UserError, match="left_e1 past its limit"):
        compute_start_angles(update_task(task, start_pose=[0, 0, 0, -1, 0, 0, 0]))
