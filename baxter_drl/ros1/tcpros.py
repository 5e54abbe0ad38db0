"""TCPROS: each message and each header field follows its length, a little-endian uint32."""

import socket
import struct
from collections.abc import Mapping
from urllib.parse import urlsplit

from baxter_drl.ros1.network import TIMEOUT, LinkError, Peer, resolve_host

MAX_FRAME_BYTES = 2**23  # twice Baxter's largest image
_LENGTH = struct.Struct("<I")


def encode_frame(data: bytes | memoryview) -> bytes:
    """Return `data` after its length."""
    return _LENGTH.pack(len(data)) + data


def receive_bytes(connection: socket.socket, count: int) -> memoryview:
    """Return exactly `count` bytes. Raises `ConnectionError` if the stream ends first."""
    remaining = data = memoryview(bytearray(count))
    while remaining:
        if not (received_count := connection.recv_into(remaining, 0, socket.MSG_WAITALL)):
            raise ConnectionError("the connection was closed")
        remaining = remaining[received_count:]
    return data


def receive_frame(connection: socket.socket) -> memoryview:
    """Return the next frame's content."""
    [length] = _LENGTH.unpack(receive_bytes(connection, _LENGTH.size))
    if length > MAX_FRAME_BYTES:
        raise LinkError(f"a message has {length:,} bytes, and the limit is {MAX_FRAME_BYTES:,}")
    return receive_bytes(connection, length)


def send_header(connection: socket.socket, fields: Mapping[str, str]) -> None:
    """Send a connection header."""
    encoded_fields = (encode_frame(f"{key}={value}".encode()) for key, value in fields.items())
    connection.sendall(encode_frame(b"".join(encoded_fields)))


def receive_header(connection: socket.socket) -> dict[str, str]:
    """Return the fields of a connection header."""
    data, fields = receive_frame(connection), {}
    while len(data) >= _LENGTH.size:
        end = _LENGTH.size + _LENGTH.unpack_from(data)[0]
        key, _, value = str(data[_LENGTH.size : end], errors="replace").partition("=")
        fields[key], data = value, data[end:]
    return fields


def open_connection(
    host: str, port: int, header: Mapping[str, str]
) -> tuple[socket.socket, dict[str, str]]:
    """Connect and exchange headers. Return the blocking socket, and the peer's header."""
    connection = socket.socket()
    try:
        connection.settimeout(TIMEOUT)
        connection.connect((resolve_host(host), port))
        send_header(connection, header)
        if error := (reply := receive_header(connection)).get("error"):
            raise LinkError(f"the robot refuses ({error:.300}): it needs software 1.2.0")
    except BaseException:
        connection.close()
        raise
    connection.settimeout(None)
    return connection, reply


def call_service(master: Peer, service: str, request: memoryview, timeout: float) -> memoryview:
    """Return the serialised response of `service`, within `timeout` seconds."""
    uri = urlsplit(master.call_method("lookupService", service))
    header = {"callerid": master.caller_id, "service": service, "md5sum": "*"}
    try:
        connection, _ = open_connection(str(uri.hostname), uri.port or 0, header)
        with connection:
            connection.settimeout(timeout)
            connection.sendall(encode_frame(request))
            [has_succeeded], response = receive_bytes(connection, 1), receive_frame(connection)
    except OSError as error:
        raise LinkError(f"{service} did not answer ({error})") from None
    if not has_succeeded:
        raise LinkError(f"{service} failed: {str(response, errors='replace'):.200}")
    return response
