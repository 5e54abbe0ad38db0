"""The robot's latest state, and when each part of it was received."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.robot.constants import JOINT_NAMES, SIDES
from baxter_drl.robot.delays import DelayEstimator

_INDEX = {name: index for index, name in enumerate(JOINT_NAMES)}


@dataclass(frozen=True)
class Gripper:
    """The fields of an `EndEffectorState`."""

    id: int = 0
    position: float = np.nan  # 0 open, 255 closed
    calibrated: bool = False
    ready: bool = False
    gripping: bool = False
    error: bool = False
    sequence: int = 0  # of the last command that it took


@dataclass
class Readings:
    """Times are in ns. Lists are left then right."""

    receive_times: dict[str, int] = field(default_factory=dict)  # by its name in messages to users
    delay_estimator: DelayEstimator = field(default_factory=DelayEstimator)
    thumbnails: list[Array] = field(default_factory=list)  # of the newest pair of images
    angles: Array = field(default_factory=lambda: np.full(14, np.nan))
    grippers: list[Gripper] = field(default_factory=lambda: [Gripper()] * 2)
    forces: Array = field(default_factory=lambda: np.zeros((2, 3)))
    cuffs: list[bool] = field(default_factory=lambda: [False] * 2)
    impacts: list[bool] = field(default_factory=lambda: [False] * 2)
    avoided_objects: list[str] = field(default_factory=lambda: [""] * 2)  # by collision avoidance
    expects_avoidance: bool = False  # as the arms leave their tucked pose
    link_problem: str = ""
    enabled: bool = False
    stopped: bool = False
    robot_count: int = 1
    guard_count: int = 1
    _joint_times: list[int] = field(default_factory=lambda: [-1] * 14)

    def merge_joints(self, time: int, names: Sequence[str], positions: Sequence[float]) -> bool:
        """Update joints by name. Return whether any was an arm's, and all 14 are known."""
        for name, position in zip(names, positions, strict=False):
            if (index := _INDEX.get(name)) is not None:
                self.angles[index], self._joint_times[index] = position, time
        oldest = min(self._joint_times)
        if oldest < 0 or not any(name in _INDEX for name in names):
            return False
        self.receive_times["joint state"] = oldest
        return True

    def get_frame(self) -> Array:
        """Return the 14 joint angles and the 2 gripper positions."""
        return np.append(self.angles, [gripper.position for gripper in self.grippers])

    def find_protective_stop(self) -> str | None:
        """Return which of the robot's own protections acts, or None."""
        for side, impact, avoided in zip(SIDES, self.impacts, self.avoided_objects, strict=True):
            if impact:
                return f"the {side} arm reported an impact"
            if avoided and not self.expects_avoidance:
                return f"the robot's collision avoidance pushes the {side} arm from {avoided}"
        return None

    def find_alarm(self) -> str | None:
        """Return what the robot reports that forbids any motion, or None."""
        if self.link_problem:
            return self.link_problem
        if self.stopped:
            return "the e-stop is pressed, or the robot is stopped: release it and reset the robot"
        for side, cuff in zip(SIDES, self.cuffs, strict=True):
            if cuff:
                return f"the {side} cuff is squeezed"
        if reason := self.find_protective_stop():
            return reason
        if self.robot_count > 1:
            return "a second robot publishes robot/state: stop the other bridge or simulator"
        if self.guard_count > 1:
            return "a second guard runs on these topics: stop the other launch"
        return None
