"""How Baxter answers commands: enabling, the timeout, and the grippers' protocol."""

import json
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.robot.constants import CLOSED, JOINT_NAMES
from baxter_drl.robot.conventions import TIMEOUT, convert_from_percent_open

_STROKE_TIME = 0.6  # s that a calibration takes, each way


class EndEffectorCommand(Protocol):
    """A `baxter_core_msgs/EndEffectorCommand`."""

    id: int
    command: str
    args: str
    sender: str
    sequence: int


class JointCommand(Protocol):
    """A `baxter_core_msgs/JointCommand`."""

    VELOCITY_MODE: int
    mode: int
    names: list[str]
    command: list[float]


@dataclass
class GripperFirmware:
    """One electric gripper's controller."""

    id: int
    calibrated: bool
    target: float = 0.0  # 0 open, 255 closed
    sequence: int = 0
    sender: str = ""
    calibration_start_time: float | None = None

    def handle_command(self, command: EndEffectorCommand, now: float) -> None:
        """Apply `command`. A wrong id, or a move before calibration, is silently ignored."""
        if command.id != self.id:
            return
        is_repeated = (command.sender, command.sequence) == (self.sender, self.sequence)
        self.sender, self.sequence = command.sender, command.sequence
        if command.command == "clear_calibration":
            self.calibrated = False
        elif command.command == "calibrate" and not is_repeated:
            self.calibrated, self.calibration_start_time = False, now
        elif command.command == "go" and self.calibrated:
            self.target = convert_from_percent_open(json.loads(command.args)["position"])

    def update_target(self, now: float) -> float:
        """Advance any calibration, and return the target position at `now`."""
        if self.calibration_start_time is not None:
            strokes = (now - self.calibration_start_time) / _STROKE_TIME
            self.target = CLOSED if strokes < 1 else 0.0
            if strokes > 2:
                self.calibrated, self.calibration_start_time = True, None
        return self.target


class Firmware:
    """Times are in seconds. A robot that has just booted is disabled and uncalibrated."""

    def __init__(self, has_just_booted: bool) -> None:
        self.enabled = not has_just_booted
        self.stopped = False
        self.timeouts = [TIMEOUT, TIMEOUT]
        ids = (131073, 65664) if has_just_booted else (65538, 65538)
        self.grippers = [GripperFirmware(id, calibrated=not has_just_booted) for id in ids]
        self._velocities = np.zeros((2, 7))
        self._command_times = [-np.inf, -np.inf]

    def handle_joint_command(self, arm: int, command: JointCommand, now: float) -> None:
        """Apply `command`. Only velocity mode is modelled, and any other makes the arm hold."""
        velocities = (
            dict(zip(command.names, command.command, strict=False))
            if command.mode == command.VELOCITY_MODE
            else {}
        )
        self._velocities[arm] = [
            velocities.get(name, 0.0) for name in JOINT_NAMES[7 * arm : 7 * arm + 7]
        ]
        self._command_times[arm] = now

    def find_commanded_arms(self, now: float) -> Array:
        """Return (2,) flags of the arms whose last command is in force. The others hold."""
        return self.enabled & (now - np.array(self._command_times) <= self.timeouts)

    def get_active_commands(self, now: float) -> tuple[Array, Array]:
        """Return the 14 velocities in rad/s and the 2 gripper targets that are in force."""
        is_active = self.find_commanded_arms(now)
        targets = [gripper.update_target(now) for gripper in self.grippers]
        return np.nan_to_num(self._velocities * is_active[:, None]).ravel(), np.array(targets)
