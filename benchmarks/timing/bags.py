"""Reports, replays and reading for training, on a short bag and a long one."""

import itertools
import sys
from pathlib import Path

from baxter_drl.config.loading import load_config
from baxter_drl.robot.constants import TICK
from benchmarks.timing.rows import COMMAND, Rows, time_command
from harness.bags import generate_expert_episode, write_own_bag

_FOR_TRAINING = """
import pathlib
from baxter_drl.config.loading import load_config
from baxter_drl.train.adaptation.demonstrations import label_frames, read_frames
task = load_config().task
label_frames(read_frames([pathlib.Path("bag")], task), task)
"""
_READERS = {
    "`report`": (*COMMAND, "report", "bag"),
    "Reading for `train --demos`": (sys.executable, "-c", _FOR_TRAINING),
    "`replay rate:=0`": (*COMMAND, "launch", "replay", "bag:=bag", "rate:=0", "policy:=pretrained"),
}


def measure_rows(directory: Path) -> Rows:
    """Yield this group's rows. Files go into `directory`."""
    task = load_config().task
    steps = [step for seed in range(10) for step in generate_expert_episode(task, seed)]
    for length, seconds in {"4 s": 4, "20 minutes": 1200}.items():
        (bag_directory := directory / length).mkdir()
        ticks = itertools.islice(itertools.cycle(steps), round(seconds / TICK))
        write_own_bag(bag_directory / "bag", task, ticks)
        for name, command in _READERS.items():
            seconds_taken, memory = time_command(bag_directory, *command)
            yield f"{name}, on a bag of {length}", f"{seconds_taken:.1f} s, {memory:.0f} MB", ""
