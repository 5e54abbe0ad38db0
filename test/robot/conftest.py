import dataclasses

import numpy as np
import pytest

from baxter_drl.robot.conventions import convert_from_percent_open
from baxter_drl.robot.inverse_kinematics import compute_start_angles
from baxter_drl.robot.readings import Gripper, Readings
from baxter_drl.robot.safety.guard import Guard, Mode, Request, Status
from baxter_drl.robot.safety.rules import ROBOT_SOURCES

PERIOD = 20_000_000


class GuardFixture:
    """A guard in front of arms that are plain integrators, on a clock of its own."""

    def __init__(self, task):
        grippers = [Gripper(position=0, calibrated=True, ready=True)] * 2
        angles = compute_start_angles(task).ravel()
        self.readings = Readings(angles=angles, grippers=grippers, enabled=True)
        self.guard = Guard(task, self.readings)
        self.now, self.silent_sources, self.frozen = 10**9, set(), False
        self.action = np.append(np.tile(np.eye(7)[6], 2) * 0.2, [0, 0])
        self.gain, self.lag, self.timeout = 1.0, 1e-3, 0.2
        self.image_delay = self.joint_delay = 0.0  # s, behind a bridge that restamps
        self._rng, self._frames = np.random.default_rng(0), [self.readings.get_frame()]
        self._velocity_history = [np.zeros(14)]
        self._command, self._commanded, self._velocities = np.zeros(14), 0, np.zeros(14)

    def start_run(self):
        """Start an episode, as if a preparation had just ended."""
        self.guard.status = Status.READY
        self.send_request(Mode.RUN)

    def send_request(self, mode, rearm=False):
        self.guard.handle_request(Request(self.guard.request.id + 1, mode, rearm), self.now)

    def run_cycles(self, seconds):
        """Return each cycle's command."""
        return [self._run_cycle() for _ in range(round(seconds * 1e9 / PERIOD))]

    def _run_cycle(self):
        self.now += PERIOD
        guard, now, episode = self.guard, self.now, self.guard.request.id
        live_sources = {*ROBOT_SOURCES, "runner's heartbeat"} - self.silent_sources
        self.readings.receive_times |= dict.fromkeys(live_sources, now)
        if "image" not in self.silent_sources:
            guard.handle_images(now, [self._render_image(arm) for arm in range(2)])
        if "action" not in self.silent_sources:
            guard.handle_action(episode, now, self.action)
        if "monitor's report" not in self.silent_sources:
            guard.handle_progress(episode, now, is_finished=False)
        command = guard.compute_command(now)
        if command.velocities is not None:
            self._command, self._commanded = command.velocities, now
        target = self.gain * self._command * (now - self._commanded <= self.timeout * 1e9)
        self._velocities = target + (self._velocities - target) * np.exp(-PERIOD / 1e9 / self.lag)
        self._move_grippers(command)
        self._velocity_history.append(self._velocities)
        index = max(len(self._velocity_history) - 1 - round(self.joint_delay * 1e9 / PERIOD), 0)
        self.readings.angles = self.readings.angles + self._velocity_history[index] * PERIOD / 1e9
        self._frames.append(self.readings.get_frame())
        return command

    def _move_grippers(self, command):
        for arm, gripper_command in enumerate(command.grippers):
            if gripper_command and gripper_command.command == "go":
                gripper = self.readings.grippers[arm]
                error = (
                    convert_from_percent_open(gripper_command.arguments["position"])
                    - gripper.position
                )
                position = gripper.position + np.clip(error, -12, 12)
                self.readings.grippers[arm] = dataclasses.replace(gripper, position=position)

    def _render_image(self, arm):
        """A noisy image whose rows show the arm's angles and its gripper's position."""
        if self.frozen and arm == 0:
            return self._left_image
        index = max(len(self._frames) - 1 - round(self.image_delay * 1e9 / PERIOD), 0)
        frame = np.nan_to_num(self._frames[index])
        rows = np.append(800 * frame[7 * arm : 7 * arm + 7] % 240, frame[14 + arm] / 2)
        image = np.repeat(rows, 6)[:, None, None] + self._rng.uniform(0, 6, (48, 48, 3))
        self._left_image = image.astype(np.uint8) if arm == 0 else self._left_image
        return image.astype(np.uint8)


@pytest.fixture
def idle(task):
    return GuardFixture(task)


@pytest.fixture
def moving(idle):
    idle.start_run()
    assert idle.run_cycles(0.3)[-1].velocities.any()
    return idle
