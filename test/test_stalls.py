import subprocess
import sys
from pathlib import Path

import pytest

# The monitor's own processes are paused, which is how a stall of the host looks to them.
FAILING_TEST = """
import os, time, psutil, stalls
from support import real_time

@real_time
def test_fails():
    probes = psutil.Process().children()
    if {is_stalled}:
        for probe in probes:
            probe.suspend()
        time.sleep(0.3)
        for probe in probes:
            probe.resume()
    else:
        stalls.MIN_STALL = 60
    assert False
"""


@pytest.mark.parametrize("is_stalled", [False, True])
def test_a_real_time_test_runs_again_only_after_a_stall(is_stalled, monkeypatch):
    Path("test_failing.py").write_text(FAILING_TEST.format(is_stalled=is_stalled))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=":")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "stalls", "test_failing.py"]
    summary = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()[-1]
    assert summary.startswith("1 failed")
    assert ("2 rerun" in summary) == is_stalled
