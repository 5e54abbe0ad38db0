import contextlib
from pathlib import Path

import numpy as np
import pytest

from baxter_drl.config.loading import load_config
from baxter_drl.envs.rollout import ExpertAgent
from baxter_drl.errors import UserError
from baxter_drl.evaluation.episodes import create_evaluation_env, play_episodes
from baxter_drl.geometry.transforms import create_pose
from baxter_drl.robot.grippers import compute_grasp_frame
from baxter_drl.robot.inverse_kinematics import compute_start_angles, solve_inverse_kinematics
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.sim.randomization.parameters import sample_episodes
from baxter_drl.sim.workcell import SimulatedWorkcell
from baxter_drl.task.expert import Expert
from baxter_drl.task.feasibility import check_feasibility
from baxter_drl.task.parts.factory import get_geometry
from baxter_drl.task.terminations import Ending
from baxter_drl.task.turns import compute_part_turns

TASK = load_config(Path(__file__).parents[2] / "examples/any_angle.yaml").task


def test_the_expert_assembles_parts_that_start_at_any_angle():
    parts = sample_episodes(TASK, np.arange(8), Conditions())[0].parts
    assert abs(compute_part_turns(parts, get_geometry(TASK).start_yaws)).max() > np.pi
    env = create_evaluation_env(TASK, "mujoco", Conditions(), 8, has_cameras=False)
    with contextlib.closing(env):
        outcomes = list(play_episodes(env, ExpertAgent(Expert(TASK)), range(8)))
    assert {outcome.ending for outcome in outcomes} == {Ending.ASSEMBLED}


def test_start_areas_that_leave_no_room_to_turn_are_refused():
    area = {"centre": [0.58, 0.25], "size": [0.02, 0.02]}
    parts = {"socket": {"start": area}, "peg": {"start": area | {"centre": [0.58, -0.25]}}}
    with pytest.raises(UserError, match=r"turn_degrees 180.*from each other"):
        check_feasibility(load_config({"task": parts}, base=TASK).task)


@pytest.mark.parametrize("sim", ["mujoco", "gazebo"])
def test_a_camera_that_faces_the_other_arm_sees_it(sim, links):
    level_hand = create_pose((0.6, 0.1, 0.2), (0, 0, -np.pi / 2)) @ compute_grasp_frame(
        (0, 0, 0), 90
    )
    upright_hand = create_pose((0.6, -0.3, -0.05), (0, 0, np.pi / 2)) @ compute_grasp_frame(
        (0, 0, 0), 0
    )
    targets = np.array([level_hand, upright_hand])
    angles, is_reached = solve_inverse_kinematics(targets, compute_start_angles(TASK), links)
    assert is_reached.all()
    images = []
    for task in (TASK, load_config(base=TASK, level="tight").task):
        with contextlib.closing(SimulatedWorkcell(task, sim)) as workcell:
            workcell.reset([0], [0], {"angles": angles})
            images.append(workcell.images[0, 0].astype(int))
    # With the small turns of `tight`, no camera can face the arm, and it is not drawn.
    assert (abs(images[0] - images[1]).max(-1) > 8).mean() > 0.1
