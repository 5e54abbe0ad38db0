"""Records many episodes, and exports them."""

import csv
from pathlib import Path

from benchmarks.timing.rows import COMMAND, Rows, time_command

_EPISODES = 1000


def measure_rows(directory: Path) -> Rows:
    """Yield this group's rows. Files go into `directory`."""
    options = "--policy=expert", "--record", f"--episodes={_EPISODES}", "--out=run"
    seconds, _ = time_command(directory, *COMMAND, "evaluate", *options)
    yield f"`evaluate --record`, {_EPISODES:,} of the expert's episodes", f"{seconds:.0f} s", ""
    with open(next(directory.glob("run/evaluations/*/episodes.csv"))) as file:
        duration = sum(float(row["seconds"]) for row in csv.DictReader(file))
    seconds, memory = time_command(directory, *COMMAND, "export", "run", "--out=dataset")
    size = sum(path.stat().st_size for path in directory.glob("dataset/**/*.*")) / 1e6
    figure = f"{duration / seconds:.0f} times real time in {memory:.0f} MB; {size:.0f} MB of files"
    yield "`export` of those", figure, "20 times; 1 GB"
