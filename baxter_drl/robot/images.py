"""Decodes a camera's messages, from a live topic or from a bag."""

from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.errors import UserError
from baxter_drl.robot.conventions import compute_image_matrix

_RGB, _BGR = slice(3), slice(2, None, -1)
# Each encoding's bytes for a pixel, and either the channels that give RGB or OpenCV's conversion.
_ENCODINGS: dict[str, tuple[int, slice | int]] = {
    "bgra8": (4, _BGR),
    "bgr8": (3, _BGR),
    "rgba8": (4, _RGB),
    "rgb8": (3, _RGB),
    "mono8": (1, cv2.COLOR_GRAY2RGB),
    "yuv422": (2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2RGB_YUY2),
    "bayer_rggb8": (1, cv2.COLOR_BayerRGGB2RGB),
    "bayer_bggr8": (1, cv2.COLOR_BayerBGGR2RGB),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGBRG2RGB),
    "bayer_grbg8": (1, cv2.COLOR_BayerGRBG2RGB),
}


class ImageMessage(Protocol):
    """A `sensor_msgs/Image`."""

    height: int
    width: int
    step: int
    encoding: str
    data: Array


class CompressedImageMessage(Protocol):
    """A `sensor_msgs/CompressedImage`."""

    format: str
    data: Array


class _RegionOfInterest(Protocol):
    x_offset: int
    y_offset: int
    height: int
    width: int


class CameraInfoMessage(Protocol):
    """A `sensor_msgs/CameraInfo`."""

    height: int
    width: int
    d: Array
    k: Array
    p: Array
    binning_x: int
    binning_y: int
    roi: _RegionOfInterest


@dataclass(frozen=True)
class CameraFrame:
    """An upright image, with the intrinsics of its own pixels."""

    pixels: Array  # (H, W, 3 or 4) uint8
    matrix: Array  # (3, 3)
    distortion: Array  # OpenCV's coefficients
    # Selects red, green and blue. It is applied last, when the image is small.
    rgb_channels: slice


def decode_image(image: ImageMessage | CompressedImageMessage, source: str) -> tuple[Array, slice]:
    """Return (H, W, 3 or 4) uint8 pixels, and the slice of their channels that gives RGB.

    `source` names the topic or the bag in an error.
    """
    data = np.frombuffer(image.data, np.uint8)
    if hasattr(image, "format"):
        decoded = cv2.imdecode(data, cv2.IMREAD_COLOR) if len(data) else None
        if decoded is None:
            raise UserError(f"{source} has an image of format {image.format!r} that is damaged")
        return decoded, _BGR
    if image.encoding not in _ENCODINGS:
        raise UserError(
            f"{source} has images of encoding {image.encoding!r}: use {', '.join(_ENCODINGS)}"
        )
    channel_count, conversion = _ENCODINGS[image.encoding]
    row_size = image.width * channel_count
    if len(data) != image.height * image.step or not 0 < row_size <= image.step or not len(data):
        raise UserError(
            f"{source} has a damaged image: {len(data)} bytes for {image.width} x {image.height}"
            f" pixels of {image.encoding}, with a step of {image.step}"
        )
    pixels = data.reshape(image.height, -1)[:, :row_size].reshape(image.height, image.width, -1)
    if isinstance(conversion, slice):
        return pixels, conversion
    return cv2.cvtColor(pixels, conversion), _RGB


def decode_frame(
    image: ImageMessage | CompressedImageMessage, info: CameraInfoMessage, source: str
) -> CameraFrame:
    """Return the frame of `image` and its `info`. A mirrored or flipped camera's is made upright.

    Baxter reports a mirrored axis as a negative focal length in P, and leaves K as it is.
    """
    pixels, rgb_channels = decode_image(image, source)
    height, width, _ = pixels.shape
    region, binning = info.roi, (max(info.binning_x, 1), max(info.binning_y, 1))
    sizes = (info.width, info.height), (region.width // binning[0], region.height // binning[1])
    if (width, height) not in sizes or not (info.k[0] > 0 and info.k[4] > 0):
        raise UserError(
            f"the camera_info of {source} is for {info.width} x {info.height} pixels and a focal"
            f" length of {info.k[0]:g}, and its images have {width} x {height}:"
            " open the camera again"
        )
    if info.p[0] < 0:
        pixels = cv2.flip(pixels, 1)
    if info.p[5] < 0:
        pixels = cv2.flip(pixels, 0)
    matrix = compute_image_matrix(info.k, (region.x_offset, region.y_offset), binning)
    return CameraFrame(pixels, matrix, np.array(info.d), rgb_channels)
