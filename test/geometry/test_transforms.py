import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from baxter_drl.geometry import transforms

triples = st.tuples(*[st.floats(-3.14, 3.14)] * 3)


@given(triples, triples)
def test_conversions_agree_with_scipy_and_return_to_the_start(position, rpy):
    pose = transforms.create_pose(position, rpy)
    assert np.allclose(pose[:3, :3], Rotation.from_euler("xyz", rpy).as_matrix())
    assert np.allclose(
        Rotation.from_rotvec(transforms.convert_to_rotation_vector(pose)).as_matrix(), pose[:3, :3]
    )
    assert np.allclose(
        transforms.convert_from_quaternion(position, transforms.convert_to_quaternion(pose)), pose
    )
    assert np.allclose(
        transforms.convert_from_pose_vector(transforms.convert_to_pose_vector(pose)), pose
    )
