"""The stand-in's node, whose topics and services also pass through three genuine ROS 1 nodes."""

import threading
from multiprocessing import Pipe
from typing import Any

from rclpy.publisher import Publisher
from rclpy.serialization import deserialize_message, serialize_message

from baxter_drl.robot import conventions
from baxter_drl.ros.common.base import run_node
from baxter_drl.ros.common.messages import import_type
from baxter_drl.ros.nodes.simulator import SimulatorNode
from baxter_drl.ros1 import messages
from harness.ros1_master import describe_type, start_ros1_node

_NODES = ("realtime_loop", "end_effector_publisher", "baxter_cams")  # as on a real robot
_SERVICE_MD5_SUMS = {  # those of Rethink's definitions
    conventions.LIST_CAMERAS: "855b31192ab61744e7deb992d94db7ff",
    conventions.OPEN_CAMERA: "73eacff63d5f9cca2d986614515a5c8c",
    conventions.CLOSE_CAMERA: "1067b4a7f008fe1ff4bd9668312773fd",
}


def _find_owner(topic: str) -> str:
    return _NODES[2 if topic.startswith("cameras") else 1 if "end_effector" in topic else 0]


class _Channel:
    """The socket to one ROS 1 node."""

    def __init__(self, name: str) -> None:
        self.connection, remote = Pipe()
        self._lock = threading.Lock()
        with remote:
            start_ros1_node(remote)
        published = {t: n for t, n in conventions.STATE_TYPES.items() if _find_owner(t) == name}
        if name == _NODES[1]:
            published[conventions.JOINT_STATES] = conventions.STATE_TYPES[conventions.JOINT_STATES]
        subscribed = {t: n for t, n in conventions.COMMAND_TYPES.items() if _find_owner(t) == name}
        services = {
            service: (
                messages.get_ros1_name(type_name),
                _SERVICE_MD5_SUMS[service],
                *map(describe_type, messages.get_service_types(type_name)),
            )
            for service, type_name in conventions.SERVICE_TYPES.items()
            if _find_owner(service) == name
        }
        topics = (
            {t: describe_type(n) for t, n in each.items()} for each in (published, subscribed)
        )
        self.connection.send((name, *topics, services))

    def send_message(self, name: str, message: object, type_name: str) -> None:
        data = messages.convert_to_ros1(serialize_message(message), type_name)
        with self._lock:
            self.connection.send(name)
            self.connection.send_bytes(data)


class _TeePublisher:
    """Publishes in ROS 1, and in ROS 2 too while a test subscribes there."""

    def __init__(self, publisher: Publisher, channel: _Channel, topic: str) -> None:
        self._publisher = publisher
        self._channel = channel
        self._topic = topic

    def publish(self, message: object) -> None:
        self._channel.send_message(self._topic, message, conventions.STATE_TYPES[self._topic])
        if self._publisher.get_subscription_count():
            self._publisher.publish(message)


class Ros1StandInNode(SimulatorNode):
    """What arrives from ROS 1 reaches the stand-in on its own topics, where a test can see it."""

    def __init__(self) -> None:
        self._channels = {name: _Channel(name) for name in _NODES}
        self._has_arm_publisher = False
        super().__init__()
        self._command_publishers = {
            topic: self.create_publisher(import_type(type_name), topic, 10)
            for topic, type_name in conventions.COMMAND_TYPES.items()
        }
        self._camera_clients = {
            service: self.create_client(import_type(type_name), service)
            for service, type_name in conventions.SERVICE_TYPES.items()
        }
        for channel in self._channels.values():
            channel.connection.recv()
            threading.Thread(target=self._relay_messages, args=[channel], daemon=True).start()

    def create_publisher(self, message_type: type, topic: str, *arguments: Any) -> Any:
        publisher = super().create_publisher(message_type, topic, *arguments)
        if topic not in conventions.STATE_TYPES:
            return publisher
        owner = _find_owner(topic)
        if topic == conventions.JOINT_STATES:  # the second is the fingers'
            owner, self._has_arm_publisher = _NODES[self._has_arm_publisher], True
        return _TeePublisher(publisher, self._channels[owner], topic)

    def _relay_messages(self, channel: _Channel) -> None:
        while True:
            name, data = channel.connection.recv()
            if name in conventions.COMMAND_TYPES:
                message = messages.convert_to_cdr(data, conventions.COMMAND_TYPES[name])
                self._command_publishers[name].publish(message)
                continue
            client = self._camera_clients[name]
            request_type, response_type = messages.get_service_types(
                conventions.SERVICE_TYPES[name]
            )
            request = messages.convert_to_cdr(data, request_type)
            response = client.call(deserialize_message(request, client.srv_type.Request))
            channel.send_message(name, response, response_type)


if __name__ == "__main__":
    run_node("simulator", Ros1StandInNode)
