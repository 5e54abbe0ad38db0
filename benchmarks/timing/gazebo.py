"""Gazebo through the graph, against release 0.1.0 in the same run."""

from pathlib import Path

from benchmarks.timing.release import extract_release
from benchmarks.timing.rows import COMMAND, Rows, read_latest_result, time_command

_EPISODES = 100


def _measure_speed(directory: Path, *command: object) -> float:
    time_command(directory, *command, "launch", "sim_policy", f"episodes:={_EPISODES}", "out:=.")
    return float(read_latest_result(directory)["real_time_factor"])


def measure_rows(directory: Path) -> Rows:
    """Yield this group's rows. Files go into `directory`."""
    (checkout := directory / "released").mkdir()
    extract_release(checkout)
    released = _measure_speed(checkout, checkout / "run", "baxter-drl")  # builds its environment
    current = _measure_speed(directory, *COMMAND)
    figure = f"{current / released:.2f} times: {current} times real time, against {released}"
    yield "Gazebo through the graph, resets included, against 0.1.0", figure, "1.5 times"
