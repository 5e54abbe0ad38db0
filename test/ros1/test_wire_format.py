import socket
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore

from baxter_drl.errors import UserError
from baxter_drl.robot import conventions
from baxter_drl.ros1 import messages, tcpros
from baxter_drl.ros1.network import LinkError, normalize_uri

MD5_SUMS = {  # of Rethink's SDK 1.2.0 and of ROS 1; real robots report the same for their states
    "AssemblyState": "356d9dd237ce73b2667da9235f541933",
    "CollisionAvoidanceState": "30f5cb8ae019f1ffe8b599e6d2e589c7",
    "CollisionDetectionState": "7bde38c182b4d08fdc0635b116f65d04",
    "DigitalIOState": "29d0be3859dae81a66b28f167ecec98c",
    "EndEffectorCommand": "c003234e90416f2ca02ac7837c42cbb7",
    "EndEffectorState": "ade777f069d738595bc19e246b8ec7a0",
    "EndpointState": "44bea01d596ff699fa1447bec34167ac",
    "JointCommand": "19bfec8434dd568ab3c633d187c36f2e",
    "CameraInfo": "c9a58c1b0b154e0e6da7578cb991d214",
    "Image": "060021388200f6f0f447d0fcd9c64743",
    "JointState": "3066dcd76a6cfaef579bd0f34173e9fd",
    "Bool": "8b94c1b53db61fb6aed406028ad6332a",
    "Float64": "fdb28210bfa9d7c91146260178d9a584",
}


def test_every_type_has_the_robots_md5_sum():
    names = {*conventions.STATE_TYPES.values(), *conventions.COMMAND_TYPES.values()}
    assert {n.split("/")[2]: messages.describe_type(n)["md5sum"] for n in names} == MD5_SUMS


@given(st.text("abc", max_size=9), st.text("abc", max_size=9), st.binary())
@settings(deadline=None)
def test_an_image_is_converted_as_any_other_message(frame_id, encoding, pixels):
    name = "sensor_msgs/msg/Image"
    data = struct.pack("<3I", 1, 2, 3) + tcpros.encode_frame(frame_id.encode())
    data += struct.pack("<2I", 4, 5) + tcpros.encode_frame(encoding.encode())
    data += struct.pack("<BI", 0, 6) + tcpros.encode_frame(pixels)
    expected = get_typestore(Stores.ROS2_JAZZY).ros1_to_cdr(data, name)
    assert messages.convert_to_cdr(memoryview(data), name) == expected
    with pytest.raises(SerdeError):
        messages.convert_to_cdr(data[:-1], name)


@given(st.dictionaries(st.text("abc_"), st.text(st.characters(codec="utf-8"))))
def test_a_header_arrives_as_it_was_sent(fields):
    sender, receiver = socket.socketpair()
    with sender, receiver:
        tcpros.send_header(sender, fields)
        assert tcpros.receive_header(receiver) == fields


@pytest.mark.parametrize(
    ("data", "error"), [(struct.pack("<I", 2**31), LinkError), (b"\5\0\0\0ab", ConnectionError)]
)
def test_a_huge_or_truncated_message_is_refused(data, error):
    sender, receiver = socket.socketpair()
    with receiver:
        with sender:
            sender.sendall(data)
        with pytest.raises(error):
            tcpros.receive_frame(receiver)


@pytest.mark.parametrize(
    "text", ["baxter.local", " HTTP://Baxter.local:11311/ ", "baxter.local:11311"]
)
def test_a_uri_is_taken_as_people_type_it(text):
    assert normalize_uri(text) == "http://baxter.local:11311"


@pytest.mark.parametrize(
    "text", ["", "https://a", "a:port", "a:99999", "a b", "a/b", "u@a", "[::1]"]
)
def test_another_text_is_refused(text):
    with pytest.raises(UserError, match="http://HOST:11311"):
        normalize_uri(text)
