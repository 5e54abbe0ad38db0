"""Receives one ROS 1 topic from each of its publishers, in a thread for each."""

import socket
import termios
import threading
from collections.abc import Callable, Collection

from rosbags.serde import SerdeError

from baxter_drl.errors import UserError
from baxter_drl.ros1 import messages, tcpros
from baxter_drl.ros1.network import Peer, count_queued_bytes, interrupt_socket

_RETRY_PERIOD = 0.5  # s
# In transit on one connection. On a slow network, more would queue up in front of the commands.
_MAX_WINDOW_BYTES = 2**16

Callback = Callable[[bytes, str], None]  # takes a message in CDR, and its publisher's name


class Subscription:
    """A message is skipped if a newer one from the same publisher has arrived behind it."""

    def __init__(self, caller_id: str, topic: str, type_name: str, callback: Callback) -> None:
        self.caller_id = caller_id
        self.topic = topic
        self.type_name = type_name
        self.callback = callback
        self._receivers: dict[str, _Receiver] = {}  # by the publisher's URI
        self._lock = threading.Lock()
        self._is_closed = False

    def set_publishers(self, uris: Collection[str], keeps_others: bool = False) -> None:
        """Connect to `uris`, and disconnect from any other unless `keeps_others`."""
        with self._lock:
            if self._is_closed:
                return
            if not keeps_others:
                for uri in self._receivers.keys() - set(uris):
                    self._receivers.pop(uri).stop_thread()
            for uri in set(uris) - self._receivers.keys():
                self._receivers[uri] = _Receiver(self, uri)

    def find_problem(self) -> str | None:
        """Return why no publisher delivers, or None. One that died may still be registered."""
        with self._lock:
            problems = [receiver.problem for receiver in self._receivers.values()]
        return f"{self.topic}: {problems[0]}" if problems and all(problems) else None

    def close(self) -> None:
        """Disconnect for good."""
        with self._lock:
            self._is_closed = True
            while self._receivers:
                self._receivers.popitem()[1].stop_thread()


class _Receiver:
    def __init__(self, subscription: Subscription, uri: str) -> None:
        self.problem: str | None = None
        self._subscription = subscription
        self._uri = uri
        self._connection: socket.socket | None = None
        self._is_stopped = threading.Event()
        self._callback_lock = threading.Lock()
        threading.Thread(target=self._run_thread, daemon=True).start()

    def stop_thread(self) -> None:
        """No callback runs once this has returned."""
        with self._callback_lock:
            self._is_stopped.set()
        if self._connection:
            interrupt_socket(self._connection)

    def _run_thread(self) -> None:
        while not self._is_stopped.is_set():
            try:
                self._receive_messages()
            except (UserError, OSError, SerdeError) as error:
                self.problem = str(error)
            self._is_stopped.wait(_RETRY_PERIOD)

    def _receive_messages(self) -> None:
        subscription = self._subscription
        publisher = Peer(self._uri, subscription.caller_id)
        _, host, port = publisher.call_method("requestTopic", subscription.topic, [["TCPROS"]])
        fields = {"callerid": publisher.caller_id, "topic": subscription.topic, "tcp_nodelay": "1"}
        self._connection, header = tcpros.open_connection(
            host, port, fields | messages.describe_type(subscription.type_name)
        )
        self.problem = None
        with self._connection as connection:
            while not self._is_stopped.is_set():
                data = tcpros.receive_frame(connection)
                if len(data) > _MAX_WINDOW_BYTES:  # each time, as the kernel's autotuning undoes it
                    connection.setsockopt(
                        socket.SOL_TCP, socket.TCP_WINDOW_CLAMP, _MAX_WINDOW_BYTES
                    )
                if count_queued_bytes(connection, termios.FIONREAD) > len(data):
                    continue
                message = messages.convert_to_cdr(data, subscription.type_name)
                with self._callback_lock:
                    if not self._is_stopped.is_set():
                        subscription.callback(message, header.get("callerid", self._uri))
