"""guard: the only publisher of commands. The rules themselves are in baxter_drl.robot."""

import time
from pathlib import Path

import numpy as np
from baxter_drl_msgs.msg import GuardState
from baxter_drl_msgs.srv import Step

from baxter_drl.config.loading import load_config
from baxter_drl.config.workcell import find_workcell_files
from baxter_drl.errors import UserError
from baxter_drl.robot.command import RobotCommand
from baxter_drl.robot.safety.guard import Guard, Mode, Request, Status
from baxter_drl.robot.safety.rules import IMAGE_SOURCES, ROBOT_SOURCES
from baxter_drl.ros.baxter.robot_commander import (
    RobotCommander,
    create_gripper_command,
    create_joint_commands,
)
from baxter_drl.ros.baxter.robot_listener import RobotListener
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode, Diagnostics, run_node
from baxter_drl.ros.common.messages import convert_from_image_message, convert_from_stamp
from baxter_drl.ros.launch.isolation import is_isolated

_PERIOD = 0.016  # s; a little over 60 Hz, to stay above 50 on a busy machine


class GuardNode(BaseNode):
    """Connects `Guard` to the graph, and to the robot or the stepped simulator."""

    def __init__(self) -> None:
        super().__init__("guard")
        speed = self.read_parameter(
            "speed", 1.0, "Scales the policy's velocities: above 0, and at most 1."
        )
        if not 0 < speed <= 1:
            raise UserError(f"speed is {speed}: choose above 0 and at most 1")
        is_operated = self.read_parameter(
            "operated", not self.stepped, "Every run needs a preparation. False only in simulation."
        )
        untucks_only = self.read_parameter(
            "untuck_only",
            False,
            "Needs no measured workcell, and refuses any other motion of the arms.",
        )
        if self.stepped or untucks_only or is_isolated(self.get_namespace()):
            task = self.load_configuration().task
        elif is_operated:
            config = Path(self.config_path) if self.config_path else None
            files = find_workcell_files(config, is_required=True, namespace=self.get_namespace())
            task = load_config(files).task
        else:
            raise UserError("operated:=false is for a simulation: use the namespace /sim")
        self._readings = RobotListener(
            self, self._handle_reading, includes_safety_inputs=True
        ).readings
        self._guard = Guard(
            task, self._readings, speed, not is_operated, is_table_known=not untucks_only
        )
        self._start_time = 0 if self.stepped else self.get_receive_time()
        self._state = GuardState()
        self._last_step = (0, 0)

        self._episode = topics.LatestMessage(self, topics.EPISODE, self._handle_input)
        self._images = topics.LatestMessage(self, topics.IMAGES, self._receive_images)
        self._progress = topics.LatestMessage(self, topics.PROGRESS, self._handle_input)
        self._action = topics.LatestMessage(
            self, topics.ACTION, self._step_simulator if self.stepped else self._send_command
        )
        self._state_publisher = topics.GUARD_STATE.create_publisher(self)
        self.create_steady_timer(0.1, lambda: self._state_publisher.publish(self._state))
        if self.stepped:
            self._simulator = self.create_client(Step, topics.STEP)
        else:
            self._commander = RobotCommander(self, self._readings, _PERIOD)
            self.create_steady_timer(_PERIOD, self._send_command)

    def get_diagnostics(self) -> Diagnostics:
        return self._guard.reason or None, {"state": self._guard.status}

    def close(self) -> None:
        if not self.stepped:
            self._guard.stop_motion(self.get_receive_time(), "the guard is shutting down")
            while (
                command := self._guard.compute_command(self.get_receive_time())
            ).velocities is not None:
                self._commander.send_command(command, self.get_receive_time())
                time.sleep(_PERIOD)

    def _receive_images(self) -> None:
        pair = self._images.message
        if self.stepped:
            self._step_simulator()
            return
        # The image with the older stamp has waited for the other, which is no transport delay.
        stamps = [convert_from_stamp(image.header.stamp) for image in (pair.left, pair.right)]
        images = sorted(zip(stamps, IMAGE_SOURCES, strict=True))
        for (stamp, source), receive_time in zip(images, (pair.time, pair.arrived), strict=True):
            self._readings.delay_estimator.add_message(source, receive_time, stamp)

    def _handle_input(self) -> None:
        if self.stepped:
            self._step_simulator()

    def _handle_reading(self, _: str) -> None:
        if self.stepped:
            self._step_simulator()
        elif self._guard.is_busy() and self._readings.find_alarm():
            self._send_command()

    def _send_command(self) -> None:
        now = self.get_receive_time()
        self._commander.send_command(self._run_cycle(now), now)
        self._publish_state()

    def _step_simulator(self) -> None:
        """Send the simulator one tick's commands, once all of that tick's inputs have arrived."""
        action, progress = self._action.message, self._progress.message
        now, episode = action.time, self._episode.message
        receive_times = [self._readings.receive_times.get(source, 0) for source in ROBOT_SOURCES]
        is_new = (episode.id, now) > self._last_step
        is_new &= action.episode == progress.episode == episode.id
        is_complete = min(*receive_times, progress.time, self._images.message.time) >= now
        if not (is_new and is_complete and self._simulator.service_is_ready()) or progress.ending:
            return
        self._last_step = episode.id, now
        command = self._run_cycle(now)
        if self._guard.status is Status.RUNNING and command.velocities is not None:
            pairs = zip(command.grippers, self._readings.grippers, strict=True)
            grippers = [
                create_gripper_command(gripper_command, gripper.id, action.tick + 1)
                for gripper_command, gripper in pairs
                if gripper_command
            ]
            request = Step.Request(
                time=now, arms=create_joint_commands(command.velocities), grippers=grippers
            )
            self._simulator.call_async(request)
        self._publish_state()

    def _run_cycle(self, now: int) -> RobotCommand:
        guard, episode = self._guard, self._episode.message
        action, progress, images = (
            self._action.message,
            self._progress.message,
            self._images.message,
        )
        # A request from before this guard started is ignored.
        if episode.mode and episode.start >= self._start_time:
            guard.handle_request(Request(episode.id, Mode(episode.mode), episode.rearm), now)
        # A runner whose requests are ignored could not stop the arms, so it does not count.
        if episode.id == guard.request.id:
            self._readings.receive_times["runner's heartbeat"] = (
                now if self.stepped else episode.time
            )
        if guard.is_busy() and images.time:
            guard.handle_images(
                images.time,
                [convert_from_image_message(images.left), convert_from_image_message(images.right)],
            )
        if guard.status is Status.RUNNING:
            guard.handle_progress(progress.episode, progress.time, bool(progress.ending))
            guard.handle_action(
                action.episode, action.time, np.append(action.velocities, action.grippers)
            )
        return guard.compute_command(now)

    def _publish_state(self) -> None:
        guard, last = self._guard, self._state
        state = GuardState(
            episode=guard.request.id,
            state=str(guard.status),
            busy=guard.is_busy(),
            failed=guard.has_failed,
            reason=guard.reason,
            protective_stop=guard.has_failed and guard.is_protective_stop,
            answered=guard.answered_time,
            hand_forces=last.hand_forces,
            commanded=last.commanded
            if guard.answered_time == last.answered
            else time.monotonic_ns(),
        )
        if state != last:
            state.hand_forces = np.nan_to_num(guard.hand_forces).astype(np.float32)
            self._state = state
            self._state_publisher.publish(state)
            if state.reason and state.reason != last.reason:
                self.get_logger().warning(f"Stopped: {state.reason}")


if __name__ == "__main__":
    run_node("guard", GuardNode)
