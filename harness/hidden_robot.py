"""Robots for `calibrate` to find, and the errors of what it found."""

import numpy as np

from baxter_drl.config.loading import load_config
from baxter_drl.config.task import Task
from baxter_drl.robot.constants import JOINT_COUNT, SIDES
from baxter_drl.task.camera import compute_mount_errors, compute_mount_rotations

_DYNAMICS_RANGES = {
    "gains": (0.7, 1.2),
    "lags": (0.0, 0.45),
    "dead_times": (0.0, 0.2),
    "deadbands": (0.0, 0.06),
}


def sample_robot(seed: int) -> Task:
    """Return a task whose table, cameras and dynamics are drawn from `seed`."""
    rng = np.random.default_rng(seed)
    mounts = {
        side: {
            "shift": rng.uniform(-0.008, 0.008, 3).tolist(),
            "rpy": rng.uniform(-0.07, 0.07, 3).tolist(),
        }
        for side in SIDES
    }
    table = {"height": load_config().task.table.height + rng.uniform(-0.03, 0.03)}
    dynamics = {
        key: rng.uniform(*bounds, JOINT_COUNT).tolist() for key, bounds in _DYNAMICS_RANGES.items()
    } | {"image_latency": rng.uniform(0, 0.1)}
    return load_config(
        {"task": {"table": table, "camera_mounts": mounts, "dynamics": dynamics}}
    ).task


def compute_errors(truth: Task, result: Task) -> dict[str, float]:
    """Return the largest error of each measurement."""
    if not (truth.dynamics and result.dynamics):
        raise ValueError("both tasks need dynamics")
    shifts = (compute_mount_errors(truth) - compute_mount_errors(result))[:, :3, 3]
    rotations = np.degrees(compute_mount_rotations(truth, result))
    errors = {
        "table (m)": abs(truth.table.height - result.table.height),
        "camera (m)": np.linalg.norm(shifts, axis=1).max(),
        "camera (degrees)": np.linalg.norm(rotations, axis=1).max(),
    }
    for key, expected in truth.dynamics:
        scale = np.array(expected) if key == "gains" else 1
        errors[key] = abs(np.subtract(getattr(result.dynamics, key), expected) / scale).max()
    return errors
