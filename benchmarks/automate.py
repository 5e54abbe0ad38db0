"""Imports every other pair of AutoMate's meshes at scale 2, and scores the expert on each.

DIR is assets/automate/mesh on the branch `automate` of isaac-sim/IsaacGymEnvs.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from baxter_drl.config.loading import load_config
from baxter_drl.config.task import Task
from baxter_drl.config.training import FIRST_EVALUATION_SEED
from baxter_drl.envs.rollout import ExpertAgent
from baxter_drl.geometry.transforms import create_pose
from baxter_drl.task.cad.solids import transform_solid, unite_pieces
from baxter_drl.task.expert import Expert
from baxter_drl.task.parts.geometry import FACING
from baxter_drl.task.parts.shape import decode_shape
from benchmarks.scoring import measure_success_ticks

_EPISODE_COUNT, _REQUIRED_COUNT = 20, 18


def import_pair(directory: Path, output_directory: Path) -> tuple[str | None, float, float]:
    """Return the error message of the command or None, its seconds, and its peak memory in GB."""
    command = [sys.executable, "-m", "baxter_drl.cli", "import-parts", "--scale", "2"]
    command += ["--peg", f"{directory}/asset_plug.obj", "--socket", f"{directory}/asset_socket.obj"]
    start_time = time.monotonic()
    with subprocess.Popen(
        [*command, "--out", output_directory], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        assert process.stderr
        last_line = process.stderr.read().decode().splitlines()[-1]
        _, status, usage = os.wait4(process.pid, 0)
    return last_line if status else None, time.monotonic() - start_time, usage.ru_maxrss / 1e6


def measure_piece_clearance(task: Task) -> float:
    """Return the least gap in metres between the convex pieces, during the insertion."""
    assert task.assembly.fit
    socket, peg = (unite_pieces(decode_shape(str(p.shape), "part").pieces) for p in task.parts)
    # Any deeper, the least gap would be the axial one to the bottom of the hole.
    max_depth = task.assembly.fit.depth - max(0.002, task.assembly.fit.clearance + 0.0005)
    return min(
        socket.min_gap(transform_solid(peg, create_pose((-depth, 0, 0)) @ FACING), 0.005)
        for depth in np.arange(max_depth, 0, -0.002)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, metavar="DIR")
    parser.add_argument("--out", type=Path, required=True, help="for each pair's directory")
    parser.add_argument("--only", nargs="+", metavar="ID", help="default: every other, by ID")
    parser.add_argument("--seed", type=int, default=FIRST_EVALUATION_SEED, help="the first")
    arguments = parser.parse_args()
    names = arguments.only or sorted(path.name for path in arguments.directory.glob("[0-9]*"))[::2]
    seeds, counts = range(arguments.seed, arguments.seed + _EPISODE_COUNT), []
    for name in names:
        error_line, seconds, memory = import_pair(arguments.directory / name, arguments.out / name)
        print(f"{name} {seconds:4.0f} s {memory:.2f} GB", end=" ")
        if error_line:
            print(error_line, flush=True)
            continue
        task = load_config(arguments.out / name / "task.yaml").task
        assert task.assembly.fit
        clearance = task.assembly.fit.clearance
        error = measure_piece_clearance(task) - clearance
        counts.append(len(measure_success_ticks(task, ExpertAgent(Expert(task)), seeds)))
        print(
            f"clearance {clearance * 1000:.2f} mm, pieces {error * 1000:+.3f} mm,"
            f" expert {counts[-1]} of {_EPISODE_COUNT}",
            flush=True,
        )
    print(
        f"Planned {len(counts)} of {len(names)}. The expert assembles at least {_REQUIRED_COUNT} of"
        f" {_EPISODE_COUNT} on {sum(count >= _REQUIRED_COUNT for count in counts)}."
    )


if __name__ == "__main__":
    main()
