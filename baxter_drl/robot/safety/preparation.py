"""The guard's own motions: from a robot at boot to one that is measured, or ready to start."""

import dataclasses
from collections.abc import Callable, Iterator

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.robot import excitation, kinematics
from baxter_drl.robot.command import GripperCommand, RobotCommand
from baxter_drl.robot.constants import JOINT_NAMES, SIDES
from baxter_drl.robot.conventions import GRIPPER_SETTINGS
from baxter_drl.robot.inverse_kinematics import compute_start_angles
from baxter_drl.robot.readings import Readings
from baxter_drl.robot.response import Response
from baxter_drl.robot.safety import rules
from baxter_drl.robot.safety.latency import FingerProbe
from baxter_drl.robot.safety.start_state import MAX_OPEN_POSITION, START_TOLERANCE, is_holding_part
from baxter_drl.robot.tuck import UNTUCKED, find_tucked_arms

_HAND_SPEED = 0.1  # m/s
_JOINT_SPEED = 0.3  # rad/s
_RETURN_GAIN = 1.8  # 1/s; a lagging arm would overshoot the start pose at a higher one
_SAFE_HEIGHT = 0.1  # m above the table, over the parts
_PROBE_SPEED = 0.2  # rad/s
_PROBE_TIME = 0.8  # s of commands, in which the slowest arm nears its full speed
_COASTING_TIME = 0.9  # s after them
_TIMEOUT_ERROR = 0.03  # s by which the probe may overestimate the timeout
_PROBE_GRIPPER_POSITION = 150  # of 255
_SETTLING_TIME = 0.25  # s
_MAX_RESTING_TRAVEL = 0.004  # rad in that time
_MAX_SETTLING_COUNT = 6  # of those intervals
_MAX_APPROACH_COUNT = 3
# The fingers close twice, in these intervals (s). Late images of one earlier motion, out and back,
# could pass for a single stroke.
_CLOSING_INTERVALS = ((0.0, 0.2), (0.55, 0.75))
_FINGER_PROBE_TIME = 1.2  # s
_GUIDING_REMEDY = "guide the arms nearer to that pose by their cuffs"


class SafetyStopError(Exception):
    """The preparation cannot continue. The message names the cause and the remedy."""


class Preparation:
    """Each step is a generator that yields one cycle's command. `now` is set before each cycle."""

    def __init__(self, task: Task, readings: Readings, response: Response, now: int) -> None:
        self.response = response
        self._task = task
        self._readings = readings
        self._start_angles = compute_start_angles(task)
        self._links = kinematics.get_link_matrices(task.arm_mounts)
        self.now = now
        self.is_moving = False  # from here on, the rules of motion apply
        self.is_coasting = False  # the arms move without commands, on purpose

    def prepare_robot(self) -> Iterator[RobotCommand]:
        """Enable and calibrate, measure the latencies, and move to the start pose."""
        yield from self._reach_start_pose()
        yield from self._check_image_latency()

    def excite_joints(self) -> Iterator[RobotCommand]:
        """Go to the start pose, and make the motions that `calibrate` measures."""
        yield from self._reach_start_pose()
        self.response = dataclasses.replace(self.response, pulse_speed=0)
        directions = excitation.choose_directions(self._start_angles, self._links).ravel()
        for elapsed in self._iterate_cycles(excitation.DURATION):
            gripper_command = GripperCommand.move_to(excitation.get_finger_position(elapsed))
            velocities = directions * excitation.get_velocity(elapsed)
            yield RobotCommand(velocities, (gripper_command, gripper_command))

    def untuck_arms(self) -> Iterator[RobotCommand]:
        """Enable the robot, and move each tucked arm to Baxter's untucked pose."""
        is_tucked = find_tucked_arms(self._readings.angles)[:, None]
        yield from self._enable_robot()
        if is_tucked.any():
            self.is_moving = True
            yield from self._measure_timeout()
            yield from self._move_to_angles(
                np.where(is_tucked, UNTUCKED, self._get_angles()),
                "the path to the untucked pose is blocked",
            )

    def _enable_robot(self) -> Iterator[RobotCommand]:
        yield from self._wait_until(
            lambda: self._readings.enabled,
            RobotCommand(enable=True),
            2,
            "the robot did not enable within 2 s: run baxter-drl check",
        )

    def _reach_start_pose(self) -> Iterator[RobotCommand]:
        for arm, side in enumerate(SIDES):
            if is_holding_part(self._task, self._readings, arm):
                raise SafetyStopError(
                    f"the {side} gripper holds something: take hold of it, then release"
                )
        yield from self._enable_robot()
        yield from self._set_up_grippers()
        yield from self._wait_for_rest(RobotCommand())  # a slow arm may still coast after a stop
        self.is_moving = True
        yield from self._measure_timeout()
        yield from self._raise_hands()
        for _ in range(_MAX_APPROACH_COUNT):  # a slow arm coasts past its target
            yield from self._move_to_start()
            yield from self._wait_for_rest(RobotCommand(np.zeros(14)))
            if abs(self._get_angles() - self._start_angles).max() < 0.7 * START_TOLERANCE:
                return

    def open_grippers(self) -> Iterator[RobotCommand]:
        """Open both grippers."""
        yield from self._command_grippers(
            GripperCommand.move_to(0),
            lambda arm: self._readings.grippers[arm].position < MAX_OPEN_POSITION,
            "open",
        )

    def _wait_until(
        self, is_done: Callable[[], bool], command: RobotCommand, seconds: float, failure: str
    ) -> Iterator[RobotCommand]:
        for _ in self._iterate_cycles(seconds):
            if is_done():
                return
            yield command
        raise SafetyStopError(failure)

    def _iterate_cycles(self, seconds: float) -> Iterator[float]:
        start_time = self.now
        while (elapsed := (self.now - start_time) / 1e9) < seconds:
            yield elapsed

    def _command_grippers(
        self, gripper_command: GripperCommand, is_done: Callable[[int], bool], verb: str
    ) -> Iterator[RobotCommand]:
        for _ in self._iterate_cycles(5):
            if is_done(0) and is_done(1):
                return
            yield RobotCommand(
                grippers=tuple(None if is_done(arm) else gripper_command for arm in range(2))
            )
        side = SIDES[is_done(0)]
        raise SafetyStopError(
            f"the {side} gripper did not {verb} within 5 s:"
            " check that the bridge passes its commands"
        )

    def _set_up_grippers(self) -> Iterator[RobotCommand]:
        state = self._readings.grippers
        yield from self._command_grippers(
            GripperCommand("reset"), lambda arm: not state[arm].error, "reset"
        )
        yield from self._command_grippers(
            GripperCommand("calibrate"),
            lambda arm: state[arm].calibrated and state[arm].ready,
            "calibrate",
        )
        sequences = [gripper.sequence for gripper in state]
        configure = GripperCommand("configure", GRIPPER_SETTINGS)
        # Some firmware always reports sequence 0.
        yield RobotCommand(grippers=(configure, configure))
        yield from self._command_grippers(
            configure,
            lambda arm: state[arm].sequence != sequences[arm] or not sequences[arm],
            "answer",
        )
        yield from self.open_grippers()

    def _measure_timeout(self) -> Iterator[RobotCommand]:
        """Rotate both wrists slowly, stop sending commands, and measure how long they continue."""
        wrists, velocities = [6, 13], np.zeros(14)
        is_positive = self._start_angles.ravel()[wrists] > self._readings.angles[wrists]
        velocities[wrists] = np.where(is_positive, _PROBE_SPEED, -_PROBE_SPEED)
        times, angles, last_command = [], [], 0.0
        probe_time = _PROBE_TIME * self.response.time_scale
        for elapsed in self._iterate_cycles(probe_time + _COASTING_TIME * self.response.time_scale):
            times.append(elapsed)
            angles.append(self._readings.angles[wrists])
            self.is_coasting = elapsed >= probe_time
            last_command = last_command if self.is_coasting else elapsed
            yield RobotCommand(None if self.is_coasting else velocities)
        self.is_coasting = False
        # The robot's own gain is unknown. A line through many readings hides one that came late.
        window = probe_time + np.linspace(0.2 * (1 - self.response.time_scale), 0.2, 20)
        for side, travel in zip(SIDES, abs(np.array(angles) - angles[0]).T, strict=True):
            speed = np.polyfit(window, np.interp(window, times, travel), 1)[0]
            if speed < _PROBE_SPEED / 3:
                raise SafetyStopError(
                    f"the {side} wrist did not turn as commanded, but at {speed:.2f} of"
                    f" {_PROBE_SPEED:g} rad/s: lift the hand clear of the table by its cuff,"
                    " and check that the bridge passes joint commands and has no backlog"
                )
            timeout = travel[-1] / speed - last_command
            if timeout > self._task.limits.look_ahead + _TIMEOUT_ERROR:
                raise SafetyStopError(
                    f"the {side} arm kept moving for {timeout:.1f} s or more without commands,"
                    f" over the {self._task.limits.look_ahead:g} s allowed:"
                    " set the robot's joint command timeout to 0.2 s,"
                    " or raise task.limits.look_ahead"
                )

    def _raise_hands(self) -> Iterator[RobotCommand]:
        for _ in self._iterate_cycles(10):
            frames = kinematics.compute_joint_frames(self._get_angles(), self._links)
            height_deficits = (
                self._task.table.height + _SAFE_HEIGHT - frames[:, kinematics.HAND, 2, 3]
            )
            if height_deficits.max() < 0:
                return
            speeds = np.where(height_deficits > -0.01, _HAND_SPEED, 0)[:, None]
            twists = np.hstack([speeds * frames[:, kinematics.HAND, 2, :3], np.zeros((2, 3))])
            velocities = kinematics.compute_joint_velocities(twists, frames, np.zeros((2, 7)))
            yield RobotCommand(self._limit_speed(velocities))
        raise SafetyStopError(
            f"a hand rose to {_SAFE_HEIGHT - height_deficits.max():.3f} m above the table, and"
            f" not to {_SAFE_HEIGHT:g} m: lift it by its cuff"
        )

    def _move_to_start(self) -> Iterator[RobotCommand]:
        heights = kinematics.compute_hand_poses(
            np.linspace(self._get_angles(), self._start_angles, 50), self._links
        )[..., 2, 3]
        heights -= self._task.table.height
        if heights.min() < (min_height := min(0.7 * _SAFE_HEIGHT, heights[-1].min())):
            raise SafetyStopError(
                f"the path to the start pose passes too near the table, at {heights.min():.3f} m"
                f" and not {min_height:.3f} m: {_GUIDING_REMEDY}"
            )
        yield from self._move_to_angles(self._start_angles, "the path to the start pose is blocked")

    def _move_to_angles(self, targets: Array, failure: str) -> Iterator[RobotCommand]:
        """Move along a straight line in joint space, to the (2, 7) `targets`."""
        time_scale = self.response.time_scale
        min_distance, progress_time = np.inf, self.now
        while (
            distances := abs(errors := targets - self._get_angles())
        ).max() > START_TOLERANCE / 3:
            if distances.max() < min_distance - 0.005:
                min_distance, progress_time = distances.max(), self.now
            if self.now - progress_time > 2e9 * time_scale:
                raise SafetyStopError(
                    f"{failure}, with {JOINT_NAMES[distances.argmax()]} still"
                    f" {distances.max():.2f} rad away: {_GUIDING_REMEDY}"
                )
            yield RobotCommand(self._limit_speed(_RETURN_GAIN / time_scale * errors))

    def _wait_for_rest(self, command: RobotCommand) -> Iterator[RobotCommand]:
        for _ in range(round(_MAX_SETTLING_COUNT * self.response.time_scale)):
            earlier_angles = self._readings.angles.copy()
            for _ in self._iterate_cycles(_SETTLING_TIME):
                yield command
            if abs(self._readings.angles - earlier_angles).max() < _MAX_RESTING_TRAVEL:
                return

    def _check_image_latency(self) -> Iterator[RobotCommand]:
        """Move the fingers, which every camera sees, and measure when the images show it."""
        readings, probes = self._readings, [FingerProbe(), FingerProbe()]
        for elapsed in self._iterate_cycles(_FINGER_PROBE_TIME):
            for arm, (side, probe) in enumerate(zip(SIDES, probes, strict=True)):
                receive_time = readings.receive_times[f"{side} gripper state"]
                probe.add_position(receive_time, readings.grippers[arm].position)
                if readings.thumbnails:
                    probe.add_thumbnail(readings.receive_times["image"], readings.thumbnails[arm])
            is_closing = any(start <= elapsed < end for start, end in _CLOSING_INTERVALS)
            gripper_command = GripperCommand.move_to(_PROBE_GRIPPER_POSITION if is_closing else 0)
            yield RobotCommand(np.zeros(14), (gripper_command, gripper_command))
        yield from self.open_grippers()
        if reason := rules.find_late_source(readings, rules.IMAGE_SOURCES):
            raise SafetyStopError(reason)
        for side, probe in zip(SIDES, probes, strict=True):
            latency = probe.estimate_latency()
            if latency is None:
                raise SafetyStopError(
                    f"the {side} image did not show its fingers move, so it is late, frozen or"
                    f" dark, or something moved in it: {rules.BACKLOG_REMEDY}"
                )
            if latency > rules.MAX_DELAY:
                raise SafetyStopError(
                    f"the {side} image shows its fingers {latency / 1e9:.2f} s late, over the"
                    f" {rules.MAX_DELAY / 1e9:g} s allowed: {rules.BACKLOG_REMEDY}"
                )

    def _get_angles(self) -> Array:
        return self._readings.angles.reshape(2, 7)

    def _limit_speed(self, velocities: Array) -> Array:
        hand = (
            kinematics.compute_hand_speeds(self._get_angles(), velocities, self._links)[:, None]
            / _HAND_SPEED
        )
        joint = abs(velocities).max(1, keepdims=True) / _JOINT_SPEED
        slowed: Array = velocities / np.maximum(np.maximum(hand, joint), 1)
        return slowed.ravel()
