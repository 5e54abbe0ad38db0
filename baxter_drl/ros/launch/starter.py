"""Supervises a launch's processes without ROS 2's launch package."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Collection, Iterable
from typing import IO

from baxter_drl.ros.launch.plan import Process, Stage

Child = subprocess.Popen[bytes]

_STOP_TIMEOUT = 10.0  # s from SIGINT to SIGKILL
_POLL_PERIOD = 0.02  # s


def run_stages(stages: Iterable[Stage]) -> None:
    """Return when all `stages` have succeeded. No process remains, however this ends."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    for stage in stages:
        _run_stage(stage)


def start_process(stage: Stage, process: Process, stderr: IO[bytes] | int) -> Child:
    """Start `process` with the environment of `stage`."""
    environment = os.environ | stage.get_variables(process)
    return subprocess.Popen(
        process.command, env=environment, stdin=subprocess.DEVNULL, stderr=stderr
    )


def stop_processes(children: Collection[Child]) -> None:
    """Interrupt `children`, even paused ones, and kill those that outlast the timeout."""
    deadline = time.monotonic() + _STOP_TIMEOUT
    try:
        for child in children:
            child.send_signal(signal.SIGINT)
            child.send_signal(signal.SIGCONT)
        while time.monotonic() < deadline and any(child.poll() is None for child in children):
            time.sleep(_POLL_PERIOD)
    finally:
        for child in children:
            child.kill()
            child.wait()


def _run_stage(stage: Stage) -> None:
    children: dict[Child, Process] = {}
    relays = []
    try:
        for process in stage.processes:
            child = start_process(stage, process, subprocess.PIPE)
            children[child] = process
            arguments = process.name, child.stderr
            relays.append(threading.Thread(target=_relay_lines, args=arguments, daemon=True))
            relays[-1].start()
        process, status = _wait_for_first_exit(children)
    finally:
        stop_processes(children)
        for relay in relays:
            relay.join(1)
    process.check_exit_status(status)


def _wait_for_first_exit(children: dict[Child, Process]) -> tuple[Process, int]:
    """Return the first process to end that is not optional, and its status."""
    running = dict(children)
    while True:
        for child in [child for child in running if child.poll() is not None]:
            process = running.pop(child)
            if not process.is_optional:
                return process, child.returncode
            print(f"{process.name} has ended, and the launch continues without it", file=sys.stderr)
        time.sleep(_POLL_PERIOD)


def _relay_lines(name: str, stream: IO[bytes]) -> None:
    for line in stream:
        print(f"[{name}] {line.decode(errors='replace')}", end="", file=sys.stderr, flush=True)
