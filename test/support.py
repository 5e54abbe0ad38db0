"""What several test files use."""

import contextlib
import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from baxter_drl.bags.storage import files
from baxter_drl.task.expert import Expert

COMMAND = [sys.executable, "-P", "-m", "baxter_drl.cli"]
EXAMPLES = Path(__file__).parents[1] / "examples"

# The guard rightly stops the arms when the host stalls. Only then do these tests run again.
real_time = pytest.mark.flaky(reruns=2, only_rerun=["HostStallError"])
needs_ros1 = pytest.mark.skipif(
    not Path("/usr/bin/rosmaster").exists(), reason="install python3-rosmaster and python3-rospy"
)

TINY_TRAINING = """
task: {max_steps: 20, camera: {pixels: 32}}
training:
  steps: 256
  workers: 2
  round_steps: 64
  episode_steps: 20
  batch: 16
  validation_episodes: 2
  imitation: {reuse: 1, memory_rounds: 2}
  ppo: {share: 0.25, round_steps: 256, epochs: 1, batch: 32}
  network:
    channels: [4, 8]
    trunk: [16]
    image_features: 16
    proprioception: [16]
    token_size: 8
    head: [16]
    state_policy: [16, 16]
    critic: [16]
"""


def run_cli(*words):
    return subprocess.run([*COMMAND, *map(str, words)], capture_output=True, text=True, timeout=400)


def get_error_line(*words):
    """Return the one line with which a command fails."""
    process = run_cli(*words)
    assert process.returncode != 0
    assert process.stdout == ""
    [line] = process.stderr.splitlines()
    return line


def update_task(task, **keys):
    return task.model_validate(task.model_dump() | keys)


def compute_expert_action(env):
    """Return the expert's (16,) action for an `AssemblyEnv`."""
    return Expert(env.task).compute_actions(env.batch.situation, env.batch.joint_history)[0]


def get_situation(env):
    """Return an `AssemblyEnv`'s situation, without the batch axis."""
    return env.batch.situation[0]


def get_ending(env):
    """Return an `AssemblyEnv`'s ending, or None."""
    return env.batch.tracker.get_ending()


def create_idle_action(grippers=0):
    return np.array([0] * 14 + [grippers] * 2, np.float32)


def drive_until(env, condition, ticks=120):
    """Let the expert drive until the situation meets the condition."""
    for _ in range(ticks):
        if condition(get_situation(env)):
            return
        env.step(compute_expert_action(env))
    raise AssertionError(f"the condition was still false after {ticks} ticks")


@contextlib.contextmanager
def start_launch(*words):
    command = [*COMMAND, "launch", *map(str, words)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as launch:
        try:
            yield launch
        finally:
            launch.kill()


def find_processes(directory):
    """Return command lines by process id. Each test has a working directory of its own."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "cwd").readlink() == directory and int(process.name) != os.getpid():
                found[int(process.name)] = (process / "cmdline").read_text()
    return found


def read_episode_rows(out):
    [path] = Path(out).glob("evaluations/*/episodes.csv")
    with open(path) as file:
        return list(csv.DictReader(file))


def replay_bag(bag, *words):
    """Return the replay.json of a replay at full speed."""
    process = run_cli("launch", "replay", f"bag:={bag}", "rate:=0", *words)
    assert process.returncode == 0, process.stderr
    return json.loads(Path(process.stdout.split("Result: ")[1].strip()).read_text())


def read_raw_messages(path):
    """Return the topic, type, log time and bytes of each message in the storage file `path`."""
    topics = {channel.topic for channel in files.read_index(path).channels}
    return [
        (channel.topic, channel.message_type, log_time, data)
        for channel, log_time, data in files.read_messages(path, topics)
    ]
