"""A hand camera as Baxter has it: a crop of a wide sensor, with its lens's distortion."""

import functools
import math

import cv2
import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Camera
from baxter_drl.robot.conventions import compute_image_matrix
from baxter_drl.task.camera import compute_intrinsics

SENSOR = (1280, 800)
MODES = (SENSOR, (960, 600), (640, 400), (480, 300), (384, 240), (320, 200))
SENSOR_MATRIX = np.array([[403.0, 0, 651.3], [0, 403.0, 405.8], [0, 0, 1]])
DISTORTION = np.array([0.029, -0.084, -0.001, 0.003, 0.033])


def create_wide_camera(mode: tuple[int, int], focal_length: float) -> Camera:
    """Return the camera that the simulator renders for `mode`. `focal_length` is in pixels."""
    half_view = 1.12 * mode[0] / 2 / SENSOR_MATRIX[0, 0]  # a tangent, with room for the distortion
    pixels = 16 * round(focal_length * half_view / 8)
    return Camera.model_construct(
        pixels=pixels, view_degrees=2 * math.degrees(math.atan(half_view))
    )


class BaxterCamera:
    """One mode, whose `size` is its width and height."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size = size
        self.offset = (SENSOR[0] - size[0]) // 2, (SENSOR[1] - size[1]) // 2
        self.matrix = compute_image_matrix(SENSOR_MATRIX, self.offset, (0, 0))
        self._maps = functools.cache(self._compute_maps)

    def capture_image(self, rendered: Array, wide_camera: Camera) -> Array:
        """Return this mode's BGRA image, for the RGB image that `wide_camera` has `rendered`."""
        bgra, maps = cv2.cvtColor(rendered, cv2.COLOR_RGB2BGRA), self._maps(wide_camera)
        return cv2.remap(bgra, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def _compute_maps(self, wide_camera: Camera) -> tuple[Array, Array]:
        """Return where each pixel's ray meets the rendered image, from a coarse grid."""
        width, height = self.size
        coarse = np.mgrid[: height // 4, : width // 4][::-1].transpose(1, 2, 0) * 4 + 1.5
        wide_matrix = compute_intrinsics(wide_camera)
        rays = cv2.undistortPoints(coarse.reshape(-1, 1, 2), self.matrix, DISTORTION, P=wide_matrix)
        grid = cv2.resize(rays.reshape(coarse.shape).astype(np.float32), self.size)
        return cv2.convertMaps(grid[..., 0], grid[..., 1], cv2.CV_16SC2)
