"""What the live view adds to the latency, with headless Chromium attached on the same cores."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import psutil

from benchmarks.timing.latency import SPEED, compare_latencies, measure_latencies
from benchmarks.timing.rows import Rows, get_foreign_environment
from harness.rig import open_rig, wait_until

_TICKS = 1000
_BROWSER_OPTIONS = (
    *("--headless", "--no-first-run", "--disable-quic", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--no-proxy-server"),
    *("--enable-unsafe-swiftshader", "--remote-debugging-port=0"),  # the second keeps it open
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
)


def measure_rows(directory: Path) -> Rows:
    """Yield this group's rows. Files go into `directory`."""
    if not (browser := shutil.which("chromium")):
        raise FileNotFoundError("the timing group web needs chromium on the PATH")
    with open_rig(directory, speed=SPEED) as rig:
        rig.launch_nodes()
        baseline = measure_latencies(rig, _TICKS)
    with open_rig(directory, speed=SPEED, web=True) as rig:
        rig.launch_nodes()
        log, server = directory / "log.txt", psutil.Process(rig.processes["web"].pid)
        url = wait_until(lambda: re.search(r"http://127\.0\.0\.1:\d+", log.read_text()))[0]
        # Its software rendering would otherwise starve the stand-in, which a robot does not need.
        command = ["chrt", "--idle", "0", browser, *_BROWSER_OPTIONS]
        command += [f"--user-data-dir={directory / 'profile'}", url]
        with subprocess.Popen(
            command, env=get_foreign_environment(), stderr=subprocess.DEVNULL
        ) as process:
            try:
                wait_until(lambda: any(each.raddr for each in server.net_connections("tcp")))
                watched = measure_latencies(rig, _TICKS)
                if not any(each.raddr for each in server.net_connections("tcp")):
                    raise ConnectionError("the browser disconnected during the measurement")
            finally:
                process.terminate()
    figure = compare_latencies(watched.inside, baseline.inside)
    yield "From image to command with `web:=true` and a browser, against without", figure, "+2 ms"
