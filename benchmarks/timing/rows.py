"""What the groups of rows share."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import psutil

Rows = Iterator[tuple[str, str, str]]  # what, the measured figure, and its target if it has one
COMMAND = (sys.executable, "-m", "baxter_drl.cli")


def time_command(directory: Path, *command: object, **variables: str) -> tuple[float, float]:
    """Run `command`, and return its seconds and the peak MB of its largest process."""
    words, start_time = [str(word) for word in command], time.monotonic()
    with open(log := directory / "log.txt", "wb") as file:
        environment = os.environ | variables
        process = subprocess.Popen(words, cwd=directory, env=environment, stdout=file, stderr=file)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{words} failed:\n{log.read_text()[-2000:]}")
    return time.monotonic() - start_time, usage.ru_maxrss / 1e3


def read_latest_result(directory: Path) -> dict[str, Any]:
    """Return the newest result.json under `directory`."""
    return json.loads(max(directory.glob("evaluations/*/result.json")).read_text())


def measure_megabytes(processes: Iterable[psutil.Process]) -> float:
    """Return the proportional set size, in which shared memory counts once."""
    return sum(process.memory_full_info().pss for process in processes) / 1e6


def get_foreign_environment() -> dict[str, str]:
    """Return the variables for a Python of another environment."""
    return {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "LD_LIBRARY_PATH")}
