"""link: carries Baxter's topics and camera services to and from the robot's ROS 1 master."""

import contextlib
import functools
import sys
import time
from collections.abc import Mapping
from typing import Any

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.executors import SingleThreadedExecutor
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import String

from baxter_drl.errors import UserError
from baxter_drl.robot import conventions
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode, Diagnostics, run_node
from baxter_drl.ros.common.messages import import_type
from baxter_drl.ros.common.threads import create_side_node, spin_in_thread
from baxter_drl.ros.launch.isolation import is_isolated
from baxter_drl.ros1.link import Link
from baxter_drl.ros1.network import LinkError, normalize_uri

_MAX_COMMAND_AGE = 100_000_000  # ns since the guard published it
_SHUTDOWN_DELAY = 0.35  # s in which an ending link still carries the guard's stop


class LinkNode(BaseNode):
    """Messages pass as bytes, and are never decoded."""

    def __init__(self) -> None:
        super().__init__("link")
        if is_isolated(self.get_namespace()):
            raise UserError(f"{self.get_namespace()} is for a simulation, which has no robot")
        uri = normalize_uri(self.read_parameter("master_uri", "", "The robot's ROS 1 master."))
        self._state_publisher = topics.LINK_STATE.create_publisher(self)
        publishers = {
            # The arms and the fingers share a topic.
            topic: self.create_publisher(
                import_type(name), topic, 4 if topic == conventions.JOINT_STATES else 1
            )
            for topic, name in conventions.STATE_TYPES.items()
        }
        self._link = Link(
            uri, lambda topic, data: publishers[topic].publish(data), self._report_problem
        )
        # A camera takes seconds to open, during which commands must still pass.
        commands, services = create_side_node(self, "commands"), create_side_node(self, "services")
        for topic, name in conventions.COMMAND_TYPES.items():
            callback = functools.partial(self._forward_command, topic)
            no_events = SubscriptionEventCallbacks(use_default_callbacks=False)
            commands.create_subscription(
                import_type(name), topic, callback, 1, event_callbacks=no_events, raw=True
            )
        for service, name in conventions.SERVICE_TYPES.items():
            handler = functools.partial(self._forward_request, service)
            services.create_service(import_type(name), service, handler)
        self._threads = contextlib.ExitStack()
        for node in (commands, services):
            # Only this executor gives a message's time of publication.
            self._threads.enter_context(spin_in_thread(node, SingleThreadedExecutor()))

    def get_diagnostics(self) -> Diagnostics:
        return self._link.problem or None, {}

    def close(self) -> None:
        self._state_publisher.publish(String(data="the link is shutting down"))
        time.sleep(_SHUTDOWN_DELAY)
        self._link.close()
        self._threads.close()

    def _report_problem(self, problem: str) -> None:
        self._state_publisher.publish(String(data=problem))
        if problem != conventions.LINK_CONNECTING:
            print(problem or "The link to the robot is up.", file=sys.stderr, flush=True)

    def _forward_command(self, topic: str, data: bytes, info: Mapping[str, int]) -> None:
        """This process may have been paused, with commands waiting for it."""
        if abs(time.time_ns() - info["source_timestamp"]) < _MAX_COMMAND_AGE:
            self._link.send_message(topic, data)

    def _forward_request(self, service: str, request: Any, response: Any) -> Any:
        try:
            data = self._link.call_service(service, serialize_message(request))
        except LinkError as error:
            print(error, file=sys.stderr, flush=True)
            if hasattr(response, "err"):
                response.err = -1
            return response
        return deserialize_message(data, type(response))


if __name__ == "__main__":
    run_node("link", LinkNode)
