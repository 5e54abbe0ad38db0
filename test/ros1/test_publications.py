import contextlib
import socket
import struct
import time

from baxter_drl.ros1 import tcpros
from baxter_drl.ros1.publications import Publications

TYPES = dict.fromkeys(("/stalled", "/live"), "std_msgs/msg/Float64")
MESSAGE = b"\0\1\0\0" + struct.pack("<d", 1.0)  # in CDR


def connect_subscriber(publications, topic):
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
    connection.settimeout(5)
    connection.connect(("127.0.0.1", publications.port))
    tcpros.send_header(connection, {"callerid": "/robot", "topic": topic, "md5sum": "*"})
    tcpros.receive_header(connection)
    while not publications.list_subscribers(topic):
        time.sleep(0.001)
    return connection


def test_an_unacknowledged_frame_closes_its_connection_at_the_next_send_on_any_topic():
    with (
        contextlib.closing(Publications("/link", "127.0.0.1", TYPES)) as publications,
        connect_subscriber(publications, "/stalled"),
        connect_subscriber(publications, "/live") as live,
    ):
        for _ in range(300):  # more than the receive window, and less than the send buffer
            publications.send_message("/stalled", MESSAGE)
        for _ in range(2):
            time.sleep(0.3)
            publications.send_message("/live", MESSAGE)
            assert tcpros.receive_frame(live) == MESSAGE[4:]
        assert publications.list_subscribers("/stalled") == []
        assert publications.list_subscribers("/live") == ["/robot"]
