"""The calibration board, a printed sheet on the table: ArUco markers around the parts' start areas.

Points are in metres from the board's centre, along the base frame's x and y. On paper, x is up.
"""

import itertools

import cv2
import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.errors import UserError

_DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_250)
_MARKER_SIZE, PITCH, _BORDER = 0.036, 0.054, 0.02  # m
_MARGIN = np.array([0.1, 0.09])  # m of paper beyond the start areas
_CORNERS = np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]]) / 2  # clockwise from the top left


class CalibrationBoard:
    """The layout for one task."""

    def __init__(self, task: Task) -> None:
        areas = np.array([p.start.centre + _CORNERS * p.start.size for p in task.parts])
        low, high = areas.min((0, 1)) - _MARGIN, areas.max((0, 1)) + _MARGIN
        self.centre, self.size = (low + high) / 2, high - low  # the centre is in the base frame
        self.areas = areas - self.centre
        counts = (self.size - 2 * _BORDER - _MARKER_SIZE) // PITCH + 1
        positions = itertools.product(*((np.arange(n) - (n - 1) / 2) * PITCH for n in counts))
        clearance = (_MARKER_SIZE + 0.01) / 2
        self.markers: Array = np.array(  # (n, 4, 2), by their ids
            [
                position + _CORNERS * _MARKER_SIZE
                for position in map(np.array, positions)
                if not any(
                    ((position > a[2] - clearance) & (position < a[0] + clearance)).all()
                    for a in self.areas
                )
            ]
        )
        if not 8 <= len(self.markers) <= len(_DICTIONARY.bytesList):
            raise UserError("no sheet fits these start areas: bring them within 0.5 x 1.2 m")

    def render_markers(self, pixels_per_metre: int) -> Array:
        """Return an (H, W) uint8 image of the markers, as printed."""
        image = np.full((self.size * pixels_per_metre).round().astype(int), 255, np.uint8)
        side = round(_MARKER_SIZE * pixels_per_metre)
        for number, corners in enumerate(self.markers):
            row, column = ((self.size / 2 - corners[0]) * pixels_per_metre).round().astype(int)
            marker = _DICTIONARY.generateImageMarker(number, side)
            image[row : row + side, column : column + side] = marker
        return image

    def detect_markers(self, image: Array) -> tuple[Array, Array]:
        """Return the marker corners in `image`: (n, 2) on the board, and (n, 2) in pixels."""
        parameters = cv2.aruco.DetectorParameters()
        parameters.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
        corners, ids, _ = cv2.aruco.ArucoDetector(_DICTIONARY, parameters).detectMarkers(image)
        numbers = np.array([] if ids is None else ids, int).ravel()
        known = numbers < len(self.markers)
        pixels = np.array(corners, float).reshape(-1, 4, 2)[known]
        return self.markers[numbers[known]].reshape(-1, 2), pixels.reshape(-1, 2)
