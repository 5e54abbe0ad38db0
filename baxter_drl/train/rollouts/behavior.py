"""The behaviour of training episodes: who acts, and with which noise, errors and mistakes."""

from dataclasses import dataclass

import numpy as np

from baxter_drl.arrays import Array, ArrayBatch
from baxter_drl.envs.batched import BatchedEnv
from baxter_drl.task.terminations import ASSEMBLED
from baxter_drl.train.rollouts.pose_errors import compute_error_stds

_NOISE_CORRELATION = 0.7  # from one tick to the next
_ERROR_CORRELATION = 0.98
_WHITE_ERROR_SHARE = 0.35  # of an error's standard deviation
_ERROR_SCALES = (0.6, 1.4)  # the range of an episode's


@dataclass(frozen=True)
class ExplorationConfig:
    """How one round's episodes are driven. Each share is a fraction of the episodes."""

    uses_cameras: bool = False
    records_features: bool = False  # the image encoder's outputs, in place of the images
    action_std: tuple[float, ...] = ()  # of PPO's exploration; without it, the round is DAgger's
    teacher_share: float = 0.0  # driven by the expert or, with cameras, by the state policy
    action_noise: float = 0.0  # the largest correlated noise on a network's outputs
    pose_error: float = 1.0  # scales the simulated errors of the pose estimates
    insertion_error_share: float = 0.0  # in which the mating pose is at first far off
    grasp_error_share: float = 0.0  # in which a grasp pose is
    post_success_steps: int = 0  # because a robot's monitor takes a moment to report an assembly
    appearance_period: int = 0  # ticks between changes of appearance; 0 for none
    start_probabilities: tuple[float, ...] = (1.0,)  # by `curriculum.sample_start_progress`
    retry_share: float = 0.0  # which repeat one of `failures`
    failures: tuple[tuple[int, float], ...] = ()  # each a seed and a start progress


@dataclass(frozen=True)
class Behavior(ArrayBatch):
    """The behaviour of N episodes. Its arrays change in place as they advance."""

    follows_teacher: Array  # (N,) bool
    is_retry: Array  # (N,) bool
    noise_scale: Array  # (N,)
    noise: Array  # (N, 2, 7) an Ornstein-Uhlenbeck process of unit variance
    error_scale: Array  # (N,)
    errors: Array  # (N, 3, 6) another, which is slower
    mistakes: Array  # (N, 3, 6) gross errors of the part poses
    insertion_error_steps: Array  # (N,) that remain, with both parts carried
    grasp_error_ticks: Array  # (N,) from the episode's start
    post_success_steps: Array  # (N,) that remain

    def estimate_poses(self, env: BatchedEnv, rng: np.random.Generator) -> Array:
        """Return (N, 3, 6) part poses with errors like the cameras'. Call it once a step."""
        _advance_process(self.errors, _ERROR_CORRELATION, rng)
        errors = self.errors + _WHITE_ERROR_SHARE * rng.standard_normal(self.errors.shape)
        poses = env.situation.part_poses
        return poses + errors * compute_error_stds(poses) * self.error_scale[:, None, None]

    def pop_mistakes(self, env: BatchedEnv) -> Array:
        """Return the (N, 3, 6) gross errors that hold now. Call it once a step."""
        misses_grasp = env.ticks < self.grasp_error_ticks
        misses_insertion = (self.insertion_error_steps > 0) & env.situation.carried
        self.insertion_error_steps[:] -= misses_insertion
        is_active = np.column_stack([misses_grasp[:, None] & ~env.situation.held, misses_insertion])
        return self.mistakes * is_active[..., None]

    def sample_noise(self, rng: np.random.Generator) -> Array:
        """Return (N, 2, 7) noise for outputs that are not grips. Call it once a step."""
        _advance_process(self.noise, _NOISE_CORRELATION, rng)
        return self.noise_scale[:, None, None] * self.noise

    def consume_post_success_steps(self, env: BatchedEnv) -> Array:
        """Return (N,) flags of assembled episodes that take another step. Call it once a step."""
        continues = (env.tracker.endings == ASSEMBLED) & (self.post_success_steps > 0)
        self.post_success_steps[:] -= continues
        return continues


def sample_behavior(config: ExplorationConfig, count: int, rng: np.random.Generator) -> Behavior:
    """Return the behaviour of `count` new episodes."""
    mistakes = np.zeros((count, 3, 6))
    error_stds = rng.choice([0.003, 0.008, 0.02, 0.03], (count, 1))
    mistakes[:, 2, 1:3] = rng.normal(size=(count, 2)) * error_stds
    directions = rng.uniform(0, 2 * np.pi, count)
    offsets = rng.uniform(0.03, 0.07, count) * [np.cos(directions), np.sin(directions)]
    mistakes[np.arange(count), rng.integers(2, size=count), :2] = offsets.T
    misses_insertion = rng.random(count) < config.insertion_error_share
    misses_grasp = rng.random(count) < config.grasp_error_share
    return Behavior(
        follows_teacher=rng.random(count) < config.teacher_share,
        is_retry=rng.random(count) < config.retry_share * bool(config.failures),
        noise_scale=config.action_noise * rng.random(count),
        noise=np.zeros((count, 2, 7)),
        error_scale=config.pose_error * rng.uniform(*_ERROR_SCALES, count),
        errors=rng.standard_normal((count, 3, 6)),
        mistakes=mistakes,
        insertion_error_steps=rng.integers(20, 45, count) * misses_insertion,
        grasp_error_ticks=rng.integers(18, 40, count) * misses_grasp,
        post_success_steps=np.full(count, config.post_success_steps),
    )


def _advance_process(values: Array, correlation: float, rng: np.random.Generator) -> None:
    values *= correlation
    values += np.sqrt(1 - correlation**2) * rng.standard_normal(values.shape)
