"""Fits the simulator to a recording: the cameras' mounts, and the parts' colours.

The fingers, and any part that they hold, are at known poses. A camera's mount is right when their
silhouettes in the simulator split the recorded images into segments of uniform colour.
"""

import contextlib
import dataclasses

import numpy as np
from scipy.optimize import differential_evolution, minimize

from baxter_drl.arrays import Array
from baxter_drl.config.task import Mount, Mounts, Task
from baxter_drl.geometry.transforms import create_pose
from baxter_drl.robot.constants import JOINT_COUNT, get_joint_angles
from baxter_drl.robot.grippers import Grippers
from baxter_drl.sim.mujoco.simulator import MujocoSimulator
from baxter_drl.sim.protocol import Views
from baxter_drl.sim.randomization.appearance import create_default_appearance
from baxter_drl.task.parts.geometry import PART_NAMES
from baxter_drl.task.situation import Situation, State
from baxter_drl.train.adaptation.demonstrations import Frame

_FRAME_COUNT = 6  # from the episodes' starts, and as many with carried parts
_MAX_ROTATION = 0.45  # rad
_SAMPLE_COUNT = 300  # of rotations, of which the best start the search
_POPULATION_SIZE = 12
_GENERATION_COUNT = 25
_SIMPLEX_STEPS = [0.005] * 3 + [0.04] * 3  # m and rad
_MAX_REFINEMENTS = 500
_SHIFT_PENALTY = 0.01 / 0.01**2  # a shift of 10 mm must explain the images 1% better
_MAX_RESIDUAL_RATIO = 0.95  # against the configured mount, for a fit to replace it
_SEGMENT_COUNT = 4  # the background, the fingers, the socket and the peg
_HIDDEN_POSE = create_pose((0, 0, -5))


def fit_scene(task: Task, frames: list[Frame]) -> Task:
    """Return `task` with the camera mounts and the parts' colours that `frames` show."""
    rng = np.random.default_rng(0)
    with contextlib.closing(MujocoSimulator(task, 1, Views())) as simulator:
        samples = _select_samples(task, frames, rng)
        comparisons = [_Comparison(task, simulator, samples, arm) for arm in range(2)]
        configured = task.camera_mounts.left, task.camera_mounts.right
        mounts = [
            _fit_mount(comparison, np.append(mount.shift, mount.rpy), rng)
            for comparison, mount in zip(comparisons, configured, strict=True)
        ]
        ratios = list(map(_Comparison.compute_colour_ratios, comparisons, mounts))
    left, right = (
        Mount(shift=mount[:3].clip(-0.05, 0.05).round(4).tolist(), rpy=mount[3:].round(4).tolist())
        for mount in mounts
    )
    changes: dict[str, object] = {"camera_mounts": Mounts(left=left, right=right)}
    for name, part, *part_ratios in zip(PART_NAMES, task.parts, *ratios, strict=True):
        if len(pixels := np.concatenate(part_ratios)):
            colour = tuple(np.median(pixels, 0).clip(0, 1).round(2).tolist())
            changes[name] = part.model_copy(update={"colour": colour})
    return task.model_copy(update=changes)


def _select_samples(
    task: Task, frames: list[Frame], rng: np.random.Generator
) -> list[tuple[Frame, State]]:
    """Return a few frames in which all that is near the cameras is known, with their states."""
    early = []
    for frame in sorted(frames, key=lambda frame: frame.tick)[: 4 * _FRAME_COUNT]:
        readings = frame.joints[-1]
        gaps = Grippers(task).convert_positions_to_gaps(readings[JOINT_COUNT:])
        parts, table_height = np.array([_HIDDEN_POSE] * 2), np.array(task.table.height)
        early.append((frame, State(get_joint_angles(readings), gaps, parts, table_height)))
    carrying = [(f, f.state) for f in frames if f.state and Situation(task, f.state).carried]
    return [
        group[index]
        for group in (early, carrying)
        for index in rng.permutation(len(group))[:_FRAME_COUNT]
    ]


class _Comparison:
    """Compares one camera's recorded pixels with the simulator's. A mount is a shift and an rpy."""

    def __init__(
        self, task: Task, simulator: MujocoSimulator, samples: list[tuple[Frame, State]], arm: int
    ) -> None:
        self._simulator = simulator
        self._arm = arm
        self._states = [State.stack_rows([state]) for _, state in samples]
        # Red for the fingers, green for the socket and blue for the peg.
        self._appearance = dataclasses.replace(
            create_default_appearance(task, 1),
            table_colour=np.zeros((1, 3)),
            floor_colour=np.zeros((1, 3)),
            finger_colour=np.eye(3)[:1],
            part_colours=np.eye(3)[None, 1:],
        )
        self._indices = np.flatnonzero([frame.is_covered[arm] for frame, _ in samples])
        images = np.array([frame.images[arm] for frame, _ in samples], float)
        self._pixels = images.reshape(-1, 3)[self._indices]
        self._deviations = np.ascontiguousarray((self._pixels - self._pixels.mean(0)).T)
        self._sum_of_squares = max((self._deviations**2).sum(), 1e-9)

    def compute_residual(self, mount: Array) -> float:
        """Return the fraction of the colours' variance that remains within the segments."""
        segments = _segment_pixels(self._render_pixels(mount))
        sizes = np.bincount(segments, minlength=_SEGMENT_COUNT) + 1e-9
        sums = np.array([np.bincount(segments, row, _SEGMENT_COUNT) for row in self._deviations])
        return float(1 - (sums**2 / sizes).sum() / self._sum_of_squares)

    def compute_colour_ratios(self, mount: Array) -> list[Array]:
        """Return, for each part, its (n, 3) recorded pixels over their simulated shading."""
        rendered = self._render_pixels(mount)
        segments, ratios = _segment_pixels(rendered), []
        for channel in (1, 2):
            # A pixel on the edge between two segments may count as a third, whose colour it lacks.
            is_inside = (segments == channel + 1) & (rendered[:, channel] > 0)
            ratios.append(self._pixels[is_inside] / rendered[is_inside, channel, None])
        return ratios

    def _render_pixels(self, mount: Array) -> Array:
        simulator, first = self._simulator, np.array([0])
        errors = np.array([[create_pose(mount[:3], mount[3:])] * 2])
        simulator.apply_appearance(
            first, dataclasses.replace(self._appearance, camera_errors=errors)
        )
        images = []
        for state in self._states:
            simulator.set_state(first, state)
            images.append(simulator.render_images(0, [self._arm]))
        return np.reshape(images, (-1, 3)).take(self._indices, 0)


def _fit_mount(comparison: _Comparison, configured: Array, rng: np.random.Generator) -> Array:
    """Search the rotation globally, and then refine it together with the shift."""

    def compute_cost(change: Array) -> float:
        penalty = 1 + _SHIFT_PENALTY * float(change[:3] @ change[:3])
        return penalty * comparison.compute_residual(configured + change)

    def compute_rotation_cost(rpy: Array) -> float:
        return compute_cost(np.append(np.zeros(3), rpy))

    rotations = rng.uniform(-_MAX_ROTATION, _MAX_ROTATION, (_SAMPLE_COUNT, 3))
    rotations[0] = 0
    costs = np.array(list(map(compute_rotation_cost, rotations)))
    coarse = differential_evolution(
        compute_rotation_cost,
        [(-_MAX_ROTATION, _MAX_ROTATION)] * 3,
        maxiter=_GENERATION_COUNT,
        tol=0,
        seed=rng,
        polish=False,
        init=rotations[costs.argsort()[:_POPULATION_SIZE]],
    )
    start = np.append(np.zeros(3), coarse.x)
    simplex = np.vstack([start, start + np.diag(_SIMPLEX_STEPS)])
    options = {
        "initial_simplex": simplex,
        "maxfev": _MAX_REFINEMENTS,
        "xatol": 1e-4,
        "adaptive": True,
    }
    fine = minimize(compute_cost, start, method="Nelder-Mead", options=options)
    return configured + fine.x if fine.fun < _MAX_RESIDUAL_RATIO * costs[0] else configured


def _segment_pixels(rendered: Array) -> Array:
    """Return the segment of each of the (n, 3) `rendered` pixels."""
    red, green, blue = (rendered > 8).T.view(np.uint8)
    return np.minimum(red + 2 * green + 3 * blue, _SEGMENT_COUNT - 1)
