"""One registration at a ROS 1 master, with its servers and connections."""

import contextlib
import os
import socketserver
import threading
from collections.abc import Mapping
from typing import Any
from xmlrpc.server import SimpleXMLRPCRequestHandler, SimpleXMLRPCServer

from baxter_drl.ros1.messages import get_ros1_name
from baxter_drl.ros1.network import TIMEOUT, LinkError, Peer, find_local_address
from baxter_drl.ros1.publications import Publications
from baxter_drl.ros1.subscription import Callback, Subscription

_Reply = tuple[int, str, object]
_CLOSING_TIMEOUT = 0.3  # s


class _RequestHandler(SimpleXMLRPCRequestHandler):
    timeout = TIMEOUT


class _Server(socketserver.ThreadingMixIn, SimpleXMLRPCServer):
    daemon_threads = True
    request_queue_size = 64  # the robot's nodes call for every topic at once


class Session:
    """Each session has new ports, so that the robot's nodes connect to it afresh."""

    def __init__(
        self,
        master: Peer,
        published_types: Mapping[str, str],
        subscribed_types: Mapping[str, tuple[str, Callback]],
    ) -> None:
        """Both mappings are by topic. Nothing is registered yet."""
        self.master = master
        self.address = find_local_address(master.address)
        self._published_types = published_types
        self.publications = Publications(master.caller_id, self.address, published_types)
        self.subscriptions = {
            topic: Subscription(master.caller_id, topic, *arguments)
            for topic, arguments in subscribed_types.items()
        }
        self._server = _Server((self.address, 0), _RequestHandler, logRequests=False)
        self._uri = f"http://{self.address}:{self._server.server_address[1]}/"
        methods: dict[str, Any] = {
            "requestTopic": self._handle_topic_request,
            "publisherUpdate": self._handle_publisher_update,
            "getPid": lambda _: (1, "", os.getpid()),
        }
        for name, method in methods.items():
            self._server.register_function(method, name)
        threading.Thread(target=self._server.serve_forever, args=[0.1], daemon=True).start()

    def register_topics(self) -> None:
        """Register every topic, and connect to the present publishers."""
        call_method = self.master.call_method
        for topic, type_name in self._published_types.items():
            call_method("registerPublisher", topic, get_ros1_name(type_name), self._uri)
        for topic, subscription in self.subscriptions.items():
            ros1_name = get_ros1_name(subscription.type_name)
            uris = call_method("registerSubscriber", topic, ros1_name, self._uri)
            # An update from the master may have overtaken this reply.
            subscription.set_publishers(set(uris) - {self._uri}, keeps_others=True)

    def close(self) -> None:
        """Close every connection, and unregister if the master answers."""
        self.publications.close()
        for subscription in self.subscriptions.values():
            subscription.close()
        with contextlib.suppress(LinkError):
            for method, topics in (
                ("unregisterSubscriber", self.subscriptions),
                ("unregisterPublisher", self._published_types),
            ):
                for topic in topics:
                    self.master.call_method(method, topic, self._uri, timeout=_CLOSING_TIMEOUT)
        self._server.shutdown()
        self._server.server_close()

    def _handle_topic_request(self, _: str, topic: str, protocols: list[list[str]]) -> _Reply:
        if topic in self._published_types and ["TCPROS"] in [each[:1] for each in protocols]:
            return 1, "", ["TCPROS", self.address, self.publications.port]
        return 0, f"{topic} is not published, or not over these protocols", []

    def _handle_publisher_update(self, _: str, topic: str, uris: list[str]) -> _Reply:
        if subscription := self.subscriptions.get(topic):
            subscription.set_publishers(set(uris) - {self._uri})
        return 1, "", 0
