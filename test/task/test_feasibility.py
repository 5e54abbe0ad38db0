import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baxter_drl.config.loading import load_config
from baxter_drl.config.robot import NOMINAL_ARM_MOUNTS
from baxter_drl.config.task import LEVELS
from baxter_drl.envs.single import AssemblyEnv
from baxter_drl.errors import UserError
from baxter_drl.robot import kinematics
from baxter_drl.robot.inverse_kinematics import compute_start_angles
from baxter_drl.task.feasibility import check_feasibility
from support import EXAMPLES, drive_until, get_ending, get_error_line, update_task

RELEASED_START_POSE = [-0.56, -0.95, -0.33, 1.87, 0.29, 0.70, -1.84]
HANDLE = {"centre": [0, 0, 0.022], "size": [0.06, 0.025, 0.044]}
UPRIGHT = {"grasp": {"lean_degrees": 0}}
LARGE_WORKSPACE = {"workspace": {"high": [1.3, 0.6, 0.4]}}


def load_task(values):
    Path("task.yaml").write_text(json.dumps({"task": values}))
    return load_config("task.yaml").task


def create_close_grasps(distance):
    grasp = {"grasp": {"point": [(0.175 - distance) / 2, 0, 0.02]}}
    return {"socket": grasp, "peg": grasp}


def create_top_heavy_peg(height):
    boxes = [
        {"centre": [0, 0, 0.03], "size": [0.03, 0.025, 0.06]},
        {"centre": [0.0575, 0, height], "size": [0.085, 0.02, 0.02]},
    ]
    peg = {"boxes": boxes, "mate": [0.1, 0, height]}
    return {"peg": peg, "assembly": {"point": [0.62, 0, 0.15]}}


def test_start_angles_on_the_nominal_mounts_are_the_released_ones(task):
    assert (
        compute_start_angles(update_task(task, arm_mounts=NOMINAL_ARM_MOUNTS))[0].tolist()
        == RELEASED_START_POSE
    )


@settings(max_examples=20)
@given(height=st.floats(-0.275, 0.275))
def test_start_pose_follows_the_table(task, height):
    moved = update_task(task, table=task.table.model_dump() | {"height": height})
    expected = kinematics.compute_hand_poses(
        compute_start_angles(task), kinematics.get_link_matrices(task.arm_mounts)
    )
    expected[:, 2, 3] += height - task.table.height
    assert np.allclose(
        kinematics.compute_hand_poses(
            compute_start_angles(moved), kinematics.get_link_matrices(task.arm_mounts)
        ),
        expected,
        atol=1e-4,
    )
    check_feasibility(moved)


def test_explicit_start_pose_ignores_the_table():
    task = load_task({"table": {"height": -0.12}, "start_pose": RELEASED_START_POSE})
    assert compute_start_angles(task)[0].tolist() == RELEASED_START_POSE


@pytest.mark.parametrize(
    "values",
    [
        {"table": {"height": -0.275}},
        {"table": {"height": 0}},
        {"table": {"height": 0.275}},
        create_close_grasps(0.132),
        create_top_heavy_peg(0.08),
        {"peg": {"grasp": {"point": [0, 0, 0.013]}}},
        {"assembly": {"point": [0.62, 0, 0.04]}},
    ],
)
def test_expert_assembles_tasks_just_inside_the_bounds(values):
    task = load_task(values)
    check_feasibility(task)
    with AssemblyEnv(config=task, observation_mode="state") as env:
        env.reset(seed=0)
        drive_until(env, lambda situation: situation.assembled, ticks=150)
        assert get_ending(env) == "assembled"


@pytest.mark.parametrize("level", LEVELS)
def test_examples_are_feasible(level):
    for path in EXAMPLES.glob("*.yaml"):
        assert check_feasibility(load_config(path, level=level).task) is None


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (
            {"table": {"height": 0}, "start_pose": RELEASED_START_POSE},
            r"hands -0\.03\d m above the table .* set task\.start_pose to null",
        ),
        ({"table": {"height": -0.55}}, r"out of reach with task\.table\.height -0\.55"),
        (create_close_grasps(0.128), r"0\.128 m apart .* more than 0\.13 m"),
        (create_top_heavy_peg(0.1), r"task\.peg cannot stand.* 47 degrees"),
        ({"peg": {"grasp": {"point": [0, 0, 0.01]}}}, r"raise its z above 0\.0107"),
        ({"socket": UPRIGHT, "peg": UPRIGHT}, r"blocks .* -0\.06\d m.*lean"),
        ({"assembly": {"point": [0.62, 0, 0.025]}}, r"raise its z above 0\.039"),
        ({"peg": {"start": {"centre": [0.62, 0.1]}}}, "start inside each other"),
        ({"peg": {"start": {"centre": [0.62, -0.49]}}}, r"peg\.start .* outside task\.workspace"),
        ({"workspace": {"high": [0.88, 0.52, 0.12]}}, r"start_pose .* outside task\.workspace"),
        ({"assembly": {"point": [0.62, 0, 0.45]}}, r"assembly\.point .* outside task\.workspace"),
        ({"peg": {"start": {"centre": [1, -0.27]}}} | LARGE_WORKSPACE, r"peg\.start .* of reach"),
        ({"assembly": {"point": [1, 0, 0.085]}} | LARGE_WORKSPACE, r"assembly\.point .* of reach"),
        ({"start_pose": [-1, *RELEASED_START_POSE[1:]]}, "to the left of the right hand"),
    ],
)
def test_infeasible_task_loads_and_is_refused_with_its_cause(values, cause):
    task = load_task(values)
    with pytest.raises(UserError, match=cause):
        check_feasibility(task)


def test_flat_handle_is_refused():
    boxes = [{"centre": [0.03, 0, 0.004], "size": [0.12, 0.025, 0.008]}]
    boxes.append({"centre": [0.07, 0, 0.022], "size": [0.06, 0.02, 0.02]})
    peg = {"boxes": boxes, "grasp": {"point": [0, 0, 0.006], "lean_degrees": 0}}
    with pytest.raises(UserError, match=r"ends 0\.008 m above the table.* 0\.012 m high"):
        check_feasibility(load_task({"peg": peg, "assembly": {"depth": 0.008}}))


def test_short_peg_is_not_blamed_on_the_bore_width():
    boxes = [HANDLE, {"centre": [0.04, 0, 0.022], "size": [0.02, 0.02, 0.02]}]
    with pytest.raises(UserError, match=r"peg is 0\.02 m long.* assembly\.depth is 0\.025"):
        load_task({"peg": {"boxes": boxes, "mate": [0.05, 0, 0.022]}})


@pytest.mark.parametrize(
    "command",
    [("parts", "--out", "output"), pytest.param(("world", "output"), marks=pytest.mark.ros)],
)
def test_commands_write_nothing_for_an_infeasible_task(command):
    load_task(create_close_grasps(0.12))
    assert "0.12 m apart" in get_error_line(*command, "--config", "task.yaml")
    assert not Path("output").exists()
