"""Sends ROS 1 topics to the subscribers that connect. Nothing is queued or latched."""

import contextlib
import socket
import struct
import termios
import threading
import time
from collections import deque
from collections.abc import Mapping

from baxter_drl.ros1 import messages, tcpros
from baxter_drl.ros1.network import TIMEOUT, LinkError, count_queued_bytes, interrupt_socket

# TCP would otherwise retransmit old commands for minutes, and deliver them once a cable is back.
_MAX_UNACKNOWLEDGED_MS = 150
_DISCARD_ON_CLOSE = struct.pack("ii", 1, 0)


class _Subscriber:
    """One non-blocking connection, and the send times of its unacknowledged frames."""

    def __init__(self, name: str, connection: socket.socket) -> None:
        self.name = name
        self.connection = connection
        self._sent_bytes = 0
        self._frames: deque[tuple[float, int]] = deque()  # the time, and `_sent_bytes` after it

    def send_frame(self, frame: bytes) -> bool:
        """Return whether the connection took all of `frame`."""
        self._sent_bytes += len(frame)
        self._frames.append((time.monotonic(), self._sent_bytes))
        try:
            return self.connection.send(frame) == len(frame)
        except OSError:
            return False

    def has_overdue_frame(self) -> bool:
        """The kernel checks TCP_USER_TIMEOUT only at its own timers, which can be too late."""
        deadline = time.monotonic() - _MAX_UNACKNOWLEDGED_MS / 1000
        if self._frames and self._frames[0][0] < deadline:
            acknowledged = self._sent_bytes - count_queued_bytes(self.connection, termios.TIOCOUTQ)
            while self._frames and self._frames[0][1] <= acknowledged:
                self._frames.popleft()
        return bool(self._frames) and self._frames[0][0] < deadline


class Publications:
    """Listens on `address` alone. `types` has each topic's message type."""

    def __init__(self, caller_id: str, address: str, types: Mapping[str, str]) -> None:
        self._caller_id = caller_id
        self._types = types
        self._subscribers: dict[str, list[_Subscriber]] = {topic: [] for topic in types}
        self._lock = threading.Lock()
        self._is_closed = False
        self._listener = socket.create_server((address, 0))
        self.port: int = self._listener.getsockname()[1]
        threading.Thread(target=self._accept_connections, daemon=True).start()

    def list_subscribers(self, topic: str) -> list[str]:
        """Return the names of the nodes that are connected to `topic`."""
        with self._lock:
            return [subscriber.name for subscriber in self._subscribers[topic]]

    def send_message(self, topic: str, message: bytes) -> None:
        """Send the CDR `message` at once. A connection that cannot take it is closed.

        So is a connection of any topic that has an overdue frame.
        """
        frame = tcpros.encode_frame(messages.convert_to_ros1(message, self._types[topic]))
        with self._lock:
            for name, subscribers in self._subscribers.items():
                for subscriber in subscribers[:]:
                    if subscriber.has_overdue_frame() or (
                        name == topic and not subscriber.send_frame(frame)
                    ):
                        subscribers.remove(subscriber)
                        subscriber.connection.close()

    def close(self) -> None:
        """Stop listening, and discard whatever has not been delivered."""
        interrupt_socket(self._listener)
        with self._lock:
            self._is_closed = True
            for subscribers in self._subscribers.values():
                while subscribers:
                    subscribers.pop().connection.close()

    def _accept_connections(self) -> None:
        with self._listener, contextlib.suppress(OSError):
            while True:
                connection, _ = self._listener.accept()
                threading.Thread(
                    target=self._add_subscriber, args=[connection], daemon=True
                ).start()

    def _add_subscriber(self, connection: socket.socket) -> None:
        with contextlib.suppress(OSError, LinkError):
            connection.settimeout(TIMEOUT)
            header = tcpros.receive_header(connection)
            reply = self._create_reply(header)
            tcpros.send_header(connection, reply)
            connection.setblocking(False)
            connection.setsockopt(socket.SOL_TCP, socket.TCP_NODELAY, 1)
            connection.setsockopt(socket.SOL_TCP, socket.TCP_USER_TIMEOUT, _MAX_UNACKNOWLEDGED_MS)
            with self._lock:
                if "error" not in reply and not self._is_closed:
                    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _DISCARD_ON_CLOSE)
                    subscriber = _Subscriber(header.get("callerid", ""), connection)
                    self._subscribers[header["topic"]].append(subscriber)
                    return
        connection.close()

    def _create_reply(self, header: Mapping[str, str]) -> dict[str, str]:
        if (topic := header.get("topic", "")) not in self._types:
            return {"error": f"{self._caller_id} does not publish {topic}"}
        description = messages.describe_type(self._types[topic])
        if header.get("md5sum") not in ("*", description["md5sum"]):
            return {"error": f"{topic} has the MD5 sum {description['md5sum']}"}
        return description | {"callerid": self._caller_id, "topic": topic, "latching": "0"}
