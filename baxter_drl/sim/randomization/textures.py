"""Textures of the table, as (SIZE, SIZE, 3) uint8: those of training, and unfamiliar ones."""

import string

import cv2
import numpy as np
from numpy.random import Generator

from baxter_drl.arrays import Array

SIZE = 256  # pixels over the whole table


def _sample_colour(rng: Generator, mean: Array, contrast: float) -> list[float]:
    """Return a colour from 0 to 255 that differs from `mean` mostly in lightness."""
    change = contrast * (rng.uniform(-1, 1) + rng.uniform(-0.6, 0.6, 3))
    return [*(255 * (mean + change)).clip(0, 255).tolist()]


def _fill_texture(colour: Array | list[float]) -> Array:
    return cv2.resize(np.array([[colour]], np.uint8), (SIZE, SIZE))


def _sample_noise(rng: Generator, rows: int, columns: int) -> Array:
    coarse = rng.standard_normal((rows, columns), np.float32)
    return cv2.resize(coarse, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC)


def _blend_colours(weights: Array, first: list[float], second: list[float]) -> Array:
    weights = weights.clip(0, 1).astype(np.float32)
    return cv2.blendLinear(_fill_texture(second), _fill_texture(first), weights, 1 - weights)


def draw_blotches(rng: Generator, colour: Array, contrast: float) -> Array:
    """Return smooth patches of two colours within `contrast` of `colour`."""
    rows, columns = np.exp(rng.uniform(1.5, np.log(SIZE), 2)).astype(int)
    weights = 0.5 + _sample_noise(rng, rows, columns) * rng.choice([0.25, 0.5, 3])
    return _blend_colours(
        weights, _sample_colour(rng, colour, contrast), _sample_colour(rng, colour, contrast)
    )


def draw_tiles(rng: Generator, colour: Array, contrast: float) -> Array:
    """Return rectangles of four colours within `contrast` of `colour`."""
    shape = np.exp(rng.uniform(0, 5, 2)).astype(int)
    palette = np.array([_sample_colour(rng, colour, contrast) for _ in range(4)], np.uint8)
    coarse = palette[rng.integers(len(palette), size=shape)]
    return cv2.resize(coarse, (SIZE, SIZE), interpolation=cv2.INTER_NEAREST)


def draw_strokes(rng: Generator, colour: Array, contrast: float) -> Array:
    """Return random lines over blotches."""
    texture = draw_blotches(rng, colour, contrast / 2)
    for start in rng.integers(SIZE, size=(rng.integers(10, 100), 2)):
        end = (start + rng.normal(size=2) * rng.choice([4, 15, 60])).astype(int)
        line_colour, width = (
            _sample_colour(rng, colour, 1.5 * contrast),
            int(rng.choice([1, 1, 2, 4, 10])),
        )
        cv2.line(texture, start.tolist(), end.tolist(), line_colour, width)
    return texture


def draw_wood(rng: Generator) -> Array:
    """Return wood grain."""
    rings = np.linspace(0, rng.uniform(150, 300), SIZE)[:, None] + 5 * _sample_noise(rng, 14, 4)
    light = 255 * np.array([0.85, 0.66, 0.42]) * rng.uniform(0.55, 1.1)
    grain = (0.5 + 0.5 * np.sin(rings)) ** 3 + 0.15 * _sample_noise(rng, SIZE, 12)
    return _blend_colours(grain, [*light], [*(light * (0.6, 0.5, 0.42))])


def draw_marble(rng: Generator) -> Array:
    """Return veined stone."""
    swirl = sum(_sample_noise(rng, 6 * 2**octave, 6 * 2**octave) / 2**octave for octave in range(5))
    stone, vein = rng.permutation([rng.uniform(190, 240), rng.uniform(50, 110)])
    return _blend_colours(np.exp(-6 * abs(np.sin(2 * swirl))), [stone] * 3, [vein] * 3)


def draw_cutting_mat(rng: Generator) -> Array:
    """Return a ruled cutting mat."""
    texture = _fill_texture(rng.choice([[25, 110, 75], [40, 45, 50], [30, 85, 120]]))
    pitch = int(rng.integers(4, 10))
    texture[::pitch] = texture[:, ::pitch] = 150, 180, 165
    texture[:: 5 * pitch] = texture[:, :: 5 * pitch] = 235, 225, 120
    return texture


def draw_newspaper(rng: Generator) -> Array:
    """Return lines of random text."""
    texture, size = _fill_texture([rng.uniform(190, 240)] * 3), rng.uniform(0.2, 0.4)
    for row in range(0, SIZE, round(30 * size)):
        text = "".join(rng.choice([*string.ascii_letters, *" " * 10], 100))
        cv2.putText(texture, text, (0, row), cv2.FONT_HERSHEY_SIMPLEX, size, (30,) * 3, 1)
    return texture


def draw_optical_table(rng: Generator) -> Array:
    """Return brushed steel with a grid of holes."""
    texture = _blend_colours(0.5 + 0.2 * _sample_noise(rng, 8, SIZE), [150] * 3, [195, 195, 205])
    for row in range(0, SIZE, 11):
        for column in range(0, SIZE, 7):
            cv2.ellipse(texture, (column, row), (1, 2), 0, 0, 360, (25,) * 3, cv2.FILLED)
    return texture


TRAINING = (draw_blotches, draw_tiles, draw_strokes)
UNFAMILIAR = (draw_wood, draw_marble, draw_cutting_mat, draw_newspaper, draw_optical_table)
