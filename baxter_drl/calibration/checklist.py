"""What must be right before an episode, with a remedy for each problem."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.robot.constants import SIDES
from baxter_drl.robot.readings import Readings
from baxter_drl.robot.safety.start_state import (
    find_start_pose_error,
    find_stuck_arm,
    is_holding_part,
)
from baxter_drl.robot.tuck import find_tucked_arms

PREPARE = "run baxter-drl robot prepare"


@dataclass(frozen=True)
class Finding:
    """One line of `baxter-drl check`."""

    subject: str
    detail: str = ""
    problem: str | None = None  # with its remedy
    is_deferred: bool = False

    def __str__(self) -> str:
        return f"{self.verdict:6} {self.subject}: {self.problem or self.detail}"

    @property
    def verdict(self) -> str:
        """ok, WRONG, or later for what is no fault at this stage."""
        return "later" if self.is_deferred else "WRONG" if self.problem else "ok"

    def defer_preparation(self) -> "Finding":
        """Return this finding for a graph without a guard, in which `PREPARE` cannot fix it."""
        if not (self.problem or "").endswith(PREPARE):
            return self
        problem = f"{self.problem} once real_robot_policy runs without shadow:=true"
        return dataclasses.replace(self, problem=problem, is_deferred=True)


def check_message_rate(topic: str, times: Sequence[float], max_gap: float, remedy: str) -> Finding:
    """Check the receive `times` in seconds, whose last entry is the end of the measurement."""
    if len(times) < 3:
        return Finding(topic, problem=f"silent: {remedy}")
    gap = np.diff(times).max()
    detail = f"{(len(times) - 2) / (times[-2] - times[0]):.0f} Hz, longest gap {gap:.2f} s"
    gap_problem = f"{detail}, over the {max_gap:g} s allowed: use a gigabit cable"
    return Finding(topic, detail, gap_problem if gap > max_gap else None)


def find_exposure_problem(image: Array) -> str | None:
    """Return a problem and its remedy if the uint8 `image` is too dark or bright."""
    if image.mean() < 30:
        return f"the image is dark (a mean of {image.mean():.0f}, under 30): light the table"
    if image.mean() > 235:
        return f"the image is washed out (a mean of {image.mean():.0f}, over 235): dim the light"
    return None


def check_robot_state(task: Task, readings: Readings) -> Iterator[Finding]:
    """Yield findings on the received states. A silent topic has a finding of its own."""
    if "robot state" in readings.receive_times:
        is_tucked = bool(find_tucked_arms(readings.angles).any())
        alarms = dataclasses.replace(readings, link_problem="", expects_avoidance=is_tucked)
        yield Finding("e-stop and alarms", "none", alarms.find_alarm())
        yield Finding("robot", "enabled", None if readings.enabled else f"disabled: {PREPARE}")
    for arm, (side, gripper) in enumerate(zip(SIDES, readings.grippers, strict=True)):
        if f"{side} gripper state" in readings.receive_times:
            problem = None if gripper.calibrated else f"not calibrated: {PREPARE}"
            problem = f"in error: {PREPARE}" if gripper.error else problem
            if is_holding_part(task, readings, arm):
                problem = "holds something: take hold of it, then run baxter-drl robot release"
            yield Finding(f"{side} gripper", f"calibrated, id {gripper.id}", problem)
    if "joint state" in readings.receive_times:
        start_error = find_start_pose_error(task, readings)
        problem = find_stuck_arm(readings) or (start_error and f"{start_error}: {PREPARE}")
        if not np.isfinite(readings.angles).all():
            problem = "a joint angle is not finite: restart the robot and the bridge"
        is_deferred = bool(find_tucked_arms(readings.angles).any())
        yield Finding("start pose", "reached", problem, is_deferred)
