"""What explains a failure: forces, the limiter's changes, and estimated against true poses."""

import collections
import contextlib
from pathlib import Path

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.bags import layout
from baxter_drl.bags.contents import POSE_FIELDS, read_true_state
from baxter_drl.bags.ticks import Tick
from baxter_drl.config.task import Task
from baxter_drl.geometry.transforms import compute_norm
from baxter_drl.robot.constants import SIDES, get_joint_angles
from baxter_drl.robot.limiter import ArmMotion, Limiter
from baxter_drl.task.estimate import estimate_state
from baxter_drl.task.situation import Situation, State
from baxter_drl.video import VideoWriter, combine_views

MAX_VIDEO_TICKS = 200
COLUMNS = (
    *(f"{side}_{name}" for name in ("force", "limiter_change") for side in SIDES),
    *(
        f"{pose}_{axis}_{kind}"
        for kind in ("true", "estimated")
        for pose in POSE_FIELDS
        for axis in "xyz"
    ),
)
_OUT_OF_VIEW = np.full((3, 6), (100.0, 0, 0, 0, 0, 0))  # the poses of parts that nothing reports


class Diagnosis:
    """Follows one episode. A value that its bag does not hold is NaN."""

    def __init__(self, task: Task, speed: float) -> None:
        """`speed` is the factor by which `guard` scaled the actions."""
        self._task = task
        self._speed = speed
        self._forces: list[Array] = []
        self._estimates: list[Array] = []
        self._true_states: dict[int, State] = {}  # by tick
        self._last_estimate = _OUT_OF_VIEW
        self._last_ticks: collections.deque[tuple[Array, Array, Array]] = collections.deque(
            maxlen=MAX_VIDEO_TICKS
        )

    def add_tick(self, tick: Tick, images: Array, estimate: Array | None) -> None:
        """Take a tick, its (2, H, W, 3) `images`, and a network's (3, 6) part poses."""
        truth = tick.messages.get(layout.GROUND_TRUTH)
        if truth:
            self._true_states[len(self._forces)] = read_true_state(truth)
        source = truth or tick.messages.get(layout.GUARD_STATE)
        self._forces.append(source.hand_forces if source else np.full(2, np.nan))
        self._estimates.append(np.full((3, 6), np.nan) if estimate is None else estimate)
        if estimate is not None:
            self._last_estimate = estimate
        self._last_ticks.append((images, tick.frames[-1], self._last_estimate))

    def create_table(self, readings: Array, actions: Array) -> Array:
        """Return (ticks, `COLUMNS`) in N, rad/s and m, given (ticks, 16) arrays of the episode."""
        forces = np.array(self._forces, float)
        if not np.nan_to_num(forces).any():  # an older bag has zeros for the missing field
            forces[:] = np.nan
        true_poses = np.full((len(forces), 3, 6), np.nan)
        if self._true_states:
            states = State.stack_rows([state[0] for state in self._true_states.values()])
            true_poses[list(self._true_states)] = Situation(self._task, states).part_poses
        positions = [p[..., :3].reshape(-1, 9) for p in (true_poses, np.array(self._estimates))]
        return np.column_stack([forces, self._compute_changes(readings, actions), *positions])

    def write_video(self, path: Path) -> None:
        """Write the last `MAX_VIDEO_TICKS` ticks, redrawn from outside beside the hand cameras."""
        from baxter_drl.sim.overview import OverviewRenderer

        first_index = len(self._forces) - len(self._last_ticks)
        with (
            contextlib.closing(OverviewRenderer(self._task)) as renderer,
            contextlib.closing(VideoWriter(path)) as video,
        ):
            for index, (images, readings, estimate) in enumerate(self._last_ticks, first_index):
                state = self._true_states.get(index) or estimate_state(
                    self._task, np.nan_to_num(readings), np.nan_to_num(estimate)
                )
                video.add_frame(combine_views(renderer.render_state(state), images))

    def _compute_changes(self, readings: Array, actions: Array) -> Array:
        """Run the limiter again, once a tick. Return (ticks, 2) norms of its changes in rad/s."""
        limiter, motion = Limiter(self._task), ArmMotion.create_standing()
        targets, angles = get_joint_angles(actions) * self._speed, get_joint_angles(readings)
        changes = np.full((len(targets), 2), np.nan)
        for tick in np.flatnonzero(np.isfinite(targets + angles).all((1, 2))).tolist():
            motion = limiter.limit_velocities(targets[tick, None], motion, angles[tick, None])
            changes[tick] = compute_norm(motion.velocities[0] - targets[tick])
        return changes
