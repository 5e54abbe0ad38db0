"""This process's cores, priority, memory allocator and environment variables."""

import contextlib
import ctypes
import os
import signal
import sys
from collections.abc import Mapping

from baxter_drl.cgroups import read_cpu_quota

LAUNCH_PID = "BAXTER_DRL_LAUNCH_PID"
# Thread pools only add overhead on arrays as small as one tick's.
ONE_THREAD = {f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS")}
ONE_THREAD["OPENCV_FOR_THREADS_NUM"] = "1"
_PR_SET_PDEATHSIG = 1
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3

Variables = Mapping[str, str | None]  # changes to the environment variables; None unsets one


def count_cores() -> int:
    """Return how many cores this process can keep busy, by its affinity and its CPU quota."""
    return max(1, int(min(len(os.sched_getaffinity(0)), read_cpu_quota())))


def set_variables(variables: Variables) -> None:
    """Change this process's environment variables."""
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def build_child_environment(variables: Variables) -> dict[str, str]:
    """Return this process's environment with `variables` applied."""
    return {name: value for name, value in {**os.environ, **variables}.items() if value is not None}


def reuse_memory() -> None:
    """Keep freed memory for later arrays, which saves a page fault for every 4 kB."""
    ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 2**25)
    ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 2**29)


def set_realtime_priority(priority: int) -> None:
    """Give each thread of this process real-time priority, if the user may have it."""
    for thread in os.listdir("/proc/self/task"):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.sched_setscheduler(int(thread), os.SCHED_RR, os.sched_param(priority))


def die_with_launch() -> None:
    """If a launch started this process, have the kernel end it with the launch, even by SIGKILL."""
    if launch := os.environ.pop(LAUNCH_PID, None):
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
        if not os.path.exists(f"/proc/{launch}"):
            sys.exit(1)
