"""Samples episodes from their seeds: where the parts start, and how imperfect the robot is."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from baxter_drl.arrays import Array, ArrayBatch
from baxter_drl.config.task import TABLE_HEIGHT_TOLERANCE, Task
from baxter_drl.geometry.transforms import Z_AXIS, create_rotation
from baxter_drl.robot import kinematics
from baxter_drl.robot.constants import JOINT_COUNT, TICK
from baxter_drl.robot.inverse_kinematics import compute_start_angles
from baxter_drl.robot.response import MEASUREMENT_MARGINS, ROUGH_MAXIMA, TRAINING_RANGE_SCALE
from baxter_drl.sim.randomization.appearance import (
    Appearance,
    create_default_appearance,
    sample_part_colours,
    sample_rough_appearance,
    sample_training_appearance,
)
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.sim.randomization.generators import BatchGenerator, Stream
from baxter_drl.sim.randomization.scenery import sample_unfamiliar_scenery
from baxter_drl.task.parts.factory import get_geometry

NUDGE_DISTANCE = 0.03  # m
# Half-widths in m and rad. Each range is at least as wide as that of four measured mounts' errors
# from the nominal one.
_MOUNT_ERRORS = np.array([0.001, 0.0006, 0.0054, 0.0051, 0.0052, 0.007])


@dataclass(frozen=True)
class EpisodeParameters(ArrayBatch):
    """The physical parameters of N episodes. Lengths are in metres and angles in radians."""

    seed: Array  # (N,) Python integers, of any size
    angles: Array  # (N, 2, 7) true start angles, apart from the effect of `mount_errors`
    parts: Array  # (N, 2, 4, 4) start poses
    fixtures: Array  # (N, 2, 4, 4); the workcell sets them to `parts`, before `start_progress`
    gaps: Array  # (N, 2) between the finger pads at the start
    start_progress: Array  # (N,) from 0 to 1: see `start_states`
    table_height: Array  # (N,)
    table_offset: Array  # (N,) of the table that the limiter is told of, over `task.table.height`
    mount_errors: Array  # (N, 2, 6) of the arms, as shifts and rotation vectors
    joint_offsets: Array  # (N, 2, 7) the reading less the true angle
    velocity_gains: Array  # (N, 14)
    velocity_deadbands: Array  # (N, 14) rad/s, up to which a command counts as zero
    drifts: Array  # (N, 14) rad/s, under a command of zero
    backlashes: Array  # (N, 14)
    stiffness_scale: Array  # (N,) of the joints' springs
    dead_time: Array  # (N,) s, before a command takes effect
    lag: Array  # (N,) s, the time constant of the joint velocities
    image_age: Array  # (N,) ticks
    gap_offsets: Array  # (N, 2) the reading less the true gap
    gripper_speed: Array  # (N,) m/s of the gap
    dropped_frames: Array  # (N,) the fraction of ticks that get no new images
    nudge_heights: Array  # (N, 2) of a hand over the table, below which its part moves; or -inf
    nudge_shift: Array  # (N, 3)
    nudge_yaw: Array  # (N,)
    slips: Array  # (N, 2) by which each part tilts in its hand, once lifted
    appearance_period: Array  # (N,) ticks between changes to a new training appearance; 0 for none
    # Only training varies these, and Gazebo ignores them.
    pad_torsion: Array  # (N,) the torsional friction of the finger pads
    friction_scale: Array  # (N,)
    mass_scale: Array  # (N,) of the parts


def sample_episodes(
    task: Task, seeds: Array, conditions: Conditions, is_rendered: bool = True
) -> tuple[EpisodeParameters, Appearance]:
    """Return the episodes of (N,) `seeds`. A seed's layout is the same under all `conditions`.

    Without `is_rendered`, no scenery is generated, and the parameters are the same.
    """
    rng = BatchGenerator(seeds.tolist())
    parameters = _sample_layout(task, seeds, rng)
    if conditions.rough or conditions.randomize:
        range_scale = TRAINING_RANGE_SCALE if conditions.randomize else 1.0
        parameters, appearance = _sample_rough_robot(task, parameters, rng, range_scale)
    else:
        appearance = create_default_appearance(task, len(seeds))
    if conditions.randomize:
        parameters = _sample_training_variation(task, parameters, rng)
    if conditions.nudge:
        nudge_rng = BatchGenerator([seed, Stream.NUDGE] for seed in seeds.tolist())
        parameters = _sample_nudge(parameters, nudge_rng, np.full(len(seeds), NUDGE_DISTANCE))
    if conditions.randomize and is_rendered:
        ticks = np.zeros(len(seeds), int)
        appearance = sample_training_appearance(
            task, parameters.parts, seeds, ticks, conditions.colours
        )
    elif conditions.colours:
        colour_rng = BatchGenerator([seed, Stream.PART_COLOURS] for seed in seeds.tolist())
        appearance.part_colours[:] = sample_part_colours(appearance.table_colour, colour_rng)
    if conditions.unfamiliar and is_rendered:
        for row, seed in enumerate(seeds.tolist()):
            generator = np.random.default_rng([seed, Stream.UNFAMILIAR_SCENERY])
            scenery = sample_unfamiliar_scenery(task, parameters.parts[row], generator)
            appearance.scenery[row] = scenery
    return parameters, appearance


def _sample_layout(task: Task, seeds: Array, rng: BatchGenerator) -> EpisodeParameters:
    """Return the parameters of a perfect robot."""
    count, max_yaw = len(seeds), np.radians(task.difficulty.turn_degrees)
    samples = rng.sample_symmetric([0.5, 0.5, max_yaw], 2, 3)
    parts = create_rotation(Z_AXIS, get_geometry(task).start_yaws + samples[..., 2])
    areas = [part.start for part in task.parts]
    parts[..., :2, 3] = samples[..., :2] * [area.size for area in areas]
    parts[..., :2, 3] += [area.centre for area in areas]
    parts[..., 2, 3] = task.table.height
    return EpisodeParameters(
        seed=np.array(seeds.tolist(), object),
        angles=np.array([compute_start_angles(task)] * count),
        parts=parts,
        fixtures=parts.copy(),
        gaps=np.tile(get_geometry(task).grippers.open_gaps, (count, 1)),
        start_progress=np.zeros(count),
        table_height=np.full(count, task.table.height),
        table_offset=np.zeros(count),
        mount_errors=np.zeros((count, 2, 6)),
        joint_offsets=np.zeros((count, 2, 7)),
        velocity_gains=np.ones((count, JOINT_COUNT)),
        velocity_deadbands=np.zeros((count, JOINT_COUNT)),
        drifts=np.zeros((count, JOINT_COUNT)),
        backlashes=np.zeros((count, JOINT_COUNT)),
        stiffness_scale=np.ones(count),
        dead_time=np.zeros(count),
        lag=np.zeros(count),
        image_age=np.full(count, round(task.dynamics.image_latency / TICK) if task.dynamics else 0),
        gap_offsets=np.zeros((count, 2)),
        gripper_speed=np.full(count, 0.1),
        dropped_frames=np.zeros(count),
        nudge_heights=np.full((count, 2), -np.inf),
        nudge_shift=np.zeros((count, 3)),
        nudge_yaw=np.zeros(count),
        slips=np.zeros((count, 2)),
        appearance_period=np.zeros(count, int),
        pad_torsion=np.full(count, 0.01),
        friction_scale=np.ones(count),
        mass_scale=np.ones(count),
    )


def _sample_rough_robot(
    task: Task, perfect: EpisodeParameters, rng: BatchGenerator, range_scale: float
) -> tuple[EpisodeParameters, Appearance]:
    # The order of the samples defines the evaluation episodes of `rough`.
    joint_offsets = rng.sample_normal(0.006 * range_scale, 2, 7)
    table_error = rng.sample_symmetric(0.003 * range_scale)
    appearance = sample_rough_appearance(task, rng, range_scale)
    parts = perfect.parts.copy()
    parts[..., 2, 3] += table_error[:, None]
    parameters = dataclasses.replace(
        perfect,
        angles=perfect.angles - joint_offsets,
        parts=parts,
        table_height=perfect.table_height + table_error,
        joint_offsets=joint_offsets,
        velocity_gains=1 + rng.sample_symmetric(0.15 * range_scale, JOINT_COUNT),
        lag=rng.sample_uniform(0, ROUGH_MAXIMA["lags"] * range_scale),
        image_age=rng.sample_integers(2),
        gap_offsets=rng.sample_symmetric(0.002 * range_scale, 2),
        dead_time=rng.sample_uniform(0, ROUGH_MAXIMA["dead_times"] * range_scale),
        velocity_deadbands=rng.sample_uniform(
            0, ROUGH_MAXIMA["deadbands"] * range_scale, JOINT_COUNT
        ),
        backlashes=rng.sample_uniform(0, 0.008 * range_scale, JOINT_COUNT),
        drifts=rng.sample_symmetric(0.001 * range_scale, JOINT_COUNT),
        stiffness_scale=2 ** rng.sample_symmetric(range_scale),
        mount_errors=rng.sample_symmetric(_MOUNT_ERRORS * range_scale, 2, 6),
    )
    if not task.dynamics:
        return parameters, appearance
    margins = {key: margin * range_scale for key, margin in MEASUREMENT_MARGINS.items()}
    return dataclasses.replace(
        parameters,
        velocity_gains=1 + rng.sample_symmetric(margins["gains"], JOINT_COUNT),
        lag=rng.sample_symmetric(margins["lags"]),
        dead_time=rng.sample_symmetric(margins["dead_times"]),
        velocity_deadbands=rng.sample_symmetric(margins["deadbands"], JOINT_COUNT),
        image_age=parameters.image_age + int(task.dynamics.image_latency / TICK),
    ), appearance


def _sample_nudge(
    parameters: EpisodeParameters, rng: BatchGenerator, distances: Array
) -> EpisodeParameters:
    directions = rng.sample_uniform(0, 2 * np.pi)
    shifts = np.column_stack([np.cos(directions), np.sin(directions), 0 * directions])
    is_nudged = rng.sample_integers(2)[:, None] == np.arange(2)
    return dataclasses.replace(
        parameters,
        nudge_heights=np.where(is_nudged, rng.sample_uniform(0.08, 0.12, 1), -np.inf),
        nudge_shift=distances[:, None] * shifts,
        nudge_yaw=0 * directions,
    )


def _sample_training_variation(
    task: Task, rough: EpisodeParameters, rng: BatchGenerator
) -> EpisodeParameters:
    nudged = _sample_nudge(rough, rng, rng.sample_uniform(0.01, 0.04))
    # Another workcell: its table is measured, so the limiter and the start pose follow it.
    table_offset = rng.sample_symmetric(TABLE_HEIGHT_TOLERANCE * TRAINING_RANGE_SCALE)
    links = kinematics.get_link_matrices(task.arm_mounts)
    frames = kinematics.compute_joint_frames(rough.angles, links)
    twists = np.zeros((len(table_offset), 2, kinematics.TWIST_SIZE))
    twists[..., :3] = table_offset[:, None, None] * frames[..., kinematics.HAND, 2, :3]
    angles = rough.angles + kinematics.compute_joint_velocities(twists, frames, 0 * rough.angles)
    parts = rough.parts.copy()
    parts[..., 2, 3] += table_offset[:, None]
    return dataclasses.replace(
        nudged,
        nudge_heights=np.where(rng.sample_flags(0.3)[:, None], nudged.nudge_heights, -np.inf),
        nudge_yaw=rng.sample_normal(0.1),
        table_offset=table_offset,
        table_height=rough.table_height + table_offset,
        parts=parts,
        angles=angles + rng.sample_normal(0.02, 2, 7),
        gripper_speed=rng.sample_uniform(0.07, 0.14),
        dropped_frames=0.15 * rng.sample_flags(0.2),
        slips=rng.sample_normal(0.03, 2) * rng.sample_flags(0.6)[:, None],
        pad_torsion=0.01 * 10 ** rng.sample_uniform(-1, 0),
        friction_scale=rng.sample_uniform(0.7, 1.3),
        mass_scale=2 ** rng.sample_uniform(-1, 1),
    )
