"""How soon real_robot_policy is ready, and what its nodes use while the stand-in assembles."""

import subprocess
import time
from pathlib import Path

import psutil

from benchmarks.timing.rows import COMMAND, Rows, measure_megabytes
from harness.rig import open_rig


def _measure_startup(directory: Path) -> float:
    """The stand-in starts too, on the same cores."""
    start_time, words = (
        time.monotonic(),
        [*COMMAND, "launch", "real_robot_policy", "stand_in:=true"],
    )
    with subprocess.Popen(words, cwd=directory, stderr=subprocess.PIPE, text=True) as launch:
        is_ready = any("Ready." in line for line in launch.stderr or ())
        seconds = time.monotonic() - start_time
        launch.terminate()
        launch.communicate()
    if not is_ready:
        raise ChildProcessError("real_robot_policy ended before it was ready")
    return seconds


def measure_rows(directory: Path) -> Rows:
    """Yield this group's rows. Files go into `directory`."""
    slowest = max(_measure_startup(directory) for _ in range(3))
    yield "`real_robot_policy`, from launch to ready; slowest of 3", f"{slowest:.1f} s", "5 s"
    with open_rig(directory, speed=0.2) as rig:
        rig.unsubscribe_robot_topics()
        rig.launch_nodes()
        rig.call_checked("prepare")
        nodes = [psutil.Process(p.pid) for name, p in rig.processes.items() if name != "simulator"]
        for node in nodes:
            node.cpu_percent()
        rig.call_checked("start")
        used = f"{sum(node.cpu_percent() for node in nodes) / 100:.2f} cores"
        yield (
            "Its nodes in an episode",
            f"{used}, {measure_megabytes(nodes):.0f} MB",
            "1 core, 600 MB",
        )
