"""The short commands, from start to end."""

from pathlib import Path

from benchmarks.timing.rows import COMMAND, Rows, time_command

_COMMANDS = (
    "--help",
    "parts",
    "world world.sdf",
    "evaluate --episodes 1",
    "evaluate --episodes 200",
    "launch sim_policy episodes:=1",
    "launch sim_policy sim:=mujoco episodes:=1",
    "launch sim_policy sim:=mujoco episodes:=50",
    "report runs",
    "evaluate --policy expert --episodes 1 --record --videos 1 --out one",
    "export one --out dataset",
    "report runs one",
)


def measure_rows(directory: Path) -> Rows:
    """Yield this group's rows. Files go into `directory`."""
    for words in _COMMANDS:
        seconds, _ = time_command(directory, *COMMAND, *words.split())
        yield f"`baxter-drl {words}`", f"{seconds:.1f} s", ""
