"""Start states from which part of the task is done, for a curriculum. Lengths are in metres.

They follow from the task's grasp, mating and meeting frames alone, and involve no action.
"""

import dataclasses

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.task import Task
from baxter_drl.geometry.transforms import (
    convert_from_pose_vector,
    convert_to_pose_vector,
    create_pose,
    invert_transform,
)
from baxter_drl.robot.inverse_kinematics import solve_inverse_kinematics
from baxter_drl.robot.kinematics import compute_hand_poses, get_link_matrices
from baxter_drl.sim.randomization.generators import BatchGenerator, Stream
from baxter_drl.sim.randomization.parameters import EpisodeParameters
from baxter_drl.task.parts.factory import get_geometry

# The values of `start_progress` at which each phase is complete. At 1, the parts are assembled.
_CENTRED, _LOWERED, _GRASPED, _LIFTED, _ALIGNED = 0.1, 0.2, 0.37, 0.5, 0.75
_ALIGNED_GAP = 0.04  # between the mating frames
_GRASP_ERRORS = np.array([0.004, 0, 0.003])  # half-widths, along the hand's axes
_MEETING_RANGE = 0.03  # half-width of the meeting point, along each axis
_MAX_OFFSET_SLOPE = 0.2  # of each part's offset from the axis, over the gap


def advance_start_states(task: Task, parameters: EpisodeParameters) -> EpisodeParameters:
    """Return `parameters` with the angles, gaps and parts of their `start_progress`.

    A row whose state is out of the arms' reach keeps its ordinary start.
    """
    rows = np.flatnonzero(parameters.start_progress)
    if not len(rows):
        return parameters
    advanced, is_reached = _advance_rows(task, parameters[rows])
    result = parameters[np.arange(len(parameters.seed))]
    result.set_rows(rows[is_reached], advanced[is_reached])
    return result


def _advance_rows(task: Task, starts: EpisodeParameters) -> tuple[EpisodeParameters, Array]:
    geometry, links = get_geometry(task), get_link_matrices(task.arm_mounts)
    rng = BatchGenerator([seed, Stream.START_STATE] for seed in starts.seed.tolist())
    progress = starts.start_progress

    def compute_fractions(start: float, end: float) -> Array:
        return np.interp(progress, (start, end), (0, 1))[:, None]

    gaps = _ALIGNED_GAP - (_ALIGNED_GAP + geometry.depth) * compute_fractions(_ALIGNED, 1)
    offsets = rng.sample_symmetric(_MAX_OFFSET_SLOPE, 2, 3) * np.maximum(gaps, 0)[..., None]
    offsets[..., 0] = -gaps / 2
    targets = geometry.approach_frames @ create_pose(offsets)
    targets = targets @ invert_transform(geometry.mating_frames)
    targets[..., :3, 3] += rng.sample_symmetric(_MEETING_RANGE, 1, 3)
    targets[..., 2, 3] += starts.table_height[:, None] - task.table.height
    parts = _interpolate_poses(
        starts.parts,
        targets,
        compute_fractions(_GRASPED, _ALIGNED),
        compute_fractions(_GRASPED + 0.02, _LIFTED),
    )
    # In two of three episodes, one hand already holds its part.
    is_ahead = rng.sample_integers(3)[:, None] == np.arange(2)
    centred, lowered, closed = (
        np.maximum(compute_fractions(*phase), is_ahead)
        for phase in ((0, _CENTRED), (0, _LOWERED), (_LOWERED, _GRASPED))
    )
    hands = _interpolate_poses(
        compute_hand_poses(starts.angles, links),
        parts @ geometry.grasp_frames @ create_pose(rng.sample_symmetric(_GRASP_ERRORS, 2, 3)),
        centred,
        lowered,
    )
    angles, is_reached = solve_inverse_kinematics(hands, starts.angles, links)
    advanced = dataclasses.replace(
        starts,
        angles=angles,
        parts=parts,
        gaps=starts.gaps + (geometry.grasp_widths - starts.gaps) * closed,
        nudge_heights=np.full_like(starts.nudge_heights, -np.inf),
        slips=starts.slips * (gaps > _ALIGNED_GAP / 4),
    )
    return advanced, np.asarray(is_reached.all(1))


def _interpolate_poses(
    starts: Array, ends: Array, fractions: Array, height_fractions: Array
) -> Array:
    """Return (N, 2, 4, 4) poses. The height has its own fractions of the way to `ends`."""
    steps = convert_to_pose_vector(invert_transform(starts) @ ends)
    poses = starts @ convert_from_pose_vector(steps * fractions[..., None])
    poses[..., 2, 3] = starts[..., 2, 3] + (ends - starts)[..., 2, 3] * height_fractions
    return poses
