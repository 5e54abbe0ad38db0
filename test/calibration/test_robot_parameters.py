import pytest

from baxter_drl.calibration import robot_parameters
from baxter_drl.config.loading import load_config
from baxter_drl.errors import UserError
from baxter_drl.policy.runtime import Policy
from harness import ros1_master
from support import EXAMPLES, needs_ros1


@pytest.fixture
def robot():
    return load_config(EXAMPLES / "arm_mounts/robot_b.yaml").task


def test_a_baxters_parameters_give_its_mounts_and_the_default_protections(robot):
    get_parameter = ros1_master.create_parameters(robot).get
    assert robot_parameters.read_arm_mounts(get_parameter) == robot.arm_mounts
    assert robot_parameters.read_protections(get_parameter) == robot.protections


@pytest.mark.parametrize("value", ["<robot/>", "not XML", 3, []])
def test_another_robots_parameters_are_refused_by_name(value):
    for read_section in (robot_parameters.read_arm_mounts, robot_parameters.read_protections):
        with pytest.raises(UserError, match=r"parameter /\S+ is unlike a Baxter's"):
            read_section(lambda _: value)


@pytest.mark.parametrize("protections", [{"squish_force": 10}, {"block_radii": [0.14] * 4}])
def test_a_policy_is_refused_where_the_protections_act_sooner(protections):
    with pytest.raises(UserError, match=r"task\.protections"):
        Policy("pretrained").configure_for_robot({"task": {"protections": protections}}, None)


@needs_ros1
def test_the_measurement_of_another_robot_is_refused(robot, task):
    with ros1_master.run_master(robot) as master:
        robot_parameters.check_robot_identity(master.uri, robot, "cell.yaml")
        with pytest.raises(UserError, match="was measured with"):
            robot_parameters.check_robot_identity(master.uri, task, "cell.yaml")
