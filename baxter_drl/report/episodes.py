"""What a report shows of each episode in a bag."""

import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.bags import layout
from baxter_drl.bags.bag import Bag
from baxter_drl.bags.contents import read_part_poses
from baxter_drl.bags.ticks import Tick, TickProjector, read_ticks
from baxter_drl.config.task import Reward
from baxter_drl.errors import UserError
from baxter_drl.policy.runtime import Policy
from baxter_drl.report.diagnosis import COLUMNS, Diagnosis
from baxter_drl.task.estimate import SituationEstimator
from baxter_drl.task.rewards import classify_phases
from baxter_drl.task.spaces import ACTION_NAMES, ACTION_SIZE, create_observation
from baxter_drl.task.terminations import Ending
from baxter_drl.task.tracker import EpisodeTracker
from baxter_drl.video import VideoWriter

MAX_EPISODES = 1000
# The events that must have happened in each phase.
_EVENTS = {"carry": ["grasp"], "hover": ["grasp", "hover"], "insert": ["grasp", "hover"]}


@dataclass
class Episode:
    """Each list has an entry for each tick."""

    name: str
    video_path: Path
    diagnosis: Diagnosis
    ending: str = ""
    stop_reason: str = ""  # of the guard
    is_estimated: bool = False  # whether the rewards are the network's, as the bag has none
    event_times: dict[str, float] = field(default_factory=dict)  # s
    seconds: list[float] = field(default_factory=list)
    totals: list[dict[str, float]] = field(default_factory=list)  # of each term, up to that tick
    motion: list[Array] = field(default_factory=list)  # 16 readings, then 16 of the action

    @property
    def terms(self) -> list[str]:
        """The reward terms' names."""
        return list(self.totals[-1] or Reward.model_fields)

    def add_tick(self, tick: Tick) -> None:
        """Append what the bag recorded for `tick`."""
        self.seconds.append(tick.seconds)
        self.totals.append(self.totals[-1] if self.totals else {})
        action = np.full(ACTION_SIZE, np.nan) if tick.action is None else tick.action
        self.motion.append(np.append(tick.frames[-1], action))
        if progress := tick.messages.get(layout.PROGRESS):
            totals = dict(zip(progress.terms, progress.totals, strict=False))
            self.set_progress(totals, progress.phase, progress.ending)
        if guard_state := tick.messages.get(layout.GUARD_STATE):
            self.stop_reason = guard_state.reason

    def set_progress(self, totals: dict[str, float], phase: str, ending: str) -> None:
        """Set the newest tick's reward `totals` by term, its `phase` and its `ending`."""
        self.totals[-1] = totals
        self.ending = ending
        for event in _EVENTS.get(phase, []):
            self.event_times.setdefault(event, self.seconds[-1])
        if ending == Ending.ASSEMBLED:
            self.event_times.setdefault("finish", self.seconds[-1])

    def get_cumulative_rewards(self) -> Array:
        """Return the (ticks, terms) rewards up to each tick."""
        terms = self.terms
        return np.array([[totals.get(term, 0.0) for term in terms] for totals in self.totals])

    def get_tick_rewards(self) -> Array:
        """Return the (ticks, terms) rewards of each tick."""
        return np.diff(self.get_cumulative_rewards(), axis=0, prepend=0)

    def create_diagnosis_table(self) -> dict[str, Array]:
        """Return the actions and `diagnosis.COLUMNS`, by their names."""
        readings, actions = np.hsplit(np.array(self.motion, float), 2)
        values = np.column_stack(
            [self.seconds, actions, self.diagnosis.create_table(readings, actions)]
        )
        names = "seconds", *(f"{name}_action" for name in ACTION_NAMES), *COLUMNS
        return dict(zip(names, values.T, strict=True))

    def create_table(self) -> tuple[list[str], Array]:
        """Return the header and the rows of the episode's CSV file."""
        header = ["seconds", *self.terms, "total", *ACTION_NAMES]
        columns = (
            self.seconds,
            self.get_tick_rewards(),
            self.get_cumulative_rewards().sum(1),
            self.motion,
        )
        return header + [f"{name}_action" for name in ACTION_NAMES], np.column_stack(columns)


def read_episodes(
    bag: Bag, policy: Policy, video_directory: Path, name: str, speed: float
) -> Iterator[Episode]:
    """Yield the episodes of `bag`. Where it has no rewards, `policy` estimates them.

    `speed` is the factor by which `guard` scaled the actions.
    """
    task = bag.load_task()
    projector = TickProjector(bag, task.camera if task and bag.is_ours else policy.task.camera)
    for number, ticks in itertools.groupby(read_ticks(bag), lambda tick: tick.episode):
        if number > MAX_EPISODES:
            raise UserError(f"{bag.path} has over {MAX_EPISODES:,} episodes: split it")
        title = name if bag.is_ours else f"{name}_episode_{number:04}"
        diagnosis = Diagnosis(task or policy.task, speed)
        episode = Episode(title, video_directory / f"{title}.webm", diagnosis)
        estimator = None if bag.is_ours else _ProgressEstimator(policy)
        with contextlib.closing(VideoWriter(episode.video_path)) as video:
            for tick in ticks:
                images = projector.project_images(tick)
                video.add_frame(np.hstack(list(images)))
                episode.add_tick(tick)
                message = tick.messages.get(layout.PART_POSES)
                poses = read_part_poses(message) if message else None
                if layout.PROGRESS in tick.messages:
                    estimator = None
                    episode.is_estimated = False
                elif estimator and not episode.ending:
                    poses = estimator.estimate_progress(episode, images, tick.frames)
                diagnosis.add_tick(tick, images, poses)
        yield episode


class _ProgressEstimator:
    """Follows one episode as `monitor` does on a robot."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._estimator = SituationEstimator(policy.task)
        self._tracker = EpisodeTracker(policy.task)

    def estimate_progress(self, episode: Episode, images: Array, frames: Array) -> Array:
        """Set the progress of the newest tick, and return the network's (3, 6) part poses."""
        _, poses = self._policy(create_observation(images, frames))
        situation, tracker = self._estimator.estimate_situation(frames[-1], poses), self._tracker
        if not episode.is_estimated:
            tracker.reset(situation)
        tracker.update_episodes(situation, np.zeros(1))  # a bag sets no time limit
        phase = classify_phases(self._policy.task, situation).item()
        episode.set_progress(tracker.get_totals(), phase, tracker.get_ending() or "")
        episode.is_estimated = True
        return poses
