"""An evaluation's directory: result.json and episodes.csv."""

import bisect
import json
import math
import statistics
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from baxter_drl.arrays import Array
from baxter_drl.config.loading import Config
from baxter_drl.errors import UserError
from baxter_drl.evaluation.caveats import describe_conditions, list_caveats
from baxter_drl.evaluation.run_directory import RUNS, RunDirectory, create_timestamped_directory
from baxter_drl.files import append_bytes, format_csv, stage_replacement, write_atomically
from baxter_drl.robot.constants import TICK
from baxter_drl.task.feasibility import check_feasibility
from baxter_drl.task.own_rewards import import_own_terms
from baxter_drl.task.parts.geometry import PART_NAMES
from baxter_drl.task.terminations import Ending

FORMAT = 1
MAX_EPISODES = 100_000
MAX_SEED = 2**53

Row = dict[str, Any]  # of episodes.csv, by column name


@dataclass(frozen=True)
class Outcome:
    """One episode. On a robot, it has no seed and the parts' start poses are unknown."""

    seed: int | None
    parts: Array | None  # (2, 4, 4), at the start
    ending: Ending
    ticks: int
    rewards: dict[str, float]
    notes: dict[str, str] = field(default_factory=dict)  # further columns

    def __str__(self) -> str:
        return f"{self.ending} after {self.ticks * TICK:.1f} s"

    def create_row(self) -> dict[str, Any]:
        """Return the episode's row of episodes.csv."""
        row: dict[str, Any] = {"seed": self.seed}
        for arm, name in enumerate(PART_NAMES):
            start: list[Any] = [None] * 3
            if self.parts is not None:
                (cos, *_, x), (sin, *_, y) = self.parts[arm, :2].tolist()
                start = [round(value, 5) for value in (x, y, math.atan2(sin, cos))]
            row |= dict(zip((f"{name}_x", f"{name}_y", f"{name}_yaw"), start, strict=True))
        row |= {"ending": str(self.ending), "seconds": round(self.ticks * TICK, 1)}
        return row | {term: round(value, 4) for term, value in self.rewards.items()} | self.notes


def create_seed_range(first: int, episodes: int) -> range:
    """Return `episodes` seeds from `first`. Raises `UserError` past the limits."""
    if not 1 <= episodes <= MAX_EPISODES:
        raise UserError(f"episodes is {episodes}: choose from 1 to {MAX_EPISODES:,}")
    if not 0 <= first <= MAX_SEED:
        raise UserError(f"seed is {first}: choose from 0 to 2**53")
    return range(first, first + episodes)


def compute_wilson_interval(successes: int, episodes: int) -> tuple[float, float]:
    """Return the 95% interval of a success rate.

    SciPy's gives the same, but importing it would delay each `runner` by most of a second.
    """
    z = statistics.NormalDist().inv_cdf(0.975)
    middle = successes + z * z / 2
    half = z * math.sqrt(successes * (episodes - successes) / episodes + z * z / 4)
    denominator = episodes + z * z
    return max((middle - half) / denominator, 0), min((middle + half) / denominator, 1)


def is_unconfirmed(row: Mapping[str, object]) -> bool:
    """Return whether a row has a verdict by the monitor and none by the operator."""
    return bool(row.get("monitor")) and not row.get("operator")


def create_evaluation_directory(
    out: Path | None, policy: Path | None, config: Config, sim: str
) -> Path:
    """Create evaluations/NAME/ in `out`, or else in the policy's run directory, or in runs/."""
    check_feasibility(config.task)
    import_own_terms(config.task)
    if not out:
        out = policy.parent if policy and RunDirectory(policy.parent).config.exists() else RUNS
    directory = create_timestamped_directory(
        out.expanduser().absolute() / "evaluations", f"-{sim}-{config.task.level}"
    )
    write_atomically(directory / "config.yaml", config.format_yaml())
    return directory


class EvaluationResults:
    """Collects outcomes. `subject` says what is scored, and goes into the result as it is.

    Call `write_files` after each change. `planned` is None for a series with no set length.
    """

    def __init__(self, directory: Path, planned: int | None, **subject: Any) -> None:
        self.directory = directory
        self.subject = subject
        self._planned = planned
        self._rows: list[Row] = []
        self._ending_counts: Counter[str] = Counter()
        self._unconfirmed_counts: Counter[str] = Counter()  # by ending
        self._success_seconds: list[float] = []  # sorted
        self._written_row_count = 0  # 0 makes the next write replace episodes.csv
        self._written_size = 0  # bytes

    def __len__(self) -> int:
        return len(self._rows)

    def add_outcome(self, outcome: Outcome) -> int:
        """Append an episode, and return its number, from 1."""
        row: Row = outcome.create_row() | {"episode": len(self._rows) + 1}
        self._rows.append(row)
        self._ending_counts[row["ending"]] += 1
        self._unconfirmed_counts[row["ending"]] += is_unconfirmed(row)
        if row["ending"] == Ending.ASSEMBLED:
            bisect.insort(self._success_seconds, row["seconds"])
        return len(self._rows)

    def replace_last_outcome(self, outcome: Outcome) -> int:
        """Replace the last episode, and return its number."""
        row = self._rows.pop()
        self._ending_counts[row["ending"]] -= 1
        self._unconfirmed_counts[row["ending"]] -= is_unconfirmed(row)
        if row["ending"] == Ending.ASSEMBLED:
            self._success_seconds.remove(row["seconds"])
        self._written_row_count = 0
        return self.add_outcome(outcome)

    def write_files(self) -> None:
        """Update episodes.csv and result.json. The cost does not grow with the episode count.

        Only a rename follows the write of the row, so a failed write changes neither file. A
        process that is killed between the two leaves episodes.csv one episode ahead.
        """
        if not self._rows:
            return
        result_text = json.dumps(self.build_result(), indent=2) + "\n"
        with stage_replacement(self.directory / "result.json", result_text):
            self._write_rows()

    def build_result(self) -> dict[str, Any]:
        """Return the content of result.json. There must be at least one episode."""
        episode_count = len(self._rows)
        success_count = len(self._success_seconds)
        middle = self._success_seconds[(success_count - 1) // 2 : success_count // 2 + 1]
        result = {
            "format": FORMAT,
            "episodes": episode_count,
            "successes": success_count,
            "success_rate": success_count / episode_count,
            "interval95": [
                round(end, 4) for end in compute_wilson_interval(success_count, episode_count)
            ],
            "median_seconds": round(statistics.mean(middle), 2) if middle else None,
            "endings": {str(ending): self._ending_counts[ending] for ending in Ending},
            "complete": self._planned in (None, episode_count),
            "planned_episodes": self._planned,
            "unconfirmed_verdicts": self._unconfirmed_counts.total(),
            "unconfirmed_successes": self._unconfirmed_counts[Ending.ASSEMBLED],
            "seeds": {"first": self._rows[0]["seed"], "last": self._rows[-1]["seed"]},
            **self.subject,
        }
        return result | {"caveats": list_caveats(result)}

    def format_summary(self) -> str:
        """Return the result as lines of text, for standard output."""
        result = self.build_result()
        low, high = compute_wilson_interval(result["successes"], result["episodes"])
        endings = ", ".join(f"{name} {count}" for name, count in result["endings"].items() if count)
        lines = [
            f"Assembled {result['successes']} of {result['episodes']}"
            f" {describe_conditions(result)}:"
            f" {result['success_rate']:.1%}, 95% interval {low:.1%} to {high:.1%}",
            *(f"Caveat: {explanation}" for explanation in result["caveats"].values()),
        ]
        if result["successes"]:
            lines.append(f"Median time: {result['median_seconds']} s")
        lines.append(f"Endings: {endings}")
        if not result.get("keyboard"):
            lines.append(f"Policy: {result['policy']}")
        lines.append(f"Result: {self.directory / 'result.json'}")
        for path in filter(Path.exists, (self.directory / "bags", self.directory / "videos")):
            lines.append(f"{path.name.capitalize()}: {path}")
        return "\n".join(lines)

    def _write_rows(self) -> None:
        path = self.directory / "episodes.csv"
        columns = list(self._rows[0])
        is_unmodified = path.exists() and path.stat().st_size == self._written_size
        first_index = self._written_row_count if is_unmodified else 0
        content = format_csv(map(row.get, columns) for row in self._rows[first_index:])
        if first_index:
            append_bytes(path, content.encode())
        else:
            write_atomically(path, format_csv([columns]) + content)
        self._written_row_count = len(self._rows)
        self._written_size = path.stat().st_size
