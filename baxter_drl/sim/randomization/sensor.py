"""What an imperfect camera does to a rendered image."""

import functools

import cv2
import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Camera
from baxter_drl.sim.randomization.appearance import Appearance
from baxter_drl.task.camera import compute_intrinsics

_NOISE_POOL_SIZE = 8  # images
_LEVELS = np.linspace(0, 1, 256)[None, :, None]


@functools.cache
def _get_noise_pool(image_size: int) -> Array:
    return np.random.default_rng(0).standard_normal(_NOISE_POOL_SIZE * image_size, np.float32)


@functools.cache
def _compute_log_falloff(camera: Camera) -> Array:
    """Return (H, W): the logarithm of cos⁴ of each pixel's angle from the optical axis."""
    matrix = compute_intrinsics(camera)
    squared_tangents = ((np.arange(camera.pixels) - matrix[0, 2]) / matrix[0, 0]) ** 2
    return -2 * np.log1p(squared_tangents + squared_tangents[:, None]).astype(np.float32)


class SensorModel:
    """Applies one environment's gamma, exposure, white balance, vignetting, blur and noise."""

    def __init__(self, camera: Camera, appearance: Appearance, rng: np.random.Generator) -> None:
        """`appearance` is one row, without the batch axis."""
        self._appearance = appearance
        self._rng = rng
        self._vignette = None
        if appearance.vignetting:
            gains = 255 * np.exp(_compute_log_falloff(camera) * float(appearance.vignetting))
            self._vignette = cv2.cvtColor(gains.astype(np.uint8), cv2.COLOR_GRAY2RGB)
        curve = _LEVELS**appearance.gamma * appearance.brightness
        curves = curve * appearance.white_balance[:, None, None]
        self._curves = (255 * curves).round().clip(0, 255).astype(np.uint8)

    def process_images(self, images: Array) -> Array:
        """Return what both cameras report for (2, H, W, 3) uint8 rendered `images`."""
        appearance, outputs = self._appearance, np.empty(images.shape, np.uint8)
        for image, curve, output in zip(images, self._curves, outputs, strict=True):
            cv2.LUT(image, curve, dst=output)
            if self._vignette is not None:
                cv2.multiply(output, self._vignette, output, 1 / 255)
            if appearance.blur_std:
                cv2.GaussianBlur(output, (3, 3), float(appearance.blur_std), dst=output)
            # A random window on a fixed pool, as fresh noise would cost a fifth of a step.
            start = self._rng.integers((_NOISE_POOL_SIZE - 1) * output.size)
            noise = _get_noise_pool(output.size)[start : start + output.size].reshape(output.shape)
            exposure = float(1 + appearance.flicker_std * self._rng.standard_normal())
            cv2.addWeighted(
                output, exposure, noise, float(appearance.noise_std), 0, output, cv2.CV_8U
            )
        return outputs
