"""The rules that stop the arms. Each returns its reason, or None. Times are in ns."""

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.robot import kinematics
from baxter_drl.robot.constants import SIDES, SQUISH_FORCE
from baxter_drl.robot.readings import Readings
from baxter_drl.robot.safety.latency import MotionOnsetMonitor
from baxter_drl.robot.safety.tracking import TrackingMonitor
from baxter_drl.robot.workspace import is_in_workspace

MAX_AGE = 260_000_000
MAX_JOINT_AGE = 150_000_000
MAX_DELAY = 200_000_000  # of a message that arrives, but has waited in a queue
BACKLOG_REMEDY = "use a gigabit cable, and shorten any bridge's queues"
_FORCE_TIME = 100_000_000
_FROZEN_TIME = 500_000_000
_FROZEN_TRAVEL = 0.01  # rad

ROBOT_SOURCES = (
    "joint state",
    "robot state",
    *(
        f"{side} {name} state"
        for name in ("gripper", "endpoint", "cuff", "collision", "avoidance")
        for side in SIDES
    ),
)
IMAGE_SOURCES = tuple(f"{side} image" for side in SIDES)


def find_stale_source(
    readings: Readings, sources: tuple[str, ...], now: int, margin: int = 0
) -> str | None:
    """Name the first source that never came, is stale, or is within `margin` of being so."""
    for source in sources:
        if source not in readings.receive_times:
            return f"the {source} never came"
        age = now - readings.receive_times[source]
        max_age = MAX_JOINT_AGE if source == "joint state" else MAX_AGE
        if age + margin > max_age:
            return (
                f"the {source} is stale ({age / 1e9:.2f} s old; the limit is {max_age / 1e9:g} s)"
            )
    return None


def find_stale_pipeline_source(
    readings: Readings, sources: tuple[str, ...], now: int
) -> str | None:
    """Name the source that went stale first, of `sources` that each feed the next.

    An action is as old as the older of its inputs, so it goes stale just before its image does.
    """
    return find_stale_source(readings, sources, now) and find_stale_source(
        readings, sources, now, MAX_AGE // 5
    )


def find_late_source(readings: Readings, sources: tuple[str, ...]) -> str | None:
    """Name the first of `sources` whose stamps show a backlog."""
    for source in sources:
        delay = readings.delay_estimator.delays.get(source, 0)
        max_delay = MAX_JOINT_AGE if source == "joint state" else MAX_DELAY
        if delay > max_delay:
            return (
                f"the {source} arrives {delay / 1e9:.2f} s late, over the {max_delay / 1e9:g} s"
                f" allowed: {BACKLOG_REMEDY}"
            )
    return None


def find_gripper_fault(readings: Readings) -> str | None:
    """Name a gripper that would ignore its commands."""
    for side, gripper in zip(SIDES, readings.grippers, strict=True):
        if gripper.error or not gripper.calibrated:
            return f"the {side} gripper reports an error, or has lost its calibration"
    return None


def find_robot_fault(readings: Readings, now: int) -> str | None:
    """Check the rules that hold whenever the guard commands anything."""
    if reason := readings.find_alarm() or find_stale_source(readings, ROBOT_SOURCES, now):
        return reason
    if not (np.isfinite(readings.get_frame()).all() and np.isfinite(readings.forces).all()):
        return "a reading from the robot is not finite"
    return find_late_source(readings, ROBOT_SOURCES)


def find_workspace_violation(task: Task, angles: Array) -> str | None:
    """Name a hand that is outside the workspace at the 14 `angles`."""
    links = kinematics.get_link_matrices(task.arm_mounts)
    hands = kinematics.compute_hand_poses(angles.reshape(2, 7), links)
    if (is_inside := is_in_workspace(task, hands)).all():
        return None
    arm, box = is_inside.argmin(), task.workspace
    position = (hands[arm, :3, 3] - (0, 0, task.table.height)).round(3).tolist()
    return (
        f"the {SIDES[arm]} hand left the workspace: it is at {position} m,"
        f" outside {list(box.low)} to {list(box.high)}"
    )


class MotionRules:
    """The rules that keep state. They start from standing arms."""

    def __init__(self, task: Task, readings: Readings, time_scale: float) -> None:
        """`time_scale` is that of the arms' `Response`."""
        self._time_scale = time_scale
        self.reset_tracking()
        self._max_force = min(task.protections.squish_force, SQUISH_FORCE)  # over the bias
        self._readings = readings
        self._force_bias = readings.forces.copy()
        self._overload_start_time: int | None = None
        self._images: dict[int, tuple[int, int, Array]] = {}  # checksum, its first time, angles
        self._onset_monitor = MotionOnsetMonitor(readings.angles)

    def reset_tracking(self) -> None:
        """Forget the recent commands, as the arms are not meant to follow them."""
        self.tracking_monitor = TrackingMonitor(self._time_scale)

    def add_image_checksums(self, time: int, checksums: list[int]) -> None:
        """Record the checksums of the images that arrived at `time`."""
        for arm, checksum in enumerate(checksums):
            if arm not in self._images or self._images[arm][0] != checksum:
                self._images[arm] = checksum, time, self._readings.angles.copy()

    def compute_forces(self) -> Array:
        """Return the (2,) forces on the hands in N, over their readings at the start."""
        return np.linalg.norm(self._readings.forces - self._force_bias, axis=1)

    def find_fault(self, now: int) -> str | None:
        """Check that the robot is enabled, is not pushed, and tracks its commands."""
        if not self._readings.enabled:
            return "the robot is disabled"
        forces = self.compute_forces()
        if reason := self._find_force_fault(now, forces):
            return reason
        if joint := self.tracking_monitor.find_tracking_error(now, self._readings.angles, forces):
            return (
                f"{joint} does not follow its commands: check that nothing holds the arm"
                " and that the bridge has no backlog, and measure the joints with"
                " baxter-drl calibrate"
            )
        return None

    def find_frozen_image(self, now: int) -> str | None:
        """Name a camera whose image has not changed while the arms moved."""
        for arm, (_, change_time, angles) in self._images.items():
            travel = abs(self._readings.angles - angles).max()
            if now - change_time > _FROZEN_TIME and travel > _FROZEN_TRAVEL:
                return f"the {SIDES[arm]} camera's image is frozen"
        return None

    def find_late_image(self, now: int) -> str | None:
        """Name a camera that does not show the episode's first motion, whatever its stamps say."""
        readings = self._readings
        arm = self._onset_monitor.find_late_camera(
            now, readings.angles, readings.receive_times["image"], readings.thumbnails, MAX_DELAY
        )
        if arm is None:
            return None
        return (
            f"the {SIDES[arm]} image is late or frozen, or has no part in view: it did not change"
            f" within {MAX_DELAY / 1e9:g} s of the hand's motion"
        )

    def _find_force_fault(self, now: int, forces: Array) -> str | None:
        if forces.max() <= self._max_force:
            self._overload_start_time = None
        elif self._overload_start_time is None:
            self._overload_start_time = now
        elif now - self._overload_start_time >= _FORCE_TIME:
            return (
                f"too much force on the {SIDES[forces.argmax()]} hand"
                f" ({forces.max():.0f} N, over the {self._max_force:g} N allowed)"
            )
        return None
