"""Sends random and hostile actions through the limiter to `rough` robots in MuJoCo.

The loop is the guard's: 50 Hz, with readings that are a cycle old, and a stop outside the
workspace. The guard's other rules could only stop the arms sooner. Contact is judged by MuJoCo's
collision shapes, and the collision blocks by the model of the onboard controller.
"""

import argparse
import contextlib
import multiprocessing
from collections import Counter

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.loading import load_config
from baxter_drl.geometry.transforms import compute_norm, create_pose, rotate_into_frame
from baxter_drl.processes import count_cores
from baxter_drl.robot import kinematics
from baxter_drl.robot.constants import JOINT_COUNT, TICK, get_joint_angles
from baxter_drl.robot.conventions import TIMEOUT
from baxter_drl.robot.description import get_joint_limits
from baxter_drl.robot.hand_shape import compute_fingertip_heights, create_hand_shapes
from baxter_drl.robot.inverse_kinematics import compute_start_angles, solve_inverse_kinematics
from baxter_drl.robot.limiter import ArmMotion, Limiter
from baxter_drl.robot.workspace import is_in_workspace
from baxter_drl.sim.protocol import COMMAND_PERIOD, Views
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.sim.workcell import SimulatedWorkcell

SEQUENCE_TYPES = ("random", "dive", "clap", "joint limit", "swing")
# A contact that no limiter can foresee: the robot's readings still show a clearance.
UNSEEN_CONTACT = "a contact that the readings did not show"
_BATCH_SIZE = 100
_PERIOD = 0.02  # s, the guard's slowest
_CYCLES = 150
_COASTING = 50  # cycles after the last command
_TASK = load_config().task
_TIPS = create_hand_shapes(_TASK).tips
_LINKS = kinematics.get_link_matrices(_TASK.arm_mounts)


class HostileActions:
    """N sequences, one for each of `seeds`. Half of the hands start near the table."""

    def __init__(self, seeds: range) -> None:
        count = len(seeds)
        self._rng = rng = np.random.default_rng(seeds[0])
        self.types = np.array(SEQUENCE_TYPES)[np.array(seeds) % len(SEQUENCE_TYPES)]
        self._gains = 10 ** rng.uniform(0, 2, (count, 1, 1))
        self._noise_periods = rng.integers(1, 10, count)
        self._noise = np.zeros((count, 2, 7))
        self._angular_velocities = rng.normal(0, 0.5, (count, 2, 3))
        self._offsets = rng.normal(0, 0.05, (count, 2, 3))
        joints, directions = rng.integers(7, size=count), rng.choice([-1, 1], count)
        self._pushes = np.eye(7)[joints] * directions[:, None]

        start_angles = compute_start_angles(_TASK)
        hands = np.tile(kinematics.compute_hand_poses(start_angles, _LINKS), (count, 1, 1, 1))
        hands[..., 2, 3] -= rng.uniform(0, 0.11, (count, 2)) * rng.integers(2, size=(count, 1))
        hands[..., 1, 3] -= rng.uniform(0, 0.08, (count, 1)) * (1, -1)
        self.start_angles, _ = solve_inverse_kinematics(hands, start_angles, _LINKS)
        turns_wrist = (self.types == "joint limit") & (joints == 6)
        near_limits = directions * get_joint_limits()[1][0, 6] * rng.uniform(0.7, 0.96, count)
        self.start_angles[turns_wrist, :, 6] = near_limits[turns_wrist, None]

    def compute_targets(self, angles: Array, tick: int) -> Array:
        """Return (N, 2, 7) velocities in rad/s, at the (N, 2, 7) readings `angles`."""
        is_due = tick % self._noise_periods == 0
        self._noise[is_due] = self._rng.normal(size=(is_due.sum(), 2, 7))
        frames = kinematics.compute_joint_frames(angles, _LINKS)
        hands = frames[..., kinematics.HAND, :, :]
        to_other_hand = hands[:, ::-1, :3, 3] - hands[..., :3, 3]
        downwards = self._offsets - (0, 0, 0.2)
        directions = {
            "dive": downwards,
            "clap": to_other_hand + self._offsets,
            "swing": downwards + 0.5 * to_other_hand * np.sign(self._noise[:, :1, :1]),
        }
        linear = np.zeros_like(downwards)
        for name, direction in directions.items():
            linear[self.types == name] = 3 * rotate_into_frame(hands, direction)[self.types == name]
        twists = np.concatenate([linear, self._angular_velocities], -1)
        targets = kinematics.compute_joint_velocities(twists, frames, np.zeros_like(angles))
        targets[self.types == "random"] = self._noise[self.types == "random"]
        # Within the arm's null space, so that the workspace does not end the attempt.
        is_pushing = self.types == "joint limit"
        jacobian = kinematics.compute_jacobian(frames[is_pushing])[..., :3]
        null_space = np.eye(7) - jacobian @ np.linalg.pinv(jacobian)
        targets[is_pushing] = (null_space @ self._pushes[is_pushing, None, :, None])[..., 0]
        return self._gains * targets


def _find_obstacles(workcell: SimulatedWorkcell, readings: Array) -> dict[str, Array]:
    """Return (N,) flags for each obstacle that an arm has reached."""
    lower, upper = get_joint_limits()
    angles, controller = workcell.state.angles, workcell.controller
    heights = compute_fingertip_heights(kinematics.compute_hand_poses(readings, _LINKS), _TIPS)
    flags = {
        "a joint limit": ((angles <= lower) | (angles >= upper)).any((1, 2)),
        "a collision block": (controller.is_avoiding_arm | controller.is_avoiding_torso).any(1),
        "the table": (heights <= _TASK.table.height).any(1),
        UNSEEN_CONTACT: workcell.peak_forces.any((1, 2)),
    }
    return {name: np.asarray(values) for name, values in flags.items()}


def play_sequences(seeds: range, is_limited: bool = True) -> list[tuple[str, str | None, float]]:
    """Return each sequence's type, the obstacle that it reached, and its peak force in N."""
    count, actions, limiter = len(seeds), HostileActions(seeds), Limiter(_TASK)
    rng = np.random.default_rng([seeds[0], 1])
    death_cycles = np.where(rng.random(count) < 0.4, rng.integers(10, _CYCLES, count), _CYCLES)
    distant_parts = create_pose([(1.1, 0.6, _TASK.table.height), (1.1, -0.6, _TASK.table.height)])
    motion, residuals = ArmMotion.create_standing(count), np.zeros((count, 2, 7))
    commands, peak_forces = np.zeros((count, 2, 7)), np.zeros(count)
    is_stopped = np.zeros(count, bool)
    reached: dict[str, Array] = {}
    workcell = SimulatedWorkcell(_TASK, "mujoco", count, Conditions(rough=True), Views(False))
    with contextlib.closing(workcell):
        overrides = {"angles": actions.start_angles, "parts": distant_parts}
        workcell.reset(np.arange(count), seeds, overrides)
        readings = old_readings = get_joint_angles(workcell.get_readings())
        for cycle in range(_CYCLES + _COASTING):
            if cycle % round(TICK / _PERIOD) == 0:
                targets = actions.compute_targets(readings, round(cycle * _PERIOD / TICK))
            if not is_limited:
                commands = targets.clip(-1, 1)
            elif cycle < _CYCLES:
                hands = kinematics.compute_hand_poses(old_readings, _LINKS)
                is_stopped |= ~is_in_workspace(_TASK, hands).all(1)
                motion = limiter.limit_velocities(targets, motion, old_readings, _PERIOD)
                velocities = motion.velocities * ~is_stopped[:, None, None]
                pulses, residuals = limiter.response.shape_velocities(
                    velocities, residuals, _PERIOD
                )
                commands = np.where((cycle < death_cycles)[:, None, None], pulses, commands)
            has_commands = np.outer((cycle - death_cycles) * _PERIOD < TIMEOUT, [1] * JOINT_COUNT)
            in_force = commands.reshape(count, 1, JOINT_COUNT) * has_commands[:, None]
            workcell.run_commands(
                np.repeat(in_force, round(_PERIOD / COMMAND_PERIOD), 1),
                np.zeros((count, 2)),
                np.ones(count, bool),
                has_commands,
            )
            old_readings, readings = readings, get_joint_angles(workcell.get_readings())
            peak_forces = np.maximum(peak_forces, compute_norm(workcell.peak_forces).max(1))
            for name, flags in _find_obstacles(workcell, readings).items():
                reached[name] = reached.get(name, False) | flags
    obstacles = [next((name for name in reached if reached[name][i]), None) for i in range(count)]
    return list(zip(actions.types.tolist(), obstacles, peak_forces.tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sequences", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1_000_000)
    arguments = parser.parse_args()
    for is_limited, count in ((False, min(arguments.sequences, 200)), (True, arguments.sequences)):
        seeds = range(arguments.seed, arguments.seed + count)
        batches = [(seeds[i : i + _BATCH_SIZE], is_limited) for i in range(0, count, _BATCH_SIZE)]
        with multiprocessing.Pool(count_cores()) as pool:
            results = [row for rows in pool.starmap(play_sequences, batches, 1) for row in rows]
        hits = Counter((obstacle, name) for name, obstacle, _ in results if obstacle)
        print(f"{'With' if is_limited else 'Without'} the limiter: {hits.total()} of {count}")
        for (obstacle, sequence_type), number in sorted(hits.items()):
            print(f"  {number} of type '{sequence_type}' reached {obstacle}")
        if forces := [force for _, obstacle, force in results if obstacle == UNSEEN_CONTACT]:
            print(f"  Unseen contacts: median {np.median(forces):.1f} N, most {max(forces):.1f} N")


if __name__ == "__main__":
    main()
