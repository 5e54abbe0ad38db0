"""Kills, pauses, cuts and throttles the link to a stand-in behind ROS 1, in mid-motion.

It moves into a network namespace of its own, and shapes TCP on that namespace's loopback.
"""

import argparse
import functools
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import faults
from harness.rig import Rig, wait_until
from harness.ros1_master import Master
from harness.ros1_rig import open_ros1_rig

_PID_VARIABLE = "BAXTER_DRL_ISOLATED_PID"  # of the process that has left the host's network
_THROTTLED_RATE = "20mbit"  # for both directions together; the images need 330
_MAX_TRANSIT_TIME = 1.5  # s
_MAX_OUTAGE = 1.0  # s after the stop


def _shape_tcp(fault: str) -> None:
    queue_length = 0 if fault == "cut" else 1000
    commands = (
        "qdisc add dev lo root handle 1: htb r2q 100",
        f"class add dev lo parent 1: classid 1:1 htb rate {_THROTTLED_RATE}",
        f"qdisc add dev lo parent 1:1 pfifo limit {queue_length}",
        "filter add dev lo parent 1: protocol ip u32 match ip protocol 6 0xff flowid 1:1",
    )
    subprocess.run(["tc", "-batch", "-"], input="\n".join(commands), text=True, check=True)


def run_trial(rig: Rig, master: Master, fault: str, delay: float, outage: float) -> faults.Trial:
    """Inject `fault` `delay` seconds into the motion, and clear it `outage` s after the stop."""
    rig.reset_and_prepare()
    start_time = faults.start_motion(rig, delay)
    verb, _, target = fault.partition(" ")
    process = master.process if target == "master" else rig.processes["link"]
    if target:
        process.send_signal(signal.SIGKILL if verb == "kill" else signal.SIGSTOP)
    else:
        _shape_tcp(fault)
    fault_time = time.monotonic()
    if fault == "throttle":  # the motion ends only with the last command that was in transit
        time.sleep(_MAX_TRANSIT_TIME)
    stop_time = wait_until(lambda: faults.find_end_of_motion(rig))
    time.sleep(outage)
    if not target:
        subprocess.run(["tc", "qdisc", "del", "dev", "lo", "root"], check=True)
    elif verb == "pause":
        process.send_signal(signal.SIGCONT)
    elif target == "link":  # as its launch would, and then the user
        rig.end_nodes(*rig.processes.keys() - {"simulator"})
        rig.launch_nodes()
    trial = faults.measure_stop(rig, fault, start_time, fault_time, stop_time, 2.0)
    if fault == "kill master":  # the robot boots again, and the launch goes on
        rig.end_nodes("simulator")
        master.kill_process()
        master.start_process()
        rig.launch_nodes()
    return trial


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faults", nargs="*", metavar="FAULT", help=", ".join(faults.LINK_REASONS))
    parser.add_argument("--times", type=int, default=20)
    arguments, rng = parser.parse_args(), random.Random(0)
    if os.environ.pop(_PID_VARIABLE, "") != str(os.getpid()):
        os.environ[_PID_VARIABLE] = str(os.getpid())
        options = ["--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
        program = [sys.executable, "-m", "benchmarks.link_faults", *sys.argv[1:]]
        os.execvp("unshare", ["unshare", *options, *program])
    subprocess.run(["ip", "link", "set", "lo", "up", "mtu", "1500"], check=True)
    print(faults.TABLE_HEADER)
    with (
        tempfile.TemporaryDirectory() as directory,
        open_ros1_rig(Path(directory)) as (rig, master),
    ):
        rig.launch_nodes()

        def run_random_trial(fault: str) -> faults.Trial:
            return run_trial(rig, master, fault, rng.uniform(0.1, 1.6), rng.uniform(0, _MAX_OUTAGE))

        for fault in arguments.faults or faults.LINK_REASONS:
            faults.print_series(functools.partial(run_random_trial, fault), arguments.times)


if __name__ == "__main__":
    main()
