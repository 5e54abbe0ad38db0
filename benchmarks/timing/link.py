"""What the direct link adds to the latency, on a stand-in behind a genuine ROS 1 master.

The clock runs from the robot's `publish` of an image to its callback for the command. Without the
link, the robot's end is a ROS 2 node with the same real-time priority as the ROS 1 nodes.
"""

import dataclasses
import os
import sys
from pathlib import Path
from unittest import mock

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.robot.constants import SIDES
from baxter_drl.robot.conventions import IMAGE
from baxter_drl.ros.launch.graph import create_graph_process
from benchmarks.timing.latency import SPEED, Latencies, compare_latencies, measure_latencies
from benchmarks.timing.rows import Rows
from harness.rig import Rig, open_rig
from harness.ros1_master import TIMES_VARIABLE
from harness.ros1_rig import open_ros1_rig
from harness.ros2_relay import SOURCE_PREFIX

_TICKS = 5000
_ROBOT_PRIORITY = 30  # as in ros1_node.py


def _spawn_relayed_stand_in(rig: Rig, log_path: Path) -> None:
    stand_in = rig.get_planned_process("simulator")
    arguments = list(stand_in.arguments)
    for topic in map(IMAGE.format, SIDES):
        arguments += ["-r", f"{topic}:={SOURCE_PREFIX}{topic}"]
    rig.spawn_process(dataclasses.replace(stand_in, arguments=arguments))
    parameters = {"priority": _ROBOT_PRIORITY, "times": str(log_path)}
    relay = create_graph_process("simulator", rig.robot_namespace, parameters, True)
    program = [sys.executable, "-P", "-m", "harness.ros2_relay"]
    rig.spawn_process(dataclasses.replace(relay, name="relay", program=program))


def _read_round_trips(log_path: Path, latencies: Latencies) -> Array:
    """Return each tick's time in ms from its later image to its later command, at the robot."""
    topics, times = np.loadtxt(log_path, str, unpack=True)
    sent, received = (
        np.sort(times[np.char.endswith(topics, suffix)].astype(float))
        for suffix in ("/image", "right/joint_command")
    )
    arrivals, departures = latencies.steady_times.T
    start_times = sent[np.searchsorted(sent, arrivals) - 1]
    return 1000 * (received[np.searchsorted(received, departures)] - start_times)


def measure_rows(directory: Path) -> Rows:
    """Yield this group's rows. Files go into `directory`."""
    ros2_log, ros1_log = directory / "ros2_times.txt", directory / "ros1_times.txt"
    with open_rig(directory, speed=SPEED) as rig:
        _spawn_relayed_stand_in(rig, ros2_log)
        rig.launch_nodes()
        baseline = measure_latencies(rig, _TICKS)
    with (
        mock.patch.dict(os.environ, {TIMES_VARIABLE: str(ros1_log)}),
        open_ros1_rig(directory, speed=SPEED) as (rig, _),
    ):
        rig.launch_nodes()
        linked = measure_latencies(rig, _TICKS)
    figure = compare_latencies(
        _read_round_trips(ros1_log, linked), _read_round_trips(ros2_log, baseline)
    )
    yield "From the robot's image to its command, through the link and without", figure, "+5 ms"
    yield "Of that, inside the graph", compare_latencies(linked.inside, baseline.inside), ""
    yield "Missed through the link", linked.missed, "none"
    yield "Missed without it", baseline.missed, ""
