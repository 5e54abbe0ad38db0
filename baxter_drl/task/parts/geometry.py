"""A task's geometry as data. Lengths are in metres, and frames are (4, 4) transforms.

A part's own frame rests on the table when the part does, with z up. A mating frame's x axis points
out of its part, along the direction of insertion.
"""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.geometry.pieces import MassProperties, Piece
from baxter_drl.geometry.transforms import (
    Z_AXIS,
    compute_yaw,
    create_pose,
    create_rotation,
    invert_transform,
)
from baxter_drl.robot.grippers import Grippers

PART_NAMES = ("socket", "peg")  # in the order of the arms
FACING = create_rotation(Z_AXIS, np.pi)  # from a mating frame to the one that it meets
PLASTIC_FRICTION = 0.4  # of one part on the other
_MEETING_RPY = (0, 0, -np.pi / 2)  # the socket points to the robot's right


@dataclass(frozen=True)
class Body:
    """One free rigid body, in its own frame."""

    name: str
    pieces: tuple[Piece, ...]  # for collisions
    visual_mesh: Array  # (T, 3, 3) triangles
    mass_properties: MassProperties


@dataclass(frozen=True)
class PartGeometry(Body):
    """A part. At the start, its frame and that of its fixture are the same."""

    vertices: Array  # (V, 3), whose convex hull is about that of the part
    grasp_frame: Array  # the hand's frame at a perfect grasp
    grasp_width: float
    mating_frame: Array
    fixture: Body | None = None


@dataclass(frozen=True)
class AssemblyGeometry:
    """Two parts, and how they join. Arrays have a leading axis for the two arms."""

    parts: tuple[PartGeometry, PartGeometry]
    grippers: Grippers
    meeting_frame: Array  # in the base: the first part's mating frame as the parts meet
    depth: float  # of insertion, from which the parts are assembled
    max_depth: float  # at which they bottom out
    clearance: float  # on each side
    lead_in: float  # the further offset on each side that a chamfer corrects
    standoff: float  # between the mating frames, from which the parts can pass each other
    capture_offset: float  # from the axis, within which an inserted part counts as engaged
    symmetry: int  # equivalent poses in one turn about the direction of insertion; 0 for any angle

    @functools.cached_property
    def bodies(self) -> tuple[Body, ...]:
        """Both parts, and then their fixtures."""
        return *self.parts, *(part.fixture for part in self.parts if part.fixture)

    @functools.cached_property
    def fixture_arms(self) -> list[int]:
        """The index of each fixture's part."""
        return [arm for arm, part in enumerate(self.parts) if part.fixture]

    @functools.cached_property
    def rest_heights(self) -> Array:
        """(2,) of each part's lowest point above the table, at the start."""
        return np.array([part.vertices[:, 2].min() if part.fixture else 0 for part in self.parts])

    @functools.cached_property
    def fixture_depths(self) -> Array:
        """(2,) by which each part must rise to be above all of its fixture."""
        tops = [
            part.fixture.visual_mesh[..., 2].max() if part.fixture else 0 for part in self.parts
        ]
        return tops - self.rest_heights

    @functools.cached_property
    def tops(self) -> Array:
        """(2,) of each part's highest point above the table, at the start."""
        return np.array([part.vertices[:, 2].max() for part in self.parts])

    @functools.cached_property
    def grasp_frames(self) -> Array:
        """(2, 4, 4), each in its part."""
        return np.array([part.grasp_frame for part in self.parts])

    @functools.cached_property
    def grasp_widths(self) -> Array:
        """(2,)"""
        return np.array([part.grasp_width for part in self.parts])

    @functools.cached_property
    def mating_frames(self) -> Array:
        """(2, 4, 4), each in its part."""
        return np.array([part.mating_frame for part in self.parts])

    @functools.cached_property
    def mating_frames_in_hands(self) -> Array:
        """(2, 4, 4), each in its hand's frame at a perfect grasp."""
        return invert_transform(self.grasp_frames) @ self.mating_frames

    @functools.cached_property
    def approach_frames(self) -> Array:
        """(2, 4, 4): both mating frames in the base, as the parts meet."""
        return np.array([self.meeting_frame, self.meeting_frame @ FACING])

    @functools.cached_property
    def start_yaws(self) -> Array:
        """(2,) in rad: the yaw at which each part on the table points at the other."""
        return compute_yaw(self.approach_frames @ invert_transform(self.mating_frames))


def compute_meeting_frame(task: Task) -> Array:
    """Return the (4, 4) `AssemblyGeometry.meeting_frame` of `task`."""
    return create_pose(np.add(task.assembly.point, (0, 0, task.table.height)), _MEETING_RPY)


def wrap_roll(roll: ArrayLike, symmetry: int) -> Array:
    """Return the angle from the nearest equivalent pose to each `roll`, in rad."""
    if not symmetry:
        return np.multiply(roll, 0)
    return np.add(roll, np.pi / symmetry) % (2 * np.pi / symmetry) - np.pi / symmetry
