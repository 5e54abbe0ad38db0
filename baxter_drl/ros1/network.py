"""Host names, sockets and XML-RPC calls, with errors that name the cause and the remedy."""

import contextlib
import fcntl
import http.client
import socket
import struct
import xmlrpc.client
from typing import Any
from urllib.parse import urlsplit
from xml.parsers.expat import ExpatError

from baxter_drl.errors import UserError

TIMEOUT = 2.0  # s for a connection or a reply
_DEFAULT_PORT = 11311


class LinkError(UserError):
    """A ROS 1 peer cannot be reached, or refuses."""


def normalize_uri(text: str) -> str:
    """Return `http://HOST:PORT`. The scheme and the master's default port may be left out."""
    text = text.strip()
    with contextlib.suppress(ValueError):
        parts = urlsplit(text if "//" in text else f"http://{text}")
        host, is_plain = parts.hostname or "", not (parts.path.strip("/") or parts.username)
        if parts.scheme == "http" and is_plain and host.encode("idna") and not {*host} & {*" :"}:
            return f"http://{host}:{parts.port or _DEFAULT_PORT}"
    raise UserError(f"'{text}' is no URI of a ROS 1 master: write http://HOST:{_DEFAULT_PORT}")


def resolve_host(host: str) -> str:
    """Return the IPv4 address of `host`."""
    try:
        return socket.gethostbyname(host)
    except (OSError, UnicodeError):
        raise LinkError(
            f"the robot's host name '{host}' does not resolve: install avahi-daemon and"
            f" libnss-mdns, or add the robot's address and '{host}' to /etc/hosts"
        ) from None


def find_local_address(remote_address: str) -> str:
    """Return this machine's address on the interface that leads to `remote_address`."""
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        try:
            probe.connect((remote_address, _DEFAULT_PORT))  # this sends nothing
        except OSError as error:
            raise LinkError(
                f"no interface leads to {remote_address} ({error.strerror}): check the cable,"
                " and that this machine has an address in the robot's network"
            ) from None
        return str(probe.getsockname()[0])


def interrupt_socket(connection: socket.socket) -> None:
    """Wake the thread that waits on `connection`."""
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


class _Transport(xmlrpc.client.Transport):
    def __init__(self, timeout: float) -> None:
        super().__init__()
        self._timeout = timeout

    def make_connection(self, host: Any) -> http.client.HTTPConnection:
        connection = super().make_connection(host)
        connection.timeout = self._timeout
        return connection


class Peer:
    """The XML-RPC interface of the master or of a node. Its name is resolved only once."""

    def __init__(self, uri: str, caller_id: str) -> None:
        self.uri = normalize_uri(uri)
        self.caller_id = caller_id
        parts = urlsplit(self.uri)
        self.address = resolve_host(str(parts.hostname))
        self._numeric_uri = f"http://{self.address}:{parts.port}/"

    def call_method(self, method: str, *arguments: object, timeout: float = TIMEOUT) -> Any:
        """Return the value of a successful reply, and else raise `LinkError`."""
        try:
            with xmlrpc.client.ServerProxy(self._numeric_uri, _Transport(timeout)) as proxy:
                code, message, value = getattr(proxy, method)(self.caller_id, *arguments)
        except OSError as error:
            cause = error.strerror or f"no reply in {timeout:g} s"
            raise LinkError(
                f"{self.uri} does not answer ({cause}): check the cable and the URI,"
                " and that the robot has booted"
            ) from None
        except (xmlrpc.client.Error, http.client.HTTPException, ExpatError, TypeError, ValueError):
            raise LinkError(f"{self.uri} does not speak ROS 1: check its port") from None
        if code != 1:
            raise LinkError(f"{self.uri} refused {method}: {message!s:.200}")
        return value


def count_queued_bytes(connection: socket.socket, request: int) -> int:
    """Return the unread bytes if `request` is FIONREAD, or the unacknowledged for TIOCOUTQ."""
    return int(struct.unpack("i", fcntl.ioctl(connection, request, bytes(4)))[0])
