"""A long series of Gazebo episodes through the graph."""

import subprocess
from pathlib import Path

import psutil

from benchmarks.timing.rows import COMMAND, Rows, measure_megabytes, read_latest_result

_EPISODES, _SETTLED = 1000, 100


def measure_rows(directory: Path) -> Rows:
    """Yield this group's rows. Files go into `directory`."""
    words = [*COMMAND, "launch", "sim_policy", f"episodes:={_EPISODES}", f"out:={directory}"]
    memory = []
    with subprocess.Popen(
        words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as launch:
        for line in launch.stderr or ():
            if any(f"Episode {number} of" in line for number in (_SETTLED, _EPISODES - 10)):
                memory.append(
                    measure_megabytes(psutil.Process(launch.pid).children(recursive=True))
                )
    if launch.returncode:
        raise ChildProcessError(f"sim_policy ended with status {launch.returncode}: {line}")
    result, (early, late) = read_latest_result(directory), memory
    figure = f"{result['successes']} assembled; {early:.0f} MB, then {late / early - 1:+.1%}"
    what = f"{_EPISODES:,} Gazebo episodes, and the memory after the first {_SETTLED}"
    yield what, figure, "no hang; +5%"
