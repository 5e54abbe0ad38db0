"""What the cameras see besides the poses: colours, light, scenery and the sensor's response."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from baxter_drl.arrays import Array, ArrayBatch
from baxter_drl.config.task import MIN_COLOUR_DISTANCE, Task
from baxter_drl.geometry.transforms import compose_transforms, compute_norm, create_pose
from baxter_drl.robot.response import TRAINING_RANGE_SCALE
from baxter_drl.sim.randomization.generators import BatchGenerator, Stream
from baxter_drl.sim.randomization.scenery import sample_training_scenery
from baxter_drl.task.camera import compute_mount_errors

_COLOUR_CANDIDATE_COUNT = 12


@dataclass(frozen=True)
class Appearance(ArrayBatch):
    """For N environments. Colours are red, green and blue from 0 to 1."""

    table_colour: Array  # (N, 3)
    part_colours: Array  # (N, 2, 3)
    light_direction: Array  # (N, 3)
    scenery: Array  # (N,) objects: a `Scenery`, or None
    camera_errors: Array  # (N, 2, 4, 4) each camera in its nominal frame
    # Applied to the image, in the same way for both simulators.
    brightness: Array  # (N,)
    vignetting: Array  # (N,) the fraction of the cos⁴ law's exponent
    noise_std: Array  # (N,) of 255; no live camera repeats a frame exactly
    blur_std: Array  # (N,) pixels
    gamma: Array  # (N,)
    white_balance: Array  # (N, 2, 3) each camera's gains
    flicker_std: Array  # (N,) of the exposure, from frame to frame
    # Only training varies these, and Gazebo ignores them.
    ambient: Array  # (N,)
    finger_colour: Array  # (N, 3)
    floor_colour: Array  # (N, 3)


def create_default_appearance(task: Task, count: int) -> Appearance:
    """Return the configured appearance, `count` times."""
    row = {
        "table_colour": task.table.colour,
        "part_colours": [part.colour for part in task.parts],
        "light_direction": (0.3, 0.2, -0.933),
        "scenery": None,
        "camera_errors": compute_mount_errors(task),
        "brightness": 1.0,
        "vignetting": 0.0,
        "noise_std": 1.0,
        "blur_std": 0.0,
        "gamma": 1.0,
        "white_balance": np.ones((2, 3)),
        "flicker_std": 0.0,
        "ambient": 0.4,
        "finger_colour": (0.16, 0.16, 0.16),
        "floor_colour": (0.45, 0.45, 0.45),
    }
    return Appearance(**{name: np.array([value] * count) for name, value in row.items()})


def sample_rough_appearance(task: Task, rng: BatchGenerator, range_scale: float) -> Appearance:
    """Return the table colours, light, noise and camera errors of `rough`, at `range_scale`."""
    default = create_default_appearance(task, len(rng.generators))
    direction = np.insert(rng.sample_symmetric(0.8 * range_scale, 2), 2, -1, axis=1)
    grey = 0.55 + rng.sample_symmetric(0.3 * range_scale, 1)
    table_colour = (grey + rng.sample_symmetric(0.15 * range_scale, 3)).clip(0, 1)
    brightness = 0.875 + rng.sample_symmetric(0.475 * range_scale)
    noise_std = rng.sample_uniform(1, 5 * range_scale)
    errors = rng.sample_symmetric(range_scale * np.repeat([0.002, np.radians(1)], 3), 2, 6)
    return dataclasses.replace(
        default,
        table_colour=table_colour,
        light_direction=direction / compute_norm(direction)[:, None],
        brightness=brightness,
        vignetting=rng.sample_uniform(0, range_scale),
        noise_std=noise_std,
        camera_errors=compose_transforms(
            default.camera_errors, create_pose(errors[..., :3], errors[..., 3:])
        ),
    )


def sample_part_colours(table_colour: Array, rng: BatchGenerator) -> Array:
    """Return (N, 2, 3) colours, uniform among those that differ from the (N, 3) `table_colour`."""
    candidates = rng.sample_uniform(0, 1, 2, _COLOUR_CANDIDATE_COUNT, 3)
    distances = compute_norm(candidates - table_colour[:, None, None])
    choices = np.minimum(distances, MIN_COLOUR_DISTANCE).argmax(-1)
    return np.take_along_axis(candidates, choices[..., None, None], 2)[:, :, 0]


def sample_training_appearance(
    task: Task, parts: Array, seeds: Array, ticks: Array, any_colours: bool
) -> Appearance:
    """Return training's appearance for each episode's seed, from its step `ticks` on.

    The scenery keeps clear of the parts at their (N, 2, 4, 4) start poses.
    """
    keys = zip(seeds.tolist(), ticks.tolist(), strict=True)
    rng = BatchGenerator([seed, Stream.TRAINING_APPEARANCE, tick] for seed, tick in keys)
    rough = sample_rough_appearance(task, rng, TRAINING_RANGE_SCALE)
    # In colours that are raised to this power, edges and shading mix as real light does.
    power = np.where(rng.sample_flags(0.5), rng.sample_uniform(1, 2.2), 1)[:, None]
    any_colour = rng.sample_uniform(0.05, 0.9, 3)
    seen_colour = np.where(rng.sample_flags(0.7)[:, None], rough.table_colour, any_colour)
    table_colour = seen_colour**power
    scenery = np.full(len(seeds), None)
    for row in np.flatnonzero(rng.sample_flags(0.7)):
        generator = rng.generators[row]
        scenery[row] = sample_training_scenery(task, parts[row], table_colour[row], generator)
    part_colours = (rough.part_colours + rng.sample_symmetric(0.12, 2, 3)).clip(0, 1)
    if any_colours:
        is_recoloured = rng.sample_flags(0.8)[:, None, None]
        part_colours = np.where(is_recoloured, sample_part_colours(seen_colour, rng), part_colours)
    white_balance = (1 + rng.sample_symmetric(0.15, 1, 3)) * (1 + rng.sample_symmetric(0.1, 2, 1))
    return dataclasses.replace(
        rough,
        table_colour=table_colour,
        scenery=scenery,
        part_colours=part_colours ** power[:, None],
        ambient=rng.sample_uniform(0.2, 0.7),
        finger_colour=(rng.sample_uniform(0.03, 0.35, 1) + rng.sample_symmetric(0.03, 3)) ** power,
        floor_colour=(rng.sample_uniform(0.1, 0.8, 1) + rng.sample_symmetric(0.1, 3)) ** power,
        blur_std=np.maximum(rng.sample_uniform(-0.3, 0.8), 0),
        gamma=np.exp(rng.sample_symmetric(0.35)) / power[:, 0],
        white_balance=white_balance,
        flicker_std=0.05 * rng.sample_flags(0.3),
    )
