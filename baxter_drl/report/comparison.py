"""Runs side by side. Runs whose configurations differ only in the seed form one group."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from baxter_drl.arrays import Array
from baxter_drl.config.loading import load_config
from baxter_drl.errors import UserError
from baxter_drl.evaluation.caveats import describe_conditions
from baxter_drl.evaluation.results import compute_wilson_interval
from baxter_drl.evaluation.run_directory import RunDirectory
from baxter_drl.report.runs import Evaluation, find_evaluations, is_run, read_scalars

MAX_RUNS = 200


@dataclass(frozen=True)
class Run:
    """What a comparison shows of a directory."""

    name: str
    scalars: dict[str, Array]  # as `read_scalars` returns them
    evaluations: list[Evaluation]  # the newest first


@dataclass(frozen=True)
class Score:
    """A group's evaluations under the same conditions, one for each run that has any."""

    group: str
    conditions: str
    counts: dict[str, tuple[int, int]]  # successes and episodes, by run

    @property
    def totals(self) -> tuple[int, int]:
        """The pooled successes and episodes."""
        successes, episodes = map(sum, zip(*self.counts.values(), strict=True))
        return successes, episodes

    @property
    def interval(self) -> tuple[float, float]:
        """The pooled rate's 95% interval."""
        return compute_wilson_interval(*self.totals)


def find_runs(directory: Path) -> list[Path]:
    """Return `directory` if it is a run, and the runs directly in it."""
    children = sorted(directory.iterdir()) if directory.is_dir() else []
    return list(filter(is_run, [directory, *children]))


def read_groups(directories: Sequence[Path]) -> dict[str, list[Run]]:
    """Return the runs in `directories`, by their groups' labels."""
    if len(directories) > MAX_RUNS:
        raise UserError(f"a report compares at most {MAX_RUNS} runs, not {len(directories)}")
    root = Path(os.path.commonpath([directory.parent for directory in directories]))
    groups: dict[object, list[Run]] = defaultdict(list)
    for directory in directories:
        evaluations = list(map(Evaluation.read_directory, find_evaluations(directory)))
        run = Run(str(directory.relative_to(root)), read_scalars(directory), evaluations)
        groups[_get_group_key(directory)].append(run)
    return {", ".join(run.name for run in runs): runs for runs in groups.values()}


def pool_scores(groups: dict[str, list[Run]]) -> list[Score]:
    """Of a run's evaluations of one policy under the same conditions, only the newest counts."""
    counts: dict[tuple[str, str], dict[str, tuple[int, int]]] = defaultdict(dict)
    for label, runs in groups.items():
        for run in runs:
            for evaluation in run.evaluations:
                result = evaluation.result
                conditions = describe_conditions(evaluation.describe_result())
                if not (run.scalars and Path(result.policy).name == "policy.onnx"):
                    conditions += f" {result.policy}"
                counts[label, conditions].setdefault(run.name, (result.successes, result.episodes))
    return [Score(*key, values) for key, values in counts.items()]


def _get_group_key(directory: Path) -> object:
    run = RunDirectory(directory)
    if not (run.config.exists() and (directory / "tensorboard").is_dir()):
        return directory
    return load_config(run.config, seed=0).format_yaml(), run.start.exists()
