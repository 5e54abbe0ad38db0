"""The environments' steps a second on one core, against release 0.1.0 in the same run."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.timing.rows import Rows

RELEASE = "0579689"
_CHECKOUT = Path(__file__).parents[2]
_SCRIPT = Path(__file__).with_name("step_rate.py")
# The releases alternate in short slices, as a machine's speed drifts. These play all episodes.
_SLICE_COUNT = 108
_TARGETS = {(32, "state"): 2.5, (32, "cameras"): 1.6, (1, "state"): 1, (1, "cameras"): 1}


def extract_release(directory: Path) -> None:
    """Write the files of release 0.1.0 into `directory`."""
    archive = subprocess.check_output(["git", "-C", _CHECKOUT, "archive", RELEASE])
    subprocess.run(["tar", "-x", "-C", directory], input=archive, check=True)


def _start_script(checkout: Path, *arguments: object) -> subprocess.Popen[str]:
    core = str(min(os.sched_getaffinity(0)))
    return subprocess.Popen(
        ["taskset", "-c", core, sys.executable, "-P", str(_SCRIPT), *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": str(checkout)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def _time_slice(process: subprocess.Popen[str]) -> list[float]:
    assert process.stdout
    print(file=process.stdin, flush=True)
    return list(map(float, process.stdout.readline().split()))


def measure_rows(directory: Path) -> Rows:
    """Yield this group's rows. The release is extracted from git into `directory`."""
    extract_release(directory)
    # A seed's training episode differs between the releases, so each records its own actions.
    sides = [(directory, directory / "released.npy"), (_CHECKOUT, directory / "current.npy")]
    for side in sides:
        _start_script(*side).communicate()
    for (env_count, mode), target in _TARGETS.items():
        with contextlib.ExitStack() as stack:
            processes = [stack.enter_context(_start_script(*s, env_count, mode)) for s in sides]
            slices = [list(map(_time_slice, processes)) for _ in range(1 + _SLICE_COUNT)]
        step_counts, seconds = np.sum(slices[1:], 0).T  # the first builds the environments
        released, current = step_counts / seconds
        figure = f"{current / released:.2f} times: {current:.0f} against {released:.0f}"
        what = f"Steps a second of {env_count}, from {mode}, against 0.1.0"
        yield what, figure, f"{target} times"
