"""teleop: answers each tick with an action from the keyboard, instead of the policy."""

import contextlib
import termios
import time

from baxter_drl_msgs.msg import Action, Observation
from rclpy.client import Client
from rclpy.task import Future
from std_srvs.srv import SetBool, Trigger

from baxter_drl.robot.constants import JOINT_COUNT, READING_COUNT, get_joint_angles
from baxter_drl.robot.keyboard import HELP, Keyboard
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode, run_node
from baxter_drl.terminal import Terminal

_STOP_KEY = " "
_COMMANDS = {_STOP_KEY: "stop", "p": "prepare", "\n": "start", "z": "release"}
_VERDICTS = {"y": True, "n": False}
_ROBOT_HELP = (
    "p  prepare   Enter  start   Space  stop   z  release   y n  assembled or not   q  quit"
)
_SIMULATION_HELP = "Space  end this episode   q  quit"


class TeleopNode(BaseNode):
    """Publishes `action`, and calls the runner's services."""

    def __init__(self) -> None:
        super().__init__("teleop")
        operated = self.read_parameter(
            "operated", True, "Offer the operator's commands, as on a robot."
        )
        self._keyboard, self._episode = Keyboard(), 0
        self._calls: dict[str, tuple[Client, object]] = {}
        for key, command in _COMMANDS.items():
            if operated or command == "stop":
                client = self.create_client(Trigger, topics.OPERATOR.format(command))
                self._calls[key] = client, Trigger.Request()
        if operated:
            client = self.create_client(SetBool, topics.OPERATOR.format("verdict"))
            self._calls |= {key: (client, SetBool.Request(data=v)) for key, v in _VERDICTS.items()}
        self._replies: list[Future] = []
        self._interrupted_replies: list[Future] = []  # of the commands that were sent before a stop
        self._progress = topics.LatestMessage(self, topics.PROGRESS)
        self._guard = topics.LatestMessage(self, topics.GUARD_STATE)
        self._actions = topics.ACTION.create_publisher(self)
        topics.OBSERVATION.create_subscription(self, self._publish_action)
        self._terminal = Terminal()
        self._terminal.print_line(f"{HELP}\n{_ROBOT_HELP if operated else _SIMULATION_HELP}")
        self.create_steady_timer(0.02, self._poll_terminal)

    def close(self) -> None:
        with contextlib.suppress(OSError, termios.error):  # the terminal may be gone
            self._terminal.print_line("")
            self._terminal.close()

    def _publish_action(self, observation: Observation) -> None:
        self._read_keys()
        if observation.episode != self._episode:
            self._episode = observation.episode
            self._keyboard.start_episode()
        angles = get_joint_angles(observation.frames[-READING_COUNT:]).astype(float)
        action = self._keyboard.compute_action(angles, time.monotonic())
        header = {
            "episode": observation.episode,
            "tick": observation.tick,
            "time": observation.time,
        }
        self._actions.publish(
            Action(**header, velocities=action[:JOINT_COUNT], grippers=action[JOINT_COUNT:])
        )

    def _read_keys(self) -> None:
        keys = self._terminal.read_keys()
        if len(set(keys)) > 4:  # pasted text, which may stop the robot and do nothing else
            keys = _STOP_KEY if _STOP_KEY in keys else ""
        for key in keys:
            if key == "q":
                self.is_finished = True
            elif key in self._calls and self._calls[key][0].service_is_ready():
                client, request = self._calls[key]
                if key == _STOP_KEY:
                    self._interrupted_replies = list(self._replies)
                self._replies.append(client.call_async(request))
            else:
                self._keyboard.handle_key(key, time.monotonic())

    def _poll_terminal(self) -> None:
        # A stop may overtake a command, so it is repeated until the command has ended.
        if not all(reply.done() for reply in self._interrupted_replies):
            client, request = self._calls[_STOP_KEY]
            client.call_async(request)
        self._read_keys()
        for reply in [reply for reply in self._replies if reply.done()]:
            self._replies.remove(reply)
            self._terminal.print_line(reply.result().message)
        progress, guard = self._progress.message, self._guard.message
        self._terminal.show_status(
            f"{self._keyboard} | reward {sum(progress.totals):.2f}"
            f" | {progress.ending or progress.phase or 'waiting'}"
            f" | guard {guard.state or 'starting'} {guard.reason}"
        )


if __name__ == "__main__":
    run_node("teleop", TeleopNode)
