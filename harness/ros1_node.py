"""One of Baxter's ROS 1 nodes, in genuine rospy. The stand-in is behind its socket.

This runs on Debian's own Python, whose message packages have the names of ROS 2's. It takes the
socket's descriptor, and then receives its name, topics and services. If the variable
BAXTER_DRL_ROS1_TIMES names a file, each image and joint command appends its topic and steady time.
"""

import contextlib
import functools
import io
import os
import queue
import sys
import threading
import time
import types
from multiprocessing.connection import Connection
from typing import Any

import rospy
from genpy.dynamic import generate_dynamic

_TIMES_PATH = os.environ.get("BAXTER_DRL_ROS1_TIMES")


def _create_class(type_name: str, definition: str) -> Any:
    return generate_dynamic(type_name, definition)[type_name]


def _create_encoded_class(message_class: Any) -> type:
    """Decoding each image only to encode it again would take a core from the stand-in."""
    names = ("_type", "_md5sum", "_full_text")
    return type("Encoded", (rospy.AnyMsg,), {name: getattr(message_class, name) for name in names})


def _create_service_class(type_name: str, md5sum: str, *descriptions: list[str]) -> Any:
    request, response = (_create_class(*description) for description in descriptions)
    return types.SimpleNamespace(
        _type=type_name, _md5sum=md5sum, _request_class=request, _response_class=response
    )


def _serialize_message(message: Any) -> bytes:
    message.serialize(stream := io.BytesIO())
    return stream.getvalue()


def _log_time(topic: str) -> None:
    now = time.monotonic()
    if _TIMES_PATH and topic.endswith(("/image", "/joint_command")):
        with open(_TIMES_PATH, "a") as file:
            file.write(f"{topic} {now}\n")


class Node:
    """Each message on the socket is a topic's or a service's name, and then the ROS 1 bytes."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._lock = threading.Lock()
        self._responses: queue.Queue[bytes] = queue.Queue()
        self._publishers = {}
        name, published, subscribed, services = connection.recv()
        rospy.init_node(name, disable_signals=True, disable_rosout=True, disable_rostime=True)
        for topic, description in published.items():
            message_class = _create_encoded_class(_create_class(*description))
            self._publishers[topic] = rospy.Publisher(topic, message_class, queue_size=10)
        for topic, description in subscribed.items():
            callback = functools.partial(self._send_message, topic)
            rospy.Subscriber(topic, _create_class(*description), callback, tcp_nodelay=True)
        for service, description in services.items():
            service_class = _create_service_class(*description)
            handler = functools.partial(self._call_service, service, service_class._response_class)
            rospy.Service(service, service_class, handler)
        connection.send(name)

    def relay_messages(self) -> None:
        """Publish what the stand-in sends, until it ends."""
        while True:
            name, data = self._connection.recv(), self._connection.recv_bytes()
            if name in self._publishers:
                message = self._publishers[name].data_class()
                message._buff = data
                _log_time(name)
                self._publishers[name].publish(message)
            else:
                self._responses.put(data)

    def _send_message(self, name: str, message: Any) -> None:
        _log_time(name)
        with self._lock:
            self._connection.send((name, _serialize_message(message)))

    def _call_service(self, service: str, response_class: Any, request: Any) -> Any:
        self._send_message(service, request)
        return response_class().deserialize(self._responses.get())


if __name__ == "__main__":
    # A robot has its own processor, and does not wait for the graph's nodes.
    with contextlib.suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_RR, os.sched_param(30))
    try:
        Node(Connection(int(sys.argv[1]))).relay_messages()
    except (EOFError, ConnectionError):
        os._exit(0)
