"""A picture to compare a real workcell with the one that a policy was trained in."""

import contextlib

import cv2
import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.robot.constants import JOINT_COUNT, SIDES
from baxter_drl.sim.workcell import SimulatedWorkcell

_IMAGE_SIZE = 384  # pixels


def render_comparison(task: Task, readings: Array, images: Array) -> bytes:
    """Return a PNG with a row for each camera: its image, then MuJoCo's at the 16 `readings`."""
    with contextlib.closing(SimulatedWorkcell(task, "mujoco")) as workcell:
        workcell.reset([0], [0], {"angles": readings[:JOINT_COUNT].reshape(2, 7)})
        for _ in range(6):
            workcell.step(np.zeros((1, JOINT_COUNT)), readings[None, JOINT_COUNT:])
    rows = [
        np.hstack([_add_label(real, f"{side}: robot"), _add_label(simulated, f"{side}: simulator")])
        for side, real, simulated in zip(SIDES, images, workcell.images[0], strict=True)
    ]
    return cv2.imencode(".png", cv2.cvtColor(np.vstack(rows), cv2.COLOR_RGB2BGR))[1].tobytes()


def _add_label(image: Array, label: str) -> Array:
    large = cv2.resize(image, (_IMAGE_SIZE, _IMAGE_SIZE), interpolation=cv2.INTER_NEAREST)
    framed = np.pad(large, ((28, 4), (4, 4), (0, 0)), constant_values=255)
    return cv2.putText(
        framed, label, (6, 20), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (0, 0, 0), 1, cv2.LINE_AA
    )
