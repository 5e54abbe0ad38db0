"""The guard: the only path from a request or an action to the robot's commands."""

import dataclasses
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.robot.command import GripperCommand, RobotCommand
from baxter_drl.robot.constants import CLOSED, JOINT_COUNT, READING_COUNT, TICK
from baxter_drl.robot.limiter import ArmMotion, Limiter
from baxter_drl.robot.readings import Readings
from baxter_drl.robot.response import UNMEASURED_RESPONSE
from baxter_drl.robot.safety import rules
from baxter_drl.robot.safety.latency import create_thumbnail
from baxter_drl.robot.safety.preparation import Preparation, SafetyStopError
from baxter_drl.robot.safety.start_state import find_start_pose_error, find_stuck_arm

BRAKING_TIME = 300_000_000  # ns of zero velocity, after which nothing is sent
MAX_PAUSE = 150_000_000  # ns between two of the guard's own cycles
_DISCOVERY_TIMEOUT = (
    3_000_000_000  # ns that standing arms wait for a publisher that has just come up
)
_PIPELINE = ("image", "action", "monitor's report")


class Mode(StrEnum):
    """What the runner requests."""

    IDLE = "idle"
    PREPARE = "prepare"
    RUN = "run"
    RELEASE = "release"
    UNTUCK = "untuck"
    MEASURE = "measure"


_MOTIONS = {  # those that the guard makes by itself, once it is rearmed
    Mode.PREPARE: Preparation.prepare_robot,
    Mode.UNTUCK: Preparation.untuck_arms,
    Mode.MEASURE: Preparation.excite_joints,
}


class Status(StrEnum):
    """What the guard is doing."""

    IDLE = "idle"
    PREPARING = "preparing"
    READY = "ready"
    RUNNING = "running"
    STOPPED = "stopped"


@dataclass(frozen=True)
class Request:
    """`id` rises with each request. `rearm` asks to clear a stop."""

    id: int = 0
    mode: Mode = Mode.IDLE
    rearm: bool = False


class Guard:
    """Takes the time as an argument, in ns, so that it is the same on a robot and in simulation."""

    def __init__(
        self,
        task: Task,
        readings: Readings,
        speed: float = 1.0,
        is_simulated: bool = False,
        is_table_known: bool = True,
    ) -> None:
        """With `is_simulated`, a reset of the simulator replaces a preparation.

        Without `is_table_known`, it only untucks the arms and opens the grippers.
        """
        self._is_table_known = is_table_known
        self._is_simulated = is_simulated
        self._task = task
        self._readings = readings
        self._speed = speed
        self._limiter = self._task_limiter = Limiter(task)
        self._cautious_limiter = Limiter(task, UNMEASURED_RESPONSE)
        self._motion = ArmMotion.create_standing()  # the limiter's last output
        self._rules: rules.MotionRules | None = None
        self._preparation_steps: Iterator[RobotCommand] | None = None
        self._action: Array = np.zeros(READING_COUNT)
        self._has_acted = self._is_episode_finished = False
        self._last_cycle_time = self._request_time = self._braking_end_time = 0
        self.request = Request()
        self.status, self.reason = Status.IDLE, ""
        self.has_failed = False  # at the present request
        self.is_protective_stop = False  # whether the robot's own protection caused that failure
        self.hand_forces = np.zeros(2)  # N over the readings before the motion
        self.answered_time = 0  # the time of the newest action that was commanded

    def handle_request(self, request: Request, now: int) -> None:
        """Start the runner's `request`. Only a preparation with `rearm` clears a stop.

        A run must be the very next request after its preparation. Any request between them, such
        as an operator's stop, revokes the preparation, even if its message never arrived.
        """
        if request.id <= self.request.id:
            return
        if self.is_busy():
            self._end_request(Status.IDLE, now, self._find_pause_fault(now))
        is_prepared = self.status is Status.READY and request.id == self.request.id + 1
        if self.status is Status.READY:
            self.status = Status.IDLE
        self.request = request
        self._last_cycle_time = self._request_time = now
        self._motion = ArmMotion.create_standing()
        self._has_acted = self._is_episode_finished = self.has_failed = False
        is_unmeasured = request.mode in (Mode.UNTUCK, Mode.MEASURE)
        self._limiter = self._cautious_limiter if is_unmeasured else self._task_limiter
        self._preparation = Preparation(self._task, self._readings, self._limiter.response, now)
        if not (self._is_table_known or request.mode in (Mode.IDLE, Mode.UNTUCK, Mode.RELEASE)):
            self._end_request(Status.STOPPED, now, "the table is unknown: run baxter-drl calibrate")
        elif request.mode is Mode.RELEASE:
            self._preparation_steps = self._preparation.open_grippers()
        elif request.mode in _MOTIONS and request.rearm:
            self.status, self.reason = Status.PREPARING, ""
            self._readings.expects_avoidance = request.mode is Mode.UNTUCK
            self._preparation_steps = _MOTIONS[request.mode](self._preparation)
        elif request.mode is Mode.RUN and (is_prepared or (request.rearm and self._is_simulated)):
            self.status, self.reason = Status.RUNNING, ""
            self._readings.thumbnails = []
            for source in _PIPELINE:
                self._readings.receive_times.pop(source, None)
        elif request.mode is not Mode.IDLE and self.status is not Status.STOPPED:
            self._end_request(Status.STOPPED, now, "the robot is not prepared")

    def handle_action(self, episode: int, time: int, action: Array) -> None:
        """Take a (16,) `action`. `time` is that of the observation behind it."""
        if self.status is Status.RUNNING and episode == self.request.id:
            self._action, self._readings.receive_times["action"] = action, time

    def handle_progress(self, episode: int, time: int, is_finished: bool) -> None:
        """Take the monitor's report on the observation of `time`."""
        if episode == self.request.id:
            self._readings.receive_times["monitor's report"] = time
            self._is_episode_finished |= is_finished

    def handle_images(self, time: int, images: Sequence[Array]) -> None:
        """Take a tick's two (H, W, 3) uint8 images. `time` is when the older one arrived."""
        if time == self._readings.receive_times.get("image"):
            return
        self._readings.receive_times["image"] = time
        if not self._is_simulated:
            self._readings.thumbnails = [create_thumbnail(image) for image in images]
        if self._rules:
            self._rules.add_image_checksums(time, [zlib.crc32(image.data) for image in images])

    def stop_motion(self, now: int, reason: str) -> None:
        """Brake, and latch `reason` until the next preparation."""
        if self.is_busy():
            self._end_request(Status.STOPPED, now, reason)

    def compute_command(self, now: int) -> RobotCommand:
        """Check every rule, and return what to send in this cycle."""
        command = RobotCommand()
        if self._rules:
            self.hand_forces = self._rules.compute_forces()
        if self.is_busy():
            try:
                command = self._compute_busy_command(now)
            except SafetyStopError as error:
                self.stop_motion(now, str(error))
        self._last_cycle_time = now
        if command.velocities is None and now < self._braking_end_time:
            return dataclasses.replace(command, velocities=np.zeros(JOINT_COUNT))
        return command

    def is_busy(self) -> bool:
        """Return whether the request is still in progress."""
        return self.status is Status.RUNNING or self._preparation_steps is not None

    def _end_request(self, status: Status, now: int, reason: str | None = None) -> None:
        if self._rules:
            self._braking_end_time = now + BRAKING_TIME
        self._rules = self._preparation_steps = None
        if reason:
            self.status, self.reason, self.has_failed = Status.STOPPED, reason, True
            self.is_protective_stop = reason == self._readings.find_protective_stop()
        elif self.status is not Status.STOPPED:
            self.status = status
        self._readings.expects_avoidance = False

    def _create_rules(self) -> rules.MotionRules:
        return rules.MotionRules(self._task, self._readings, self._limiter.response.time_scale)

    def _find_pause_fault(self, now: int) -> str | None:
        pause = now - self._last_cycle_time
        if pause <= MAX_PAUSE:
            return None
        return f"the guard was paused for {pause / 1e9:.2f} s (at most {MAX_PAUSE / 1e9:g} s)"

    def _compute_busy_command(self, now: int) -> RobotCommand:
        readings = self._readings
        _raise_if_fault(self._find_pause_fault(now))
        has_moved = self.status is Status.RUNNING or self._rules
        is_discovering = not has_moved and now - self._request_time < _DISCOVERY_TIMEOUT
        if is_discovering and (
            readings.link_problem or rules.find_stale_source(readings, rules.ROBOT_SOURCES, now)
        ):
            return RobotCommand()
        if not has_moved and self.request.mode in (Mode.PREPARE, Mode.MEASURE):
            _raise_if_fault(find_stuck_arm(readings))
        _raise_if_fault(rules.find_robot_fault(readings, now))
        _raise_if_fault(rules.find_stale_source(readings, ("runner's heartbeat",), now))
        command = (
            self._compute_run_command(now)
            if self.status is Status.RUNNING
            else self._compute_preparation_command(now)
        )
        if command.velocities is None or not self._rules:
            return command
        period = (
            min((now - self._last_cycle_time) / 1e9, TICK) if now > self._request_time else TICK
        )
        self._motion = self._limiter.limit_velocities(
            command.velocities.reshape(1, 2, 7),
            self._motion,
            readings.angles.reshape(1, 2, 7),
            max(period, 1e-4),
        )
        velocities = self._motion.velocities.flatten()
        self._rules.tracking_monitor.set_command(velocities)
        return dataclasses.replace(
            command, velocities=velocities, response=self._preparation.response
        )

    def _compute_run_command(self, now: int) -> RobotCommand:
        readings = self._readings
        if not self._rules:
            _raise_if_fault(
                None if self._is_simulated else find_start_pose_error(self._task, readings)
            )
            self._rules = self._create_rules()
        _raise_if_fault(
            rules.find_workspace_violation(self._task, readings.angles)
            or self._rules.find_fault(now)
            # The limiter can only command zero, and an arm may drift under that.
            or self._limiter.clearances.find_violation(readings.angles.reshape(2, 7))
        )
        if self._is_episode_finished:
            self._end_request(Status.IDLE, now)
            return RobotCommand()
        stale_reason = rules.find_stale_pipeline_source(readings, _PIPELINE, now)
        if stale_reason and not self._has_acted and now - self._request_time < _DISCOVERY_TIMEOUT:
            return RobotCommand()
        _raise_if_fault(stale_reason or self._rules.find_frozen_image(now))
        _raise_if_fault(rules.find_late_source(readings, rules.IMAGE_SOURCES))
        _raise_if_fault(rules.find_gripper_fault(readings))
        if not self._is_simulated:
            _raise_if_fault(self._rules.find_late_image(now))
        if readings.receive_times["action"] > now:  # it would never become stale
            raise SafetyStopError("the action's time is in the future: copy its observation's")
        _raise_if_fault(None if np.isfinite(self._action).all() else "the action is not finite")
        self._has_acted, self.answered_time = True, readings.receive_times["action"]
        grippers = tuple(map(GripperCommand.move_to, self._action[JOINT_COUNT:].clip(0, CLOSED)))
        return RobotCommand(self._action[:JOINT_COUNT].astype(float) * self._speed, grippers)

    def _compute_preparation_command(self, now: int) -> RobotCommand:
        preparation = self._preparation
        preparation.now = now
        command = next(self._preparation_steps or iter(()), None)
        if command is None:
            self._end_request(
                Status.READY if self.request.mode is Mode.PREPARE else Status.IDLE, now
            )
            return RobotCommand()
        if preparation.is_moving:
            self._rules = self._rules or self._create_rules()
            if preparation.is_coasting:
                self._braking_end_time, self._motion = 0, ArmMotion.create_standing()
            # While it untucks, the robot's collision avoidance adds motions of its own.
            if preparation.is_coasting or any(self._readings.avoided_objects):
                self._rules.reset_tracking()
            _raise_if_fault(self._rules.find_fault(now))
        return command


def _raise_if_fault(reason: str | None) -> None:
    if reason:
        raise SafetyStopError(reason)
