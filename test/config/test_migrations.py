from pathlib import Path

import pytest

from baxter_drl.config.loading import load_config, read_values
from baxter_drl.config.robot import NOMINAL_ARM_MOUNTS
from baxter_drl.config.workcell import find_workcell_files
from baxter_drl.errors import UserError
from baxter_drl.policy.runtime import Policy

FORMAT_1 = Path(__file__).parents[1] / "stored/format_1"
CALIBRATION = """
version: 1
task:
  table: {height: -0.165}
  camera_mounts: {left: {shift: [0.001, 0, 0], rpy: [0, 0, 0]}}
"""


def test_a_whole_task_of_format_1_is_the_ideal_robot_with_upright_grasps():
    for task in (load_config(FORMAT_1 / "config.yaml").task, Policy(FORMAT_1).task):
        assert (task.controller, task.arm_mounts) == ("ideal", NOMINAL_ARM_MOUNTS)
        assert [part.grasp.lean_degrees for part in task.parts] == [0, 0]


def test_a_migrated_configuration_is_saved_in_the_present_format():
    migrated = load_config(FORMAT_1 / "config.yaml")
    Path("saved.yaml").write_text(migrated.format_yaml())
    assert migrated.version == 2
    assert load_config("saved.yaml") == migrated


def test_a_list_of_changes_of_format_1_applies_to_the_present_defaults():
    changes = {"version": 1, "task": {"level": "tight"}}
    assert load_config(changes) == load_config(level="tight")


def test_the_refiners_settings_give_way_to_the_present_ones():
    stored = read_values(FORMAT_1 / "config.yaml")
    defaults = load_config().training.ppo
    assert load_config(stored).training.ppo == defaults.model_copy(update={"share": 0})
    assert load_config({"version": 1, "training": stored["training"]}).training.ppo == defaults


def test_the_articles_design_of_format_1_still_learns_by_ppo_from_the_cameras():
    training = {"network": {"design": "article"}, "ppo": {"share": 1, "noise": 0.123}}
    ppo = load_config({"version": 1, "training": training}).training.ppo
    assert (ppo.observation, ppo.noise, ppo.curriculum) == ("cameras", 0.123, 0)


def test_a_calibration_of_format_1_keeps_its_arm_mounts_and_serves_the_shipped_policy():
    Path("cell.yaml").write_text(CALIBRATION.replace("-0.165", "-0.175"))
    files = find_workcell_files(None, is_required=True)
    task = Policy("pretrained").configure_for_robot(files, None).task
    assert (task.controller, task.arm_mounts) == ("onboard", NOMINAL_ARM_MOUNTS)


def test_the_robot_refuses_the_ideal_controller_in_a_policy_and_in_a_configuration():
    with pytest.raises(UserError, match=r"trained with task\.controller: ideal.*collision blocks"):
        Policy(FORMAT_1).configure_for_robot(None, None)
    Path("cell.yaml").write_text(CALIBRATION + "  controller: ideal\n")
    with pytest.raises(UserError, match="only for simulation"):
        find_workcell_files(None, is_required=True)


def test_an_arm_mount_in_millimetres_or_degrees_is_refused():
    for mount in ({"xyz": [2.5, 2.2, 1.1]}, {"rpy": [0, 0.4, 0.78]}):
        with pytest.raises(UserError, match="copy the origin of left_torso_arm_mount"):
            load_config({"task": {"arm_mounts": {"left": mount}}})
