"""Measures stalls of the host, which are the only reason to run a failed real-time test again."""

import os
import subprocess
import sys

import pytest

# The shortest gap that the guard stops for is 0.15 s, of which rendering may take 0.07 s.
MIN_STALL = 0.08  # s

_PROBE = """
import os, select, sys, time
os.sched_setaffinity(0, [int(sys.argv[1])])
longest, previous, is_closed = 0.0, time.monotonic(), False
print(flush=True)
while not is_closed:
    is_closed = select.select([0], [], [], 0.01)[0]
    now = time.monotonic()
    longest, previous = max(longest, now - previous - 0.01), now
print(longest)
"""


class HostStallError(Exception):
    """A test failed while the host did not schedule a sleeping process."""


class StallMonitor:
    """Runs a sleeping process on each core, which records how late it wakes."""

    def __init__(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.processes = [
            subprocess.Popen([sys.executable, "-S", "-c", _PROBE, str(core)], **pipes)
            for core in os.sched_getaffinity(0)
        ]
        for process in self.processes:
            process.stdout.readline()

    def stop_and_get_longest_stall(self):
        return max(float(process.communicate()[0]) for process in self.processes)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    if not item.get_closest_marker("flaky"):
        return (yield)
    monitor = StallMonitor()
    try:
        result = yield
    except (Exception, pytest.fail.Exception) as error:
        stall = monitor.stop_and_get_longest_stall()
        if stall > MIN_STALL:
            raise HostStallError(f"the host stalled for {stall:.3f} s") from error
        error.add_note(f"The host's longest stall was {stall:.3f} s.")
        raise
    monitor.stop_and_get_longest_stall()
    return result
