"""The simulated hand cameras of N environments, with their sensors, delays and dropped frames."""

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Camera
from baxter_drl.sim.protocol import Simulator
from baxter_drl.sim.randomization.appearance import Appearance
from baxter_drl.sim.randomization.generators import Stream
from baxter_drl.sim.randomization.parameters import EpisodeParameters
from baxter_drl.sim.randomization.sensor import SensorModel


class SimulatedCameras:
    """`images` holds the (N, 2, H, W, 3) uint8 images that the robot reports, updated in place."""

    def __init__(
        self,
        camera: Camera,
        simulator: Simulator,
        images: Array,
        substitute_episodes: list[Array] | None,
    ) -> None:
        """`substitute_episodes`, each (ticks, 2, H, W, 3), are shown instead of the true view."""
        self.images = images
        self._camera = camera
        self._simulator = simulator
        self._substitute_episodes = substitute_episodes
        # By the environment's index.
        self._sensors: dict[int, SensorModel] = {}
        self._noise_generators: dict[int, np.random.Generator] = {}
        self._drop_generators: dict[int, np.random.Generator] = {}
        self._recent_images: dict[int, list[Array]] = {}  # of each tick, the newest last

    def reset(self, indices: Array, seeds: Array, appearance: Appearance) -> None:
        """Start new episodes at `indices`."""
        for index, seed in zip(indices.tolist(), seeds.tolist(), strict=True):
            self._noise_generators[index] = np.random.default_rng([seed, Stream.SENSOR])
            self._drop_generators[index] = np.random.default_rng([seed, Stream.DROPPED_FRAMES])
        self.apply_appearance(indices, appearance)

    def apply_appearance(self, indices: Array, appearance: Appearance) -> None:
        """Change the sensors' response at `indices`."""
        for row, index in enumerate(indices.tolist()):
            self._sensors[index] = SensorModel(
                self._camera, appearance[row], self._noise_generators[index]
            )

    def capture_images(self, index: int) -> Array:
        """Return the (2, H, W, 3) images of the present state, with no delay."""
        return self._sensors[index].process_images(self._simulator.render_images(index))

    def update_images(self, index: int, tick: int, parameters: EpisodeParameters) -> None:
        """Update `images[index]` for `tick`. `parameters` covers all N environments."""
        if self._substitute_episodes:
            frames = self._substitute_episodes[
                parameters.seed[index] % len(self._substitute_episodes)
            ]
            self.images[index] = self._sensors[index].process_images(
                frames[min(tick, len(frames) - 1)]
            )
            return
        age = parameters.image_age[index]
        if tick == 0:
            recent = [self.capture_images(index)] * (age + 1)
        else:
            recent = self._recent_images[index]
            is_dropped = self._drop_generators[index].random() < parameters.dropped_frames[index]
            recent = [*recent[1:], recent[-1] if is_dropped else self.capture_images(index)]
        self._recent_images[index] = recent
        self.images[index] = recent[0]
