"""The live view's server. `benchmarks.timing.web` attaches a real browser."""

import importlib.metadata
import re
import urllib.request

import msgspec
import psutil
import pytest
import zstandard
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from baxter_drl.web.server import LocalServer
from support import start_launch

PROTOCOLS = [f"viser-v{importlib.metadata.version('viser')}"]
# A browser counts as connected once it has sent its camera.
CAMERA_MESSAGE = msgspec.msgpack.encode(
    {
        "type": "ViewerCameraMessage",
        "wxyz": (1, 0, 0, 0),
        "position": (1, 0, 0),
        "fov": 1,
        "near": 0.1,
        "far": 9,
        "image_height": 9,
        "image_width": 9,
        "look_at": (0, 0, 0),
        "up_direction": (0, 0, 1),
    }
)


def read_payload(message):
    """viser compresses each batch of messages, behind a header."""
    return (
        zstandard.ZstdDecompressor()
        .decompressobj()
        .decompress(message[message.index(b"\x28\xb5\x2f\xfd") :])
    )


def test_a_launch_shows_the_workcell_and_its_state_on_loopback_only():
    with start_launch("sim_policy", "sim:=mujoco", "episodes:=99", "web:=true") as launch:
        line = next(line for line in launch.stderr if "Live view" in line)
        address = re.search(r"http://(127\.0\.0\.1:\d+)", line)[1]
        sockets = [
            c
            for child in psutil.Process(launch.pid).children()
            for c in child.net_connections("tcp")
        ]
        assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert opener.open(f"http://{address}").status == 200
        expected = {
            b"/table",
            b"MeshMessage",
            b"Left hand camera",
            b"guard: running",
            b"phase: carry",
        }
        with connect(
            f"ws://{address}", subprotocols=PROTOCOLS, max_size=None, proxy=None
        ) as client:
            client.send(CAMERA_MESSAGE)
            while expected:
                payload = read_payload(client.recv(60))
                expected = {text for text in expected if text not in payload}


def test_another_sites_page_is_refused_and_nothing_is_shared():
    server = LocalServer(0)
    try:
        options = {
            "uri": f"ws://127.0.0.1:{server.get_port()}",
            "subprotocols": PROTOCOLS,
            "proxy": None,
        }
        with connect(origin="http://localhost:9999", **options):
            pass
        for origin in ("https://example.invalid", "http://localhost.example.invalid"):
            with pytest.raises(InvalidStatus, match="403"):
                connect(origin=origin, **options)
        assert server.request_share_url() is None
    finally:
        server.stop()
