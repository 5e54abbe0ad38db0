"""Measures the latency of images from their content, which no bridge can restamp.

Times are in ns. A thumbnail is a (24, 24, 3) float image, whose pixels average out the noise.
"""

import cv2
import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.robot import kinematics

_THUMBNAIL_SIZE = (24, 24)
_MIN_CHANGE = 8.0  # of 255, in one pixel of a thumbnail
_CANDIDATE_LATENCIES = np.arange(-100, 501, 10) * 1_000_000
_MIN_EXPLAINED_FRACTION = 0.45  # of the variance of the pixels that change
_MIN_IMAGE_COUNT = 5
_VISIBLE_TRAVEL = 0.01  # m of a hand, which moves the parts by over a pixel in its image


def create_thumbnail(image: Array) -> Array:
    """Return the thumbnail of an (H, W, 3) uint8 image."""
    return cv2.resize(image, _THUMBNAIL_SIZE, interpolation=cv2.INTER_AREA).astype(np.float32)


class FingerProbe:
    """Compares one gripper's reported position with its camera's view of the moving fingers."""

    def __init__(self) -> None:
        self._positions: dict[int, float] = {}  # by receive time, as are the thumbnails
        self._thumbnails: dict[int, Array] = {}

    def add_position(self, receive_time: int, position: float) -> None:
        """Record a gripper position, from 0 (open) to 255 (closed)."""
        self._positions[receive_time] = position

    def add_thumbnail(self, receive_time: int, thumbnail: Array) -> None:
        """Record the camera's view."""
        self._thumbnails[receive_time] = thumbnail

    def estimate_latency(self) -> int | None:
        """Return by how much the images trail the positions, or None if they do not follow them.

        It is the shift of the positions in time that explains most of the pixels' variance.
        """
        if len(self._thumbnails) < _MIN_IMAGE_COUNT:
            return None
        pixels = np.array([thumbnail.ravel() for thumbnail in self._thumbnails.values()])
        pixels = pixels[:, np.ptp(pixels, axis=0) > _MIN_CHANGE]
        pixels -= pixels.mean(0)
        times = np.array(list(self._thumbnails)) - _CANDIDATE_LATENCIES[:, None]
        positions = np.interp(times, list(self._positions), list(self._positions.values()))
        positions -= positions.mean(1, keepdims=True)
        positions /= np.linalg.norm(positions, axis=1, keepdims=True) + 1e-9
        explained = ((positions @ pixels) ** 2).sum(1)
        if explained.max() <= _MIN_EXPLAINED_FRACTION * (pixels**2).sum():
            return None
        return int(_CANDIDATE_LATENCIES[explained.argmax()])


class MotionOnsetMonitor:
    """Checks that each camera shows an episode's first motion in time.

    Only the first motion is sure to change an image, as the parts are then in view. Later, a
    camera may see nothing but a plain table.
    """

    def __init__(self, angles: Array) -> None:
        """`angles` are the 14 joint angles of the standing arms."""
        self._start_positions = _compute_hand_positions(angles)
        self._references: dict[int, Array] = {}  # by arm, as are the onset times
        self._onset_times: dict[int, int] = {}
        self._unconfirmed_arms = {0, 1}

    def find_late_camera(
        self, time: int, angles: Array, image_time: int, thumbnails: list[Array], max_delay: int
    ) -> int | None:
        """Return an arm whose image is unchanged `max_delay` after its hand moved, or None."""
        if not self._unconfirmed_arms:
            return None
        travels = np.linalg.norm(_compute_hand_positions(angles) - self._start_positions, axis=1)
        for arm in sorted(self._unconfirmed_arms):
            reference = self._references.setdefault(arm, thumbnails[arm])
            if abs(thumbnails[arm] - reference).max() > _MIN_CHANGE:
                self._unconfirmed_arms.remove(arm)
            elif travels[arm] > _VISIBLE_TRAVEL:
                onset_time = self._onset_times.setdefault(arm, time)
                if image_time - onset_time > max_delay:
                    return arm
        return None


def _compute_hand_positions(angles: Array) -> Array:
    return kinematics.compute_hand_poses(angles.reshape(2, 7), kinematics.get_link_matrices())[
        :, :3, 3
    ]
