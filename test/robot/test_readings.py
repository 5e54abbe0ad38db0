from hypothesis import given
from hypothesis import strategies as st

from baxter_drl.robot.constants import JOINT_NAMES
from baxter_drl.robot.readings import Readings

FINGER = "l_gripper_l_finger_joint"


@given(st.permutations([*JOINT_NAMES, "head_pan", FINGER]), st.integers(0, 16))
def test_shuffled_and_split_messages_give_the_same_angles(names, cut):
    readings = Readings()
    for part in (names[:cut], names[cut:]):
        positions = [JOINT_NAMES.index(name) if name in JOINT_NAMES else 99 for name in part]
        readings.merge_joints(5, part, positions)
    assert readings.angles.tolist() == list(range(14))
    assert readings.receive_times == {"joint state": 5}


def test_neither_a_finger_nor_one_arm_makes_both_arms_look_fresh():
    readings = Readings()
    readings.merge_joints(5, JOINT_NAMES, [0] * 14)
    assert not readings.merge_joints(9, [FINGER], [0.01])
    readings.merge_joints(9, JOINT_NAMES[:7], [0] * 7)
    assert readings.receive_times == {"joint state": 5}
