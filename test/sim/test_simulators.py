"""What must hold in Gazebo and in MuJoCo alike."""

import dataclasses
import subprocess
import sys

import cv2
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from baxter_drl.envs.single import AssemblyEnv
from baxter_drl.geometry.transforms import create_pose
from baxter_drl.robot import blocks, kinematics
from baxter_drl.robot.constants import CLOSED, SQUISH_FORCE
from baxter_drl.robot.description import get_joint_limits
from baxter_drl.sim.randomization.appearance import create_default_appearance
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.sim.randomization.parameters import sample_episodes
from baxter_drl.sim.scene import FLOOR_HEIGHT
from baxter_drl.task.parts.factory import get_geometry
from baxter_drl.task.situation import Situation
from baxter_drl.task.terminations import Ending
from support import compute_expert_action, drive_until, get_ending, get_situation

pytestmark = pytest.mark.ros

ZERO_VELOCITY, OPEN, CLOSE = np.zeros(14), np.zeros(2), np.full(2, CLOSED)


@pytest.fixture(scope="module")
def envs():
    by_name = {sim: AssemblyEnv(sim=sim) for sim in ("mujoco", "gazebo")}
    yield by_name
    for env in by_name.values():
        env.close()


@pytest.fixture(params=["mujoco", "gazebo"])
def env(envs, request):
    envs[request.param].reset(seed=1)
    return envs[request.param]


FIRST = np.array([0])
# Raised and turned away from the table and from each other.
RAISED = np.array([[1.2, -1.0, 0, 0.5, 0, 0, 0], [-1.2, -1.0, 0, 0.5, 0, 0, 0]])


def get_state(env):
    return env.batch.workcell.state[0]


def run_ticks(env, velocities, grippers, tick_count):
    """Command the workcell without the limiter, and return the state afterwards."""
    for _ in range(tick_count):
        env.batch.workcell.step(velocities[None], grippers[None])
    return get_state(env)


def compute_situation(env):
    return Situation(env.task, env.batch.workcell.state)[0]


def segment_images(images):
    """Return the masks of the socket, the peg and the fingers."""
    red, _, blue = np.moveaxis(images.astype(int), -1, 0)
    return [blue > 1.8 * red + 10, red > 2.5 * blue + 10, images.max(-1) < 75]


def assert_same_outlines(ours, theirs):
    for one, other in zip(segment_images(ours), segment_images(theirs), strict=True):
        assert one.sum() > 50
        differing = (one ^ other).reshape(-1, one.shape[-1]).astype(np.uint8)
        assert not cv2.erode(differing, np.ones((3, 3))).any()
        assert differing.sum() < 0.15 * one.sum()


@pytest.mark.filterwarnings("ignore:.*(normalized|spec)")
def test_gymnasiums_checker_passes(env):
    assert check_env(env) is None


@pytest.mark.parametrize("seed", [1, 2])
def test_the_expert_assembles(env, seed):
    env.reset(seed=seed)
    drive_until(env, lambda now: now.assembled, ticks=100)
    assert get_ending(env) is Ending.ASSEMBLED


@pytest.mark.parametrize("rough", [False, True])
def test_both_agree_on_hands_grippers_and_outlines(envs, task, links, rough):
    parameters, rough_appearance = sample_episodes(task, np.array([5]), Conditions(rough=rough))
    appearance = dataclasses.replace(
        create_default_appearance(task, 1), camera_errors=rough_appearance.camera_errors
    )
    commands = np.tile(np.append(np.linspace(-0.1, 0.1, 14), [-0.05, -0.02]), (1, 10, 1))
    results = []
    for env in envs.values():
        simulator = env.batch.workcell.simulator
        simulator.reset(FIRST, parameters, appearance)
        for _ in range(4):
            simulator.step(FIRST, commands)
        state, hands = simulator.get_state()[0], simulator.get_hand_poses(0)
        assert np.allclose(hands, kinematics.compute_hand_poses(state.angles, links), atol=1e-4)
        results.append((hands, state.gaps, state.parts, simulator.render_images(0)))
    (*mujoco, mujoco_images), (*gazebo, gazebo_images) = results
    for ours, theirs in zip(mujoco, gazebo, strict=True):
        assert np.allclose(ours, theirs, atol=1e-3)
    assert_same_outlines(mujoco_images, gazebo_images)


def test_both_show_the_same_scenery_and_take_it_away_again(envs, task):
    images = []
    for env in envs.values():
        for unfamiliar in (False, True, False):
            episode = sample_episodes(task, np.array([3]), Conditions(unfamiliar=unfamiliar))
            env.batch.workcell.simulator.reset(FIRST, *episode)
            images.append(env.batch.workcell.simulator.render_images(0).astype(float))
        assert abs(images[-1] - images[-3]).mean() < 0.5
        assert abs(images[-2] - images[-3]).mean() > 20
    assert np.corrcoef(images[1].ravel(), images[4].ravel())[0, 1] > 0.7


def test_a_nudge_moves_one_part_by_3_cm_before_the_fingers_reach_it(env):
    nudged = sample_episodes(env.task, np.array([1]), Conditions(nudge=True))[0][0]
    part_index = nudged.nudge_heights.argmax()
    options = {"nudge_heights": nudged.nudge_heights, "nudge_shift": nudged.nudge_shift}
    env.reset(seed=1, options=options)
    start = get_state(env).parts[:, :3, 3]
    drive_until(env, lambda now: abs(now.state.parts[:, :3, 3] - start).max() > 0.005)
    moved = np.linalg.norm(get_state(env).parts[:, :3, 3] - start, axis=1)
    assert moved == pytest.approx(0.03 * np.eye(2)[part_index], abs=5e-4)
    assert 0.05 < get_situation(env).hands[part_index, 2, 3] - env.task.table.height < 0.12
    drive_until(env, lambda now: now.assembled, ticks=100)


def test_both_agree_on_a_held_part(envs):
    for env in envs.values():
        env.reset(seed=4)
        drive_until(env, lambda now: now.carried)
    mujoco, gazebo = envs.values()
    assert np.allclose(get_state(mujoco).gaps, get_state(gazebo).gaps, atol=1e-3)
    assert np.allclose(
        *(get_situation(env).part_poses[:2, :3] for env in envs.values()), atol=0.002
    )


@pytest.mark.parametrize("speed", [0.07, -0.07, 0.5, -0.5])
def test_every_joint_follows_and_a_step_is_a_tenth_of_a_second(env, speed):
    env.batch.workcell.reset(FIRST, [0], {"angles": RAISED})
    before = run_ticks(env, np.full(14, speed), OPEN, 8).angles
    after = run_ticks(env, np.full(14, speed), OPEN, 1).angles
    assert np.allclose(after - before, speed * 0.1, rtol=0.05)


def test_zero_holds_for_30_seconds(env):
    before = get_state(env)
    after = run_ticks(env, ZERO_VELOCITY, OPEN, 300)
    assert np.allclose(after.angles, before.angles, atol=1e-4)
    assert np.allclose(after.parts, before.parts, atol=1e-3)


def test_friction_holds_the_parts_through_a_shaking(env):
    drive_until(env, lambda now: min(now.heights) > 0.05)
    run_ticks(env, ZERO_VELOCITY, CLOSE, 2)
    before = compute_situation(env)
    wrists = np.tile([0, 0, 0, 0, 0.4, 0.4, 0.4], 2)
    for tick in range(100):
        env.step(np.append(wrists * (-1) ** ((tick + 1) // 3), CLOSE))
    after = compute_situation(env)
    assert after.carried
    assert np.allclose(after.state.gaps, before.state.gaps, atol=1e-3)  # the pads give a little
    assert np.allclose(after.part_poses[:2], before.part_poses[:2], atol=[0.004] * 3 + [0.05] * 3)
    run_ticks(env, ZERO_VELOCITY, OPEN, 8)
    assert max(compute_situation(env).heights) < 0.002


def test_a_hand_has_no_force_in_free_motion_and_the_weight_of_a_held_part(env):
    run_ticks(env, np.full(14, 0.2), OPEN, 2)
    assert env.batch.workcell.peak_forces.max() < 0.5
    env.reset(seed=1)
    drive_until(env, lambda now: min(now.heights) > 0.05)
    run_ticks(env, ZERO_VELOCITY, CLOSE, 5)
    weights = [(0, 0, -9.81 * part.mass_properties.mass) for part in get_geometry(env.task).parts]
    assert np.allclose(env.batch.workcell.forces[0], weights, atol=0.15)


def press_left_hand_on_table(env):
    env.reset(seed=1, options={"parts": create_pose([(0.9, 0.4, -0.175), (0.9, -0.4, -0.175)])})
    while compute_situation(env).hands[0, 2, 3] > env.task.table.height + 0.025:
        run_ticks(env, np.eye(14)[1] * 0.2, OPEN, 1)
    for _ in range(100):
        run_ticks(env, np.eye(14)[1] * 0.02, OPEN, 1)
        yield env.batch.workcell


def test_the_joints_yield_under_load_until_the_squish_stop_pauses_the_arm_for_2_s(env):
    contact_forces = []
    for workcell in press_left_hand_on_table(env):
        if workcell.controller.has_tripped[0]:
            break
        contact_forces += [workcell.forces[0, 0, 2]] * bool(workcell.forces[0, 0, 2] > 1)
    assert workcell.controller.is_paused.tolist() == [[True, False]]
    assert workcell.compute_situation().protective_stop[0]
    # A tick is 0.002 rad at s1, whose spring alone would give 2 N for it.
    assert 4 < len(contact_forces) < 25
    assert 10 < max(contact_forces) < SQUISH_FORCE
    assert abs(workcell.forces[0, 1]).max() < 0.5

    lift = -np.eye(14)[1] * 0.2
    before = get_state(env).angles
    assert abs(run_ticks(env, lift, OPEN, 19).angles - before).max() < 0.03
    assert workcell.forces[0, 0, 2] < 3
    assert before[0, 1] - run_ticks(env, lift, OPEN, 9).angles[0, 1] > 0.1
    assert not workcell.controller.has_tripped[0]


def test_collision_avoidance_holds_the_arms_apart(env, links):
    inwards, clearances, is_avoiding = np.outer([-0.1, 0.1], np.eye(7)[0]).ravel(), [], []
    for _ in range(45):
        centres = blocks.compute_block_centres(run_ticks(env, inwards, OPEN, 1).angles, links)
        clearances.append(
            blocks.compute_arm_clearances(env.task.protections, centres, centres).min()
        )
        is_avoiding.append(env.batch.workcell.controller.is_avoiding_arm[0].all())
    assert is_avoiding == [clearance < 0 for clearance in clearances]
    assert -0.025 < min(clearances) < 0


def test_both_draw_the_parts_in_the_episodes_colours(envs, task):
    episode = sample_episodes(task, np.array([2]), Conditions(colours=True))
    for env in envs.values():
        env.reset(seed=2)
        simulator = env.batch.workcell.simulator
        masks = segment_images(simulator.render_images(0))[:2]
        simulator.reset(FIRST, *episode)
        for mask, colour in zip(masks, episode[1].part_colours[0], strict=True):
            seen = np.median(simulator.render_images(0)[mask], axis=0) / 255
            assert seen == pytest.approx(colour, abs=0.12)


def test_a_part_dropped_after_a_reset_falls_freely(env):
    start_pose = create_pose((0.6, 2.0, 1.0))
    env.batch.workcell.simulator.move_part(0, 0, start_pose)
    distance = start_pose[2, 3] - run_ticks(env, ZERO_VELOCITY, OPEN, 5).parts[0, 2, 3]
    assert distance == pytest.approx(9.81 * 0.5**2 / 2, rel=0.03)


def drop_parts_on_table_edge(env):
    """Each part hits the edge off-centre, and then spins as it falls."""
    table = env.task.table
    x = table.centre[0] + table.size[0] / 2 + 0.005
    for index, y in enumerate((-0.1, 0.1)):
        env.batch.workcell.simulator.move_part(
            0, index, create_pose((x, y, table.height + 0.3), (0.4, 0.3, 0.2))
        )


def test_a_reset_brings_falling_and_tumbling_parts_to_rest(env):
    expected_poses = get_state(env).parts
    drop_parts_on_table_edge(env)
    earlier_poses = run_ticks(env, ZERO_VELOCITY, OPEN, 4).parts
    later_poses = run_ticks(env, ZERO_VELOCITY, OPEN, 1).parts
    assert (earlier_poses[:, 2, 3] - later_poses[:, 2, 3]).max() > 0.1
    assert abs(earlier_poses - later_poses)[:, :3, :3].max() > 0.5
    env.reset(seed=1)
    assert np.allclose(get_state(env).parts, expected_poses, atol=1e-4)
    assert np.allclose(run_ticks(env, ZERO_VELOCITY, OPEN, 3).parts, expected_poses, atol=1e-3)


def test_gazebo_keeps_running_after_the_parts_have_fallen_off_the_table(envs):
    env = envs["gazebo"]
    env.reset(seed=1)
    drop_parts_on_table_edge(env)
    heights = run_ticks(env, ZERO_VELOCITY, OPEN, 40).parts[:, 2, 3]
    assert heights.min() == pytest.approx(FLOOR_HEIGHT, abs=0.1)


@pytest.mark.parametrize("joint", range(7))
def test_each_joint_comes_back_from_both_limits(env, joint):
    for limit, outwards in zip(get_joint_limits(), (-1, 1), strict=True):
        if (joint, outwards) == (1, -1):
            continue  # the torso's collision block is in the way
        angles = RAISED.copy()
        angles[:, joint] = limit[:, joint] - 0.03 * outwards
        env.batch.workcell.reset(FIRST, [0], {"angles": angles})
        push = np.tile(np.eye(7)[joint], 2) * 0.3 * outwards
        at_limit = run_ticks(env, push, OPEN, 2).angles[:, joint]
        assert np.allclose(at_limit, limit[:, joint], atol=0.02)
        back = run_ticks(env, -push, OPEN, 6).angles[:, joint]
        assert ((at_limit - back) * outwards > 0.1).all()


def test_the_fingers_come_back_from_both_limits(env):
    for _ in range(2):
        assert np.allclose(run_ticks(env, ZERO_VELOCITY, CLOSE, 8).gaps, 0.016, atol=3e-4)
        assert np.allclose(run_ticks(env, ZERO_VELOCITY, OPEN, 8).gaps, 0.057666, atol=3e-4)


def test_hundreds_of_resets_keep_control_cameras_and_the_start(env):
    first, _ = env.reset(seed=7)
    for seed in range(200):
        env.reset(seed=seed)
        env.step(compute_expert_action(env))
    again, _ = env.reset(seed=7)
    assert np.allclose(again["joints"], first["joints"], atol=[1e-5] * 14 + [0.5] * 2)
    for name in ("left_image", "right_image"):
        assert (again[name] != first[name]).mean() < 0.002
    drive_until(env, lambda now: now.assembled, ticks=100)


def test_images_belong_to_their_step_under_load_and_after_a_reset(env):
    load = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    try:
        for seed in range(3):
            env.reset(seed=seed)
            state = run_ticks(env, np.tile(np.eye(7)[6], 2), OPEN, 1 + seed)
            moving = env.batch.workcell.simulator.render_images(0)
            env.batch.workcell.reset(FIRST, [seed], {"angles": state.angles})
            assert_same_outlines(moving, env.batch.workcell.simulator.render_images(0))
    finally:
        load.kill()
        load.wait()
