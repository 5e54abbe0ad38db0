"""What the runner does with or without an operator: activation, requests, and waiting."""

import json
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from baxter_drl_msgs.msg import Episode
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rclpy.client import Client
from rclpy.qos import QoSCompatibility, qos_check_compatible
from rclpy.task import Future
from std_msgs.msg import String

from baxter_drl.errors import UserError
from baxter_drl.robot.graph_topics import EXTERNAL
from baxter_drl.robot.safety.guard import Mode, Status
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode
from baxter_drl.task.terminations import Ending

STARTUP_TIMEOUT = 180.0  # s that another node may take to come up on a busy machine
STARTING_UP = "starting up"  # what the runner is busy with, until it accepts commands
_HEARTBEAT_PERIOD = 0.05  # s
_UNKNOWN_NODE_NAME = "_NODE_NAME_UNKNOWN_"  # until discovery has told it
_LOAD_TRANSITIONS = Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE


class EpisodeCoordinator:
    """Publishes `episode` and `about`, and follows the guard, the monitor and the recorder."""

    def __init__(self, node: BaseNode) -> None:
        self._node = node
        config = node.load_configuration()
        self.task = config.task
        self.output_directory = Path(
            node.read_parameter("folder", ".", "The evaluation's directory, for the results.")
        )
        self.subject = json.loads(
            node.read_parameter("subject", "{}", "JSON that says what is scored, for result.json.")
        )
        self.is_recorded = node.read_parameter(
            "recorded", False, "No episode starts without a recorder."
        )
        about = json.dumps(self.subject | {"config": config.model_dump(mode="json")})
        self._about = topics.ABOUT.create_publisher(node)
        self._about.publish(String(data=about))
        self._lifecycle = node.create_client(ChangeState, "policy_server/change_state")
        self._waiters: list[tuple[Callable[[], object], float, Future]] = []
        self._guard_receive_time = self._recorder_receive_time = 0.0
        self._action_topic = node.resolve_topic_name(topics.ACTION.name)
        self._publisher = topics.EPISODE.create_publisher(node)
        self.episode = Episode(mode=str(Mode.IDLE))
        self.progress = topics.LatestMessage(node, topics.PROGRESS, self.notify_waiters)
        self.guard = topics.LatestMessage(node, topics.GUARD_STATE, self._receive_guard_state)
        self._recorder = topics.LatestMessage(
            node, topics.RECORDER_STATE, self._receive_recorder_state
        )
        node.create_steady_timer(_HEARTBEAT_PERIOD, self._send_heartbeat)

    async def wait_until(self, condition: Callable[[], object], timeout: float) -> bool:
        """Return whether `condition` became true within `timeout` seconds."""
        future = Future()
        self._waiters.append((condition, time.monotonic() + timeout, future))
        self.notify_waiters()
        return bool(await future)

    async def sleep_for(self, seconds: float) -> None:
        """Wait exactly `seconds`. `wait_until` checks the clock only 20 times a second."""
        deadline = time.monotonic() + seconds
        await self.wait_until(lambda: time.monotonic() > deadline - _HEARTBEAT_PERIOD, seconds)
        time.sleep(max(deadline - time.monotonic(), 0))

    async def call_service(self, client: Client, request: object, timeout: float) -> Any:
        """Return the response to `request`. Raises `UserError` after `timeout` seconds."""
        if await self.wait_until(client.service_is_ready, timeout):
            reply = client.call_async(request)
            reply.add_done_callback(lambda _: self.notify_waiters())
            if await self.wait_until(reply.done, timeout):
                return reply.result()
        raise UserError(f"{client.srv_name} did not answer within {timeout:g} s")

    async def activate_policy(self) -> None:
        """Configure and activate `policy_server`, and wait for the recorder."""
        # A reply can be lost if it is sent before the server has discovered this node.
        await self.wait_until(
            lambda: self._node.count_subscribers(topics.EPISODE.name) >= 2, STARTUP_TIMEOUT
        )
        await self._change_policy_state(*_LOAD_TRANSITIONS)
        if self.subject.get("policy") == EXTERNAL:
            print(f"Waiting for a node that publishes {self._action_topic}", file=sys.stderr)
            await self.wait_until(lambda: self._node.count_publishers(self._action_topic), math.inf)
        await self.wait_until(
            lambda: self._recorder_receive_time or not self.is_recorded, STARTUP_TIMEOUT
        )

    def check_action_publishers(self) -> None:
        """Raise `UserError` unless `guard` can hear `action`, and from one node only."""
        publishers = self._node.get_publishers_info_by_topic(self._action_topic)
        names = sorted({each.node_name for each in publishers} - {_UNKNOWN_NODE_NAME})
        if len(names) > 1:
            raise UserError(
                f"{' and '.join(names)} each publish {self._action_topic}:"
                " stop one, and launch with policy:=external for a node of your own"
            )
        for publisher in publishers:
            compatibility, _ = qos_check_compatible(publisher.qos_profile, topics.LATEST)
            if compatibility == QoSCompatibility.ERROR:
                raise UserError(
                    f"{publisher.node_name} publishes {self._action_topic} with a QoS that guard"
                    " cannot receive: make it reliable and transient-local"
                )

    async def reload_policy(self) -> None:
        """Have `policy_server` read its file again."""
        unloading = Transition.TRANSITION_DEACTIVATE, Transition.TRANSITION_CLEANUP
        await self._change_policy_state(*unloading, *_LOAD_TRANSITIONS)

    async def _change_policy_state(self, *steps: int) -> None:
        for step in steps:
            request = ChangeState.Request(transition=Transition(id=step))
            if not (await self.call_service(self._lifecycle, request, STARTUP_TIMEOUT)).success:
                raise UserError("policy_server refused the policy: its message is above")

    async def require_recorder(self) -> None:
        """Raise `UserError` if the next episode is to be recorded, and cannot be."""
        if not self.is_recorded:
            return
        timeout = 20 if self._node.stepped else 1
        if not await self.wait_until(
            lambda: time.monotonic() - self._recorder_receive_time < 1, timeout
        ):
            raise UserError(
                f"{topics.RECORDER_STATE.name} has had no message for {timeout} s: launch again"
            )
        if problem := self._recorder.message.problem:
            raise UserError(problem)

    async def finish_recording(self) -> None:
        """Wait until the recorder has closed the last episode's bag."""
        if self.is_recorded:
            await self.wait_until(lambda: self._recorder.message.episode == self.episode.id, 10)

    def publish_request(
        self, mode: Mode, start: int | None = None, rearm: bool = False, number: int = 0
    ) -> None:
        """Publish the next request. `start` is in ns, and `number` counts the scored episodes."""
        start = self._node.get_receive_time() if start is None else start
        self.episode = Episode(
            id=self.episode.id + 1,
            number=number,
            mode=str(mode),
            rearm=rearm,
            start=start,
            time=start,
        )
        self._publisher.publish(self.episode)

    def is_guard_alive(self) -> bool:
        """Return whether the guard has published within half a second."""
        return time.monotonic() - self._guard_receive_time < 0.5

    def has_guard_finished(self) -> bool:
        """Return whether the guard has completed the present request."""
        return bool(self.guard.message.episode == self.episode.id and not self.guard.message.busy)

    def get_ending(self) -> Ending | None:
        """Return the present episode's ending, or None while it runs."""
        progress, guard = self.progress.message, self.guard.message
        if guard.episode == self.episode.id and guard.state == Status.STOPPED:
            return Ending.PROTECTIVE_STOP if guard.protective_stop else Ending.GUARD_STOP
        return (
            Ending(progress.ending)
            if progress.episode == self.episode.id and progress.ending
            else None
        )

    def get_ticks_and_rewards(self) -> tuple[int, dict[str, float]]:
        """Return the present episode's tick count, and its rewards by term."""
        progress = self.progress.message
        if progress.episode != self.episode.id:
            return 0, dict.fromkeys(self.task.weights, 0.0)
        return progress.tick, dict(zip(progress.terms, progress.totals, strict=True))

    def _receive_guard_state(self) -> None:
        self._guard_receive_time = time.monotonic()
        self.notify_waiters()

    def _receive_recorder_state(self) -> None:
        self._recorder_receive_time = time.monotonic()
        self.notify_waiters()

    def _send_heartbeat(self) -> None:
        if not self._node.stepped:
            self.episode.time = self._node.get_receive_time()
            self._publisher.publish(self.episode)
        self.notify_waiters()

    def notify_waiters(self) -> None:
        """Check the condition and the deadline of each `wait_until`."""
        for waiter in list(self._waiters):
            condition, deadline, future = waiter
            if (is_met := bool(condition())) or time.monotonic() > deadline:
                self._waiters.remove(waiter)
                future.set_result(is_met)
