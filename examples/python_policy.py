"""A policy as a Python object: baxter-drl evaluate --policy python:examples.python_policy:Wave"""

import numpy as np

from baxter_drl.arrays import Array


class Wave:
    """Turns both wrists back and forth, in chunks of ten ticks."""

    def reset(self) -> None:
        """Called as each episode starts. It is optional."""
        self._velocity = 0.3  # rad/s

    def __call__(self, observation: dict[str, Array]) -> Array:
        """Take `left_image`, `right_image` and `joints`. Return (16,) or (T, 16) actions."""
        self._velocity *= -1
        actions = np.zeros((10, 16))
        actions[:, [6, 13]] = self._velocity
        return actions
