"""Writes a video of one frame a tick, as WebM. VP8 encodes twelve times as fast as VP9."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from baxter_drl.arrays import Array

_FRAME_RATE = 10


def combine_views(overview: Array, hand_images: Sequence[Array] | Array) -> Array:
    """Return a frame with the left and the right hand camera's image beside the `overview`."""
    size = len(overview) // 2, len(overview)
    hands = cv2.resize(np.vstack(list(hand_images)), size, interpolation=cv2.INTER_NEAREST)
    return np.hstack([overview, hands])


class VideoWriter:
    """The file appears when it is closed, if it has a frame."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._temporary_path = path.with_name(f".{path.name}")
        self._writer: cv2.VideoWriter | None = None

    def add_frame(self, rgb: Array) -> None:
        """Append an (H, W, 3) uint8 image."""
        if not self._writer:
            codec, size = cv2.VideoWriter.fourcc(*"VP80"), rgb.shape[1::-1]
            with _suppress_stderr():  # OpenCV warns that WebM has no codec tags
                self._writer = cv2.VideoWriter(str(self._temporary_path), codec, _FRAME_RATE, size)
            if not self._writer.isOpened():
                raise OSError(f"OpenCV cannot write {self._path}")
        self._writer.write(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))

    def close(self) -> None:
        """Finish the file."""
        if self._writer:
            self._writer.release()
            self._temporary_path.replace(self._path)


@contextlib.contextmanager
def _suppress_stderr() -> Iterator[None]:
    with open(os.devnull, "wb") as null_device, open(os.dup(2), "wb") as saved_stderr:
        os.dup2(null_device.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(saved_stderr.fileno(), 2)
