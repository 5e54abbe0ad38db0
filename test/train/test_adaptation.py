import json
from pathlib import Path

import numpy as np

from baxter_drl.evaluation.run_directory import RunDirectory
from baxter_drl.policy.runtime import Policy
from baxter_drl.task.camera import compute_mount_rotations
from baxter_drl.task.situation import Situation, State
from baxter_drl.task.spaces import create_observation
from baxter_drl.train.adaptation import demonstrations
from baxter_drl.train.adaptation.hindsight import infer_states
from baxter_drl.train.adaptation.start import StartingPoint
from harness.bags import generate_expert_episode, write_own_bag, write_robot_bag
from support import get_error_line, run_cli, update_task


def test_hindsight_finds_the_parts_from_the_joints(task, steps):
    states = infer_states(task, np.array([step.joints[-1] for step in steps]))
    for state, step in zip(states, steps, strict=True):
        truth = step.situation.part_poses
        assert (
            abs(Situation(task, State.stack_rows([state])).part_poses[0] - truth)[:, :3].max()
            < 0.01
        )


def test_hindsight_tells_nothing_where_it_cannot_know(task, steps):
    readings = np.array([step.joints[-1] for step in steps])
    never_grasped = readings * ([1] * 15 + [0])
    assert not any(infer_states(task, never_grasped))
    at_the_mouth = next(n for n, step in enumerate(steps) if step.situation.depth > -0.01)
    unfinished = infer_states(task, readings[:at_the_mouth])
    assert unfinished[0]
    assert not unfinished[-1]


def test_a_long_recording_is_sampled_from_end_to_end(task, steps, monkeypatch):
    monkeypatch.setattr(demonstrations, "MAX_BYTES", 20 * steps[0].images.size)
    frames = demonstrations.read_frames([write_own_bag(Path("bag"), task, steps * 5)], task)
    assert len(frames) == 20
    assert np.ptp([frame.tick for frame in frames]) > 3 * len(steps)


def measure_pose_error(policy, steps):
    """The mean error, in metres, of the policy's estimates of both grasp points."""
    estimates = np.array(
        [policy(create_observation(step.images, step.joints))[1] for step in steps]
    )
    true_poses = np.array([step.situation.part_poses for step in steps])
    return np.linalg.norm((estimates - true_poses)[:, :2, :3], axis=-1).mean()


def test_a_run_learns_a_changed_scene_from_a_robots_bag(task):
    still = {"shift": (0, 0, 0), "rpy": (0, 0, 0)}
    mounts = {"left": still | {"rpy": (-0.1, 0.15, 0.25)}, "right": still}
    green = task.peg.model_dump() | {"colour": (0.1, 0.7, 0.2)}
    scene = update_task(task, camera_mounts=mounts, peg=green)
    write_robot_bag(Path("bags/a"), task, generate_expert_episode(scene, 4), "mcap")
    brief = {"round_steps": 128, "validation_episodes": 2, "episode_steps": 10, "batch": 16}
    brief |= {"workers": 1, "imitation": {"learning_rate": 1e-3, "recorded": 0.75}}
    Path("brief.yaml").write_text(json.dumps({"training": brief}))
    options = ["--config", "brief.yaml", "--steps", 128, "--out", "run", "--latest"]
    process = run_cli("train", "--from", "pretrained", "--demos", "bags", *options)
    assert process.returncode == 0, process.stderr
    start = StartingPoint.load_from_run(RunDirectory(Path("run")), task)
    assert np.degrees(abs(compute_mount_rotations(scene, start.scene))).max() < 1.5
    assert np.allclose(start.scene.peg.colour, green["colour"], atol=0.08)
    assert len(start.samples["part_poses"]) > 30
    assert Policy("run").metadata["training"]["adapted_from"] == Policy("pretrained").sha256
    assert Policy("run").task == task
    held_out_steps = list(generate_expert_episode(scene, 5))
    initial_error = measure_pose_error(Policy("pretrained"), held_out_steps)
    final_error = measure_pose_error(Policy("run/latest.onnx"), held_out_steps)
    assert final_error < 0.8 * initial_error


def test_mistakes_are_refused_before_a_directory_is_made():
    Path("other.yaml").write_text("training: {network: {head: [8]}}")
    assert "--from" in get_error_line("train", "--demos", "bag")
    assert "does not exist" in get_error_line("train", "--from", "pretrained", "--demos", "bag")
    assert "another network" in get_error_line(
        "train", "--from", "pretrained", "--config", "other.yaml"
    )
    assert not Path("runs").exists()


def test_a_state_policy_is_kept_only_for_dynamics_that_it_covers(task):
    start = StartingPoint(Policy("pretrained"))
    dynamics = {"gains": 1, "lags": 0.1, "dead_times": 0, "deadbands": 0, "image_latency": 0}
    assert start.has_state_policy(update_task(task, dynamics=dynamics))
    assert not start.has_state_policy(update_task(task, dynamics=dynamics | {"lags": 0.45}))


def test_a_stored_scene_takes_its_reward_modules_and_limits_from_the_run(task):
    run = RunDirectory(Path("run"))
    run.path.mkdir()
    limits = task.limits.model_dump() | {"hand_speed": 1}
    scene = update_task(task, own_rewards=[{"function": "theirs:term", "weight": 1}], limits=limits)
    StartingPoint(scene=scene).save_to_run(run)
    own_task = update_task(task, own_rewards=[{"function": "mine:term", "weight": 1}])
    assert StartingPoint.load_from_run(run, own_task).scene == own_task
