"""What a policy file may set, and which policies the robot accepts."""

import json
import os
from pathlib import Path

import onnx
import pytest

from baxter_drl.config.loading import load_config
from baxter_drl.errors import UserError
from baxter_drl.files import get_resource_path
from baxter_drl.policy.choice import find_recorded_policy
from baxter_drl.policy.export import load_actor
from baxter_drl.policy.runtime import Policy, compute_checksum
from baxter_drl.robot.inverse_kinematics import compute_start_angles
from support import EXAMPLES, run_cli

RELEASED_START_POSE = [-0.56, -0.95, -0.33, 1.87, 0.29, 0.70, -1.84]
BLANK_CHECKSUM = "0" * 64


def create_policy(changes, model=None):
    """Returns the shipped standard policy, with `changes` at dotted keys of its metadata."""
    model = model or onnx.load(get_resource_path("policies/standard.onnx"))
    [record] = model.metadata_props
    metadata = json.loads(record.value) | {"checksum": BLANK_CHECKSUM}
    for key, value in changes.items():
        *parents, name = key.split(".")
        section = metadata
        for parent in parents:
            section = section[parent]
        section[name] = value
    record.value = json.dumps(metadata)
    digest = compute_checksum(model.SerializeToString(), BLANK_CHECKSUM)
    record.value = record.value.replace(BLANK_CHECKSUM, digest)
    Path("policy.onnx").write_bytes(model.SerializeToString())
    return Policy("policy.onnx")


def write_config(task_yaml):
    Path("cell.yaml").write_text(f"task: {{{task_yaml}}}")
    return Path("cell.yaml")


def test_evaluate_imports_no_module_that_the_policy_names():
    Path("planted.py").write_text("open('imported', 'w')")
    create_policy({"task.own_rewards": [{"function": "planted:term", "weight": 1}]})
    result = run_cli("evaluate", "--policy", "policy.onnx", "--episodes", 1)
    assert result.returncode == 0, result.stderr
    assert not Path("imported").exists()


@pytest.mark.parametrize("method", [Policy.create_config, Policy.configure_for_robot])
@pytest.mark.parametrize(
    ("section", "name", "value"),
    [
        ("limits", "hand_speed", 1.0),
        ("limits", "joint_acceleration", 20.0),
        ("limits", "look_ahead", 0.2),
        ("workspace", "high", [1.2, 0.52, 0.4]),
    ],
)
def test_only_the_users_file_loosens_a_limit(task, method, section, name, value):
    policy = create_policy({f"task.{section}.{name}": value})
    assert policy.task == task
    with pytest.raises(UserError) as error:
        method(policy, None, None)
    assert f"set task.{section}.{name}: {value} there" in str(error.value)
    for chosen in (value, task.model_dump(mode="json")[section][name]):
        config = method(policy, write_config(f"{section}: {{{name}: {chosen}}}"), None)
        assert config.task.model_dump(mode="json")[section][name] == chosen


def test_network_is_rebuilt_with_the_trained_hand_speed():
    assert load_actor(create_policy({"task.limits.hand_speed": 1.0})).decoder.full_speed[0] == 1


def test_robot_takes_only_the_policys_own_settings(task):
    changes = {"limits.hand_speed": 0.1, "pace.reach": 2, "max_steps": 6000, "table.height": -0.177}
    policy = create_policy({f"task.{key}": value for key, value in changes.items()})
    configured = policy.configure_for_robot(None, None).task
    assert (configured.limits.hand_speed, configured.pace.reach) == (0.1, 2)
    assert (configured.max_steps, configured.table) == (600, task.table)
    assert policy.configure_for_robot(None, None, 6000).task.max_steps == 6000


@pytest.mark.parametrize("level", ["loose", "standard", "tight"])
@pytest.mark.parametrize("height", [-0.195, -0.175, -0.155])
def test_robot_accepts_the_shipped_policies(level, height):
    files = [write_config(f"table: {{height: {height}}}, peg: {{colour: [0, 1, 0]}}")]
    config = Policy("pretrained", level=level).configure_for_robot(files, level)
    assert config == load_config(files, level=level)


@pytest.mark.parametrize(
    ("changes", "level", "cause"),
    [
        ({}, "tight", r"task\.level \(loose or standard\) .* \(tight\)"),
        ({"task.level": "loose"}, None, r"task\.level \(loose\) .* \(standard\)"),
        ({"training.settings.easier": 0}, "loose", r"task\.level \(standard\) .* \(loose\)"),
        ({"task.levels.standard.clearance": 0.007}, None, r"clearance \(0\.007\) .* \(0\.004\)"),
        ({"task.socket.bore.width": 0.022}, None, r"bore\.width \(0\.022\) .* \(0\.02\)"),
        ({"task.table.height": -0.135}, None, r"table\.height \(-0\.135\) .* \(-0\.175\)"),
        ({"task.arm_mounts.left.rpy": [0, 0, 0.81]}, None, r"arm_mounts\.left\.rpy"),
        ({"task.controller": "ideal"}, None, "collision blocks"),
        (
            {"task.peg.colour": [0, 1, 0], "training.settings.any_colours": False},
            None,
            r"peg\.colour",
        ),
        ({"task.start_pose": [-0.3, *RELEASED_START_POSE[1:]]}, None, r"start_pose \(\[-0\.3,"),
        ({"task.camera_mounts.left.shift": [0.01, 0, 0]}, None, r"camera_mounts\.left\.shift"),
        ({"training.settings.randomize": False}, None, "training.randomize: false"),
        ({"training.held_out_success": 0}, None, r"success of 0\.0%.* 50%"),
        ({"training.held_out_success": 0.49}, None, r"success of 49\.0%"),
        ({"training.held_out_success": float("nan")}, None, "records no validation success"),
        ({"training": {}}, None, "records no validation success"),
    ],
)
def test_robot_refuses_a_policy_that_a_simulation_accepts(changes, level, cause):
    policy = create_policy(changes)
    policy.create_config(None, level)
    with pytest.raises(UserError, match=cause):
        policy.configure_for_robot(None, level)


@pytest.mark.parametrize(
    "robot", sorted((EXAMPLES / "arm_mounts").glob("*.yaml")), ids=lambda path: path.stem
)
def test_robot_accepts_the_arm_mounts_of_real_robots(robot):
    assert Policy("pretrained").configure_for_robot(robot, None) == load_config(robot)


def test_robot_refuses_a_part_in_the_colour_of_the_table():
    with pytest.raises(UserError, match=r"peg\.colour"):
        Policy("pretrained").configure_for_robot(
            write_config("peg: {colour: [0.7, 0.7, 0.6]}"), None
        )


def test_released_policy_for_another_table_keeps_its_start_pose():
    model = onnx.load(Path(__file__).parents[1] / "stored/format_1/policy.onnx")
    policy = create_policy({"task.table.height": -0.135}, model)
    for task in (policy.create_config().task, load_actor(policy).task):
        assert compute_start_angles(task)[0].tolist() == RELEASED_START_POSE


def test_shipped_policys_start_pose_follows_a_configured_table():
    file = write_config("table: {height: 0}")
    assert Policy("pretrained").create_config(file).task == load_config(file).task


def test_policy_with_external_data_is_refused():
    model = onnx.load(get_resource_path("policies/standard.onnx"))
    tensor = max(model.graph.initializer, key=lambda tensor: len(tensor.raw_data))
    Path("weights.bin").write_bytes(tensor.raw_data)
    onnx.external_data_helper.set_external_data(tensor, "weights.bin")
    tensor.ClearField("raw_data")
    with pytest.raises(UserError, match="with its weights inside"):
        create_policy({}, model)


@pytest.mark.parametrize("name", ["pipe", "~no_such_user/a", "a\0b", "a" * 5000, 7], ids=range(5))
def test_recorded_path_that_is_no_policy_file_is_refused(name):
    os.mkfifo("pipe")
    with pytest.raises(UserError, match="gone or changed"):
        find_recorded_policy({"policy": name, "policy_sha256": BLANK_CHECKSUM}, Path("bag"))
