import numpy as np
import pytest

from baxter_drl.calibration.dynamics import Recording, fit_dynamics
from baxter_drl.config.loading import load_config
from baxter_drl.errors import UserError
from baxter_drl.policy.compatibility import find_dynamics_differences
from baxter_drl.robot import excitation, kinematics
from baxter_drl.robot.inverse_kinematics import compute_start_angles
from baxter_drl.sim.protocol import Views
from baxter_drl.sim.workcell import SimulatedWorkcell
from harness.hidden_robot import compute_errors, sample_robot

RESOLUTION = 2 * np.pi / 2**14  # rad of an encoder
IDEAL = {"gains": 1, "lags": 0, "dead_times": 0, "deadbands": 0, "image_latency": 0}


def create_task(**dynamics):
    return load_config({"task": {"dynamics": IDEAL | dynamics}}).task


def record_excitation(task, backlash=0.006, stall_rate=0.0):
    """The arms are MuJoCo's, on their springs. Each image shows only its gripper's position.

    A fraction `stall_rate` of the commands does not arrive.
    """
    workcell = SimulatedWorkcell(task, "mujoco", views=Views(cameras=False))
    workcell.reset([0], [0], {"backlashes": np.full(14, backlash)})
    links = kinematics.get_link_matrices(task.arm_mounts)
    directions = excitation.choose_directions(compute_start_angles(task), links)
    recording, latency = Recording(), round(task.dynamics.image_latency * 1e9)
    rng, stall_rng = np.random.default_rng(0), np.random.default_rng(1)
    for index in range(round((excitation.DURATION + 0.32) / 0.02)):
        time, readings = index * 20_000_000, workcell.get_readings()[0]
        velocities = directions * excitation.get_velocity(time / 1e9)
        angles = (readings[:14] / RESOLUTION + rng.normal(0, 0.5, 14)).round() * RESOLUTION
        recording.angles.append((time + round(rng.exponential(2e6)), angles))
        recording.angle_stamps.append(time + 3600 * 10**9)
        for arm in range(2):
            recording.commands[arm].append((time, velocities[arm]))
            recording.grippers[arm].append((time, readings[14 + arm]))
            recording.thumbnails[arm].append((time + latency, readings[14 + arm].repeat(3)))
        grippers = np.full((1, 2), excitation.get_finger_position(time / 1e9))
        if not index or stall_rng.random() >= stall_rate:
            commands = np.tile(velocities.ravel(), (1, 2, 1))
        workcell.run_commands(commands, grippers, np.array([True]), np.ones((1, 14), bool))
    assert not workcell.controller.has_tripped.any()
    return recording


@pytest.mark.parametrize("seed", [0, 1])
def test_hidden_dynamics_are_found_despite_springs_and_backlash(seed):
    truth = sample_robot(seed)
    dynamics = fit_dynamics(record_excitation(truth))
    errors = compute_errors(truth, truth.model_copy(update={"dynamics": dynamics}))
    assert errors["gains"] < 0.03
    assert max(errors["lags"], errors["dead_times"], errors["image_latency"]) < 0.02
    assert errors["deadbands"] < 0.005


def test_commands_that_arrive_irregularly_hardly_change_the_fit():
    truth = sample_robot(1)
    dynamics = fit_dynamics(record_excitation(truth, stall_rate=0.3))
    errors = compute_errors(truth, truth.model_copy(update={"dynamics": dynamics}))
    assert errors["gains"] < 0.03
    assert max(errors["lags"], errors["dead_times"]) < 0.05


def test_a_robot_that_the_guard_cannot_serve_is_refused_with_both_values():
    task = create_task()
    slow = task.dynamics.model_copy(update={"dead_times": (0.4,) * 14})
    with pytest.raises(UserError, match=r"dead time of left_s0 is 0\.[34].*0 to 0\.25"):
        fit_dynamics(record_excitation(task.model_copy(update={"dynamics": slow})))


def test_commands_make_up_for_a_measured_gain_and_deadband():
    workcell = SimulatedWorkcell(
        create_task(gains=0.7, deadbands=0.07), "mujoco", views=Views(cameras=False)
    )
    workcell.reset([0], [0])
    velocities = np.zeros((1, 14))
    velocities[0, [6, 13]] = 0.02, -0.2
    start = workcell.get_readings()[:, :14]
    for _ in range(20):
        workcell.step(velocities, np.zeros((1, 2)))
    assert workcell.get_readings()[:, :14] - start == pytest.approx(2 * velocities, abs=0.006)


@pytest.mark.parametrize(
    ("trained", "measured", "key"),
    [
        (None, {"gains": 0.6, "lags": 0.3, "dead_times": 0.1, "image_latency": 0.1}, None),
        (None, {"lags": 0.4}, "dynamics.lags of left_s0"),
        (None, {"image_latency": 0.18}, "dynamics.image_latency"),
        ({"lags": 0.4}, {"lags": 0.43}, None),
        ({"lags": 0.4}, {"lags": 0.1}, "dynamics.lags of left_s0"),
        ({"lags": 0.4}, None, "dynamics"),
    ],
)
def test_a_policy_covers_what_its_training_drew(task, trained, measured, key):
    tasks = (create_task(**values) if values else task for values in (trained, measured))
    assert next((name for name, *_ in find_dynamics_differences(*tasks)), None) == key
