"""Writes a camera's images as H.264, nearly without loss and for random access."""

from pathlib import Path
from typing import Any

import av

from baxter_drl.arrays import Array
from baxter_drl.robot.constants import TICK

FRAME_RATE = round(1 / TICK)
_PIXEL_FORMAT = "yuv444p"  # halving the colours' resolution would blur images this small
_KEYFRAME_PERIOD = 2
_QUALITY = 12  # x264's constant rate factor


def describe_video(pixels: int) -> dict[str, object]:
    """Return a LeRobot feature's `info`, for square images with a side of `pixels`."""
    properties = {
        "height": pixels,
        "width": pixels,
        "channels": 3,
        "fps": FRAME_RATE,
        "codec": "h264",
        "pix_fmt": _PIXEL_FORMAT,
        "g": _KEYFRAME_PERIOD,
        "crf": _QUALITY,
    }
    flags = {"has_audio": False, "is_depth_map": False}
    return {f"video.{name}": value for name, value in properties.items()} | flags


class Mp4Writer:
    """The file is complete once it is closed."""

    def __init__(self, path: Path, pixels: int) -> None:
        self._container = av.open(str(path), "w")
        options = {
            "crf": str(_QUALITY),
            "g": str(_KEYFRAME_PERIOD),
            "bf": "0",
            "preset": "veryfast",
        }
        properties: dict[str, Any] = {"width": pixels, "height": pixels, "pix_fmt": _PIXEL_FORMAT}
        self._stream = self._container.add_stream("libx264", FRAME_RATE, options, **properties)
        self.frame_count = 0

    def add_frame(self, rgb: Array) -> None:
        """Append an (H, W, 3) uint8 image."""
        frame = av.VideoFrame.from_ndarray(rgb, "rgb24")
        frame.pts = self.frame_count
        self._container.mux(self._stream.encode(frame))
        self.frame_count += 1

    def close(self) -> None:
        """Flush the encoder, and finish the file."""
        self._container.mux(self._stream.encode())
        self._container.close()
