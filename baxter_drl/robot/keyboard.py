"""Turns key presses into actions. One press is one step, which lasts one tick."""

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.robot import kinematics
from baxter_drl.robot.constants import CLOSED, JOINTS, TICK

HELP = """\
w s  ahead, back     i k  pitch     1 to 7  choose a joint     c  close the gripper
a d  left, right     j l  yaw       , .     turn that joint    x  open it
r f  up, down        u o  roll      [ ]     step size          Tab  left, right, both, mirrored"""

STEP_SIZES = (0.001, 0.003, 0.01, 0.02)  # m
ANGLE_PER_METRE = 4.0  # rad of a hand's or a joint's step for each m
_PRESS_TIMEOUT = 0.3  # s after which a press that no tick has used is dropped
_AXES = ("ws", "ad", "rf", "uo", "ik", "jl")  # along x, y and z of the base, then about them
_MIRROR = np.array([1, -1, 1, -1, 1, -1])
_SELECTIONS = {"left": (1, 0), "right": (0, 1), "both": (1, 1), "mirrored": (1, 1)}


class Keyboard:
    """The selected hands, joint and step size, and the pending step."""

    def __init__(self) -> None:
        self._selection = "left"
        self._step_index = 2
        self._joint = 0
        self._links = kinematics.get_link_matrices()  # a step's direction needs no exact mounts
        self.start_episode()

    def __str__(self) -> str:
        step = STEP_SIZES[self._step_index]
        angle = ANGLE_PER_METRE * step
        return f"{self._selection}, {1000 * step:g} mm or {angle:g} rad, {JOINTS[self._joint]}"

    def start_episode(self) -> None:
        """Open the grippers, and drop any pending step."""
        self._grippers = np.zeros(2)
        self._pending: tuple[float, Array, Array] | None = None

    def handle_key(self, key: str, now: float) -> None:
        """Take one `key` that was pressed at `now`, in seconds."""
        arms = np.array(_SELECTIONS[self._selection])
        if key == "\t":
            names = list(_SELECTIONS)
            self._selection = names[(names.index(self._selection) + 1) % len(names)]
        elif key in "[]":
            self._step_index = min(
                max(self._step_index + (1 if key == "]" else -1), 0), len(STEP_SIZES) - 1
            )
        elif key in "1234567":
            self._joint = int(key) - 1
        elif key in "cx":
            self._grippers[arms == 1] = CLOSED * (key == "c")
        elif key in "".join(_AXES) + ",.":
            twist = np.array([(key == up) - (key == down) for up, down in map(tuple, _AXES)])
            twists = np.outer(arms, twist * ([1] * 3 + [ANGLE_PER_METRE] * 3))
            joint_steps = np.outer(
                arms, np.eye(7)[self._joint] * ANGLE_PER_METRE * ((key == ".") - (key == ","))
            )
            if self._selection == "mirrored":
                twists[1] *= _MIRROR
                joint_steps[1] *= kinematics.MIRROR
            speed = STEP_SIZES[self._step_index] / TICK
            self._pending = now, twists * speed, joint_steps * speed

    def compute_action(self, angles: Array, now: float) -> Array:
        """Return the (16,) action at the (2, 7) `angles`. Only the last press counts."""
        pending, self._pending = self._pending, None
        velocities = np.zeros((2, 7))
        if pending and now - pending[0] < _PRESS_TIMEOUT:
            frames = kinematics.compute_joint_frames(angles, self._links)
            in_hands = (pending[1].reshape(2, 2, 3) @ frames[:, 6, :3, :3]).reshape(2, 6)
            velocities = kinematics.compute_joint_velocities(in_hands, frames, 0 * angles)
            velocities += pending[2]
        return np.append(velocities, self._grippers).astype(np.float32)
