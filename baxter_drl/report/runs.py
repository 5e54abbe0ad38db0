"""What a report shows of a run: its curves, its evaluations and a few of their failures."""

import collections
import contextlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.loading import load_config
from baxter_drl.config.task import CONDITIONS, Task
from baxter_drl.config.training import SIMULATORS
from baxter_drl.config.trust import sanitize_stored_task
from baxter_drl.evaluation.caveats import list_caveats
from baxter_drl.policy.choice import find_recorded_policy
from baxter_drl.report.diagnosis import MAX_VIDEO_TICKS
from baxter_drl.report.episode_table import EpisodeRow, read_episode_rows
from baxter_drl.report.result_file import Result, read_result
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.task.terminations import Ending


@dataclass(frozen=True)
class Evaluation:
    """An evaluation's directory. `rows` has only the episodes that `result` counts."""

    directory: Path
    result: Result
    rows: list[EpisodeRow]

    @classmethod
    def read_directory(cls, directory: Path) -> "Evaluation":
        """Raises UserError if result.json or episodes.csv is damaged."""
        result = read_result(directory / "result.json")
        rows = read_episode_rows(directory / "episodes.csv", result.seeds)
        return cls(directory, result, [row for row in rows if row.number <= result.episodes])

    def list_failures(self) -> list[EpisodeRow]:
        """Return the episodes that did not end assembled."""
        return [row for row in self.rows if row.ending is not Ending.ASSEMBLED]

    def describe_result(self) -> dict[str, Any]:
        """Return the keys of result.json, with the counts that 0.1.0 did not store."""
        result = self.result.model_dump()
        if self.result.unconfirmed_verdicts is None:
            unconfirmed = [row.ending for row in self.rows if row.is_unconfirmed]
            result["unconfirmed_verdicts"] = len(unconfirmed)
            result["unconfirmed_successes"] = unconfirmed.count(Ending.ASSEMBLED)
        return result

    def list_caveats(self) -> dict[str, str]:
        """Return explanations by label."""
        caveats = list_caveats(self.describe_result())
        if Counter(str(row.ending) for row in self.rows) != Counter(self.result.endings):
            caveats["inconsistent"] = (
                "The endings in episodes.csv differ from those in result.json, which are shown."
            )
        return caveats

    def is_replayable(self) -> bool:
        """Return whether an episode's seed determines it."""
        return self.result.sim in SIMULATORS and not self.result.keyboard

    def record_bags(self, seeds: list[int], directory: Path) -> Iterator[Path]:
        """Play the `seeds` again without the graph, and yield their bags in `directory`."""
        from baxter_drl.envs.rollout import run_rollout
        from baxter_drl.evaluation.agents import create_agent
        from baxter_drl.evaluation.episodes import create_evaluation_env
        from baxter_drl.evaluation.recording import Recording, RecordingAgent

        result, task = self.result.model_dump(), self._load_task()
        about = result | {"config": load_config(base=task).model_dump(mode="json")}
        recording = Recording(directory, about, first_seed=min(seeds))
        choice = find_recorded_policy(result, self.directory)
        agent = RecordingAgent(create_agent(task, choice), recording)
        conditions = Conditions(**{name: result[name] for name in CONDITIONS})
        short_task = task.model_copy(update={"max_steps": min(task.max_steps, MAX_VIDEO_TICKS)})
        env = create_evaluation_env(short_task, result["sim"], conditions, 1, has_cameras=True)
        with contextlib.closing(env):
            for seed in seeds:
                collections.deque(run_rollout(env, agent, iter([seed])), maxlen=0)
                yield recording.get_path("bags", seed)

    def _load_task(self) -> Task:
        """The replay is only simulated, and repeats the episode only under the recorded limits."""
        task = load_config(self.directory / "config.yaml").task
        recorded_limits = {"limits": task.limits, "workspace": task.workspace}
        return sanitize_stored_task(task).model_copy(update=recorded_limits)


def find_evaluations(directory: Path) -> list[Path]:
    """Return the evaluation directories in `directory`, newest first."""
    found = [*directory.glob("result.json"), *directory.glob("evaluations/*/result.json")]
    return sorted((path.parent for path in found), reverse=True)


def is_run(directory: Path) -> bool:
    """Return whether `directory` has learning curves or evaluations."""
    return (directory / "tensorboard").is_dir() or bool(find_evaluations(directory))


def read_scalars(directory: Path) -> dict[str, Array]:
    """Return the (n, 2) steps and values of the run in `directory`, by their TensorBoard names."""
    if not (directory / "tensorboard").is_dir():
        return {}
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    events = EventAccumulator(str(directory / "tensorboard"), size_guidance={"scalars": 5000})
    events.Reload()
    return {
        name: np.array([(event.step, event.value) for event in events.Scalars(name)])
        for name in events.Tags()["scalars"]
    }
