"""What surrounds the parts: the table's texture, distractors, shadows and a lamp."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.geometry.transforms import compute_norm, create_pose
from baxter_drl.sim.randomization import textures
from baxter_drl.task.parts.factory import get_geometry

MAX_DISTRACTORS = 10
SUN_SCALE_WITH_LAMP = 0.4  # of the sun's usual intensity
LAMP_CONE = 0.8  # rad, from the axis to the edge
_PART_CLEARANCE = 0.035  # m between a distractor and a part, which may be nudged
_CANDIDATE_COUNT = 12  # positions that are tried for each distractor
_PLACEMENT_SAMPLE_COUNT = 2 * _CANDIDATE_COUNT + 4  # those positions, a yaw and a colour


@dataclass(frozen=True)
class Distractor:
    """An object on the table. The cameras see it, and nothing collides with it."""

    shape: str  # box, cylinder or sphere
    size: Array  # (3,) m; a cylinder's axis is z
    pose: Array  # (4, 4), with z measured from the table's top
    colour: Array  # (3,)


@dataclass(frozen=True)
class Lamp:
    """A spot light, in the base frame."""

    position: Array
    direction: Array
    colour: Array


@dataclass(frozen=True)
class Scenery:
    """One environment's surroundings."""

    texture: Array  # (textures.SIZE, textures.SIZE, 3) uint8, over the whole table
    distractors: list[Distractor]
    has_shadows: bool
    lamp: Lamp | None = None


def sample_training_scenery(task: Task, parts: Array, colour: Array, rng: Generator) -> Scenery:
    """Return a pattern around the table's `colour`, boxes, and sometimes the sun's shadows."""
    draw_texture = textures.TRAINING[rng.integers(len(textures.TRAINING))]
    texture = draw_texture(rng, colour, rng.uniform(0.1, 0.6))
    count = int(rng.integers(MAX_DISTRACTORS))
    sizes = rng.uniform((0.02, 0.005, 0.003), (0.12, 0.06, 0.045), (count, 3))
    samples = rng.random((count, _PLACEMENT_SAMPLE_COUNT))
    distractors = _create_distractors(task, parts, ["box"] * count, sizes, np.zeros(count), samples)
    return Scenery(texture, distractors, has_shadows=rng.random() < 0.12)


def sample_unfamiliar_scenery(task: Task, parts: Array, rng: Generator) -> Scenery:
    """Return what training never shows: real surfaces, round objects, and a coloured lamp."""
    texture = textures.UNFAMILIAR[rng.integers(len(textures.UNFAMILIAR))](rng)
    rows = []
    for name in rng.choice(["ball", "tin", "pen"], rng.integers(6, MAX_DISTRACTORS + 1)):
        diameter = rng.uniform(0.025, 0.05)
        thickness = rng.uniform(0.008, 0.016)
        shape_size_and_pitch = {
            "ball": ("sphere", (diameter,) * 3, 0),
            "tin": ("cylinder", (1.4 * diameter, 1.4 * diameter, rng.uniform(0.01, 0.045)), 0),
            "pen": ("cylinder", (thickness, thickness, 3 * diameter), np.pi / 2),
        }[name]
        rows.append((*shape_size_and_pitch, rng.random(_PLACEMENT_SAMPLE_COUNT)))
    shapes, sizes, pitches, samples = zip(*rows, strict=True)
    distractors = _create_distractors(
        task, parts, shapes, np.array(sizes), np.array(pitches), np.array(samples)
    )
    centre = np.array([*task.assembly.point[:2], task.table.height])
    offset = rng.uniform((-0.1, -0.5, 0.6), (0.6, 0.5, 0.9))
    warmth = rng.uniform(-0.3, 0.3)
    colour = np.array([1 + warmth, 1, 1 - warmth]) / (1 + abs(warmth))
    lamp = Lamp(centre + offset, -offset / np.linalg.norm(offset), colour)
    return Scenery(texture, distractors, has_shadows=True, lamp=lamp)


def _create_distractors(
    task: Task, parts: Array, shapes: Sequence[str], sizes: Array, pitches: Array, samples: Array
) -> list[Distractor]:
    """Place D objects under the workspace, clear of the (2, 4, 4) `parts` where that is possible.

    `pitches` are 0, or a right angle for an object on its side. `samples` are uniform from 0 to 1.
    """
    extents = np.where(pitches[:, None] > 0, sizes[:, ::-1], sizes)
    part_points = np.concatenate(
        [
            part.vertices @ pose[:2, :3].T + pose[:2, 3]
            for part, pose in zip(get_geometry(task).parts, parts, strict=True)
        ]
    )
    low, high = np.array([task.workspace.low[:2], task.workspace.high[:2]])
    candidates = low + (high - low) * samples[:, :-4].reshape(-1, _CANDIDATE_COUNT, 2)
    clearances = compute_norm(candidates[:, :, None] - part_points).min(-1)
    required = _PART_CLEARANCE + compute_norm(extents[:, :2]) / 2
    choices = np.minimum(clearances, required[:, None]).argmax(1)
    positions = np.column_stack([candidates[np.arange(len(sizes)), choices], extents[:, 2] / 2])
    poses = create_pose(positions, np.column_stack([0 * pitches, pitches, np.pi * samples[:, -4]]))
    return list(map(Distractor, shapes, sizes, poses, samples[:, -3:]))
