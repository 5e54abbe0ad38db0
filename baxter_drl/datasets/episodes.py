"""The episodes of bags as a learner takes them: each action with the observation before it."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.bags import layout
from baxter_drl.bags.bag import Bag
from baxter_drl.bags.ticks import Tick, TickProjector, read_ticks
from baxter_drl.config.task import Camera
from baxter_drl.errors import UserError
from baxter_drl.report.runs import Evaluation
from baxter_drl.robot.constants import JOINT_COUNT
from baxter_drl.robot.safety.guard import Status
from baxter_drl.task.spaces import ACTION_HIGH, ACTION_LOW
from baxter_drl.task.terminations import Ending


@dataclass(frozen=True)
class Episode:
    """T executed actions, from the tick `first_tick` of a bag on."""

    first_tick: int
    readings: Array  # (T, 16)
    actions: Array  # (T, 16)
    rewards: Array  # (T,) for the step that each action made
    is_assembled: bool


class VerdictReader:
    """Finds a bag's ending in its evaluation's episodes.csv, where an operator's verdict is."""

    def __init__(self) -> None:
        self._endings: dict[Path, dict[str, Ending]] = {}  # by directory, and by the bag's name

    def find_ending(self, bag: Path) -> Ending | None:
        """Return None if no evaluation counts the bag at `bag`."""
        directory = bag.absolute().parent.parent
        if directory not in self._endings:
            has_result = (directory / "result.json").exists()
            rows = Evaluation.read_directory(directory).rows if has_result else []
            self._endings[directory] = {f"episode_{row.number:04}": row.ending for row in rows}
        return self._endings[directory].get(bag.name)


def read_episodes(bag: Bag, verdict: Ending | None) -> Iterator[Episode]:
    """Yield the episodes in which an action was executed. `verdict` replaces the monitor's."""
    if bag.about.get("shadow") or not bag.has_role(layout.ACTION):
        return
    speed = bag.about.get("speed", 1)
    if not (isinstance(speed, int | float) and 0 < speed <= 1):
        raise UserError(f"{bag.path} is damaged: its speed is {speed!r:.40}")
    indexed_ticks = enumerate(read_ticks(bag))
    for _, ticks in itertools.groupby(indexed_ticks, lambda pair: pair[1].episode):
        if episode := _read_episode(ticks, speed, verdict):
            yield episode


def read_images(bag: Bag, camera: Camera, episodes: list[Episode]) -> Iterator[Array]:
    """Yield the (2, H, W, 3) images of every step of the bag's `episodes`, in order."""
    projector, ticks, position = TickProjector(bag, camera), read_ticks(bag), 0
    for episode in episodes:
        start = episode.first_tick - position
        yield from map(
            projector.project_images, itertools.islice(ticks, start, start + len(episode.actions))
        )
        position = episode.first_tick + len(episode.actions)


def _read_episode(
    ticks: Iterator[tuple[int, Tick]], speed: float, verdict: Ending | None
) -> Episode | None:
    indices, readings = [], []
    actions: list[Array] = []
    totals = [0.0]  # the reward before each action, and after the last
    ending, action = "", None
    for index, tick in ticks:
        progress = tick.messages.get(layout.PROGRESS)
        guard = tick.messages.get(layout.GUARD_STATE)
        if actions:
            totals.append(math.fsum(progress.totals) if progress else totals[-1])
        if tick.action is not None:  # otherwise the guard has repeated the last one
            action = tick.action
        ending = progress.ending if progress else ""
        if ending or (action is not None and not np.isfinite([action, tick.frames[-1]]).all()):
            break
        if action is not None:
            indices.append(index)
            readings.append(tick.frames[-1])
            actions.append(action)
        if guard and guard.state == Status.STOPPED:
            break
    count = len(totals) - 1  # of the actions whose result was observed
    if not count:
        return None
    executed = np.clip(actions[:count], ACTION_LOW, ACTION_HIGH)
    executed[:, :JOINT_COUNT] *= speed
    is_assembled = (verdict or ending) == Ending.ASSEMBLED
    return Episode(indices[0], np.array(readings[:count]), executed, np.diff(totals), is_assembled)
