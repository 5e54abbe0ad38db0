"""Conversions between ROS messages and arrays."""

import array
import importlib
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, Quaternion
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from baxter_drl.arrays import Array
from baxter_drl.geometry.transforms import convert_to_quaternion
from baxter_drl.robot.images import decode_image


def import_type(type_name: str) -> Any:
    """Return the class of `package/msg/Type` or `package/srv/Type`."""
    module, _, name = type_name.replace("/", ".").rpartition(".")
    return getattr(importlib.import_module(module), name)


def convert_from_stamp(stamp: Time) -> int:
    """Return `stamp` in ns."""
    return int(stamp.sec * 10**9 + stamp.nanosec)


def convert_to_stamp(time: int) -> Time:
    """Return the stamp of `time` in ns."""
    return Time(sec=time // 10**9, nanosec=time % 10**9)


def convert_to_pose_message(transform: Array) -> Pose:
    """Return the message of a (4, 4) transform."""
    (x, y, z), (w, i, j, k) = transform[:3, 3].tolist(), convert_to_quaternion(transform).tolist()
    return Pose(position=Point(x=x, y=y, z=z), orientation=Quaternion(x=i, y=j, z=k, w=w))


def convert_to_image_message(pixels: Array, header: Header, encoding: str = "rgb8") -> Image:
    """Return the message of (H, W, channels) uint8 `pixels`."""
    height, width, channels = pixels.shape
    data = array.array("B")
    data.frombytes(np.ascontiguousarray(pixels).data.cast("B"))
    size = {"height": height, "width": width, "step": width * channels}
    return Image(header=header, encoding=encoding, data=data, **size)


def convert_from_image_message(image: Image) -> Array:
    """Return the (H, W, 3) uint8 RGB pixels of `image`."""
    pixels, rgb_channels = decode_image(image, "a topic of the graph")
    return pixels[..., rgb_channels]
