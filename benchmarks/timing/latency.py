"""Times each tick from the later 640 x 400 image to the joint command, on the stand-in.

Inside the graph, the clock runs from when `camera` is handed the image until the guard has
published both arms' commands. From end to end, it runs from before the stand-in sends the image
until the later command is back there.
"""

import os
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from baxter_core_msgs.msg import JointCommand
from baxter_drl_msgs.msg import ImagePair

from baxter_drl.arrays import Array
from baxter_drl.robot.constants import TICK
from baxter_drl.robot.conventions import JOINT_COMMAND
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.messages import convert_from_stamp
from baxter_drl.ros.simulation.stand_in import StandIn
from benchmarks.timing.rows import Rows
from harness.rig import Rig, Trace, open_rig, subscribe_with_queue

SPEED = 0.1  # slow episodes are long ones, so little time goes into preparing
_TICKS = 2000
_PUBLISHING_TIME = 0.0005  # s by which a command may arrive before the guard notes that it left


@dataclass(frozen=True)
class Latencies:
    """One value in ms for each tick."""

    inside: Array
    end_to_end: Array
    missed: str
    steady_times: Array  # (ticks, 2) in s: the image's arrival, and the command's departure


def format_latencies(values: Array) -> str:
    """Return the 99th percentile, the median and the maximum of `values` in ms."""
    return "p99 {:.1f} ms; median {:.1f}, worst {:.0f}".format(
        *np.percentile(values, [99, 50, 100])
    )


def compare_latencies(values: Array, baseline: Array) -> str:
    """Return both series, and the difference of their 99th percentiles."""
    difference = np.percentile(values, 99) - np.percentile(baseline, 99)
    return f"{difference:+.1f} ms: {format_latencies(values)}, against {format_latencies(baseline)}"


def measure_rows(directory: Path) -> Rows:
    """Yield this group's rows. Files go into `directory`."""
    for parameters in ({"priority": "0"}, {}):
        with open_rig(directory, speed=SPEED) as rig:
            rig.launch_nodes(**parameters)
            latencies = measure_latencies(rig, _TICKS)
            priority = os.sched_getparam(rig.processes["guard"].pid).sched_priority
        label = f"{'with' if priority else 'without'} real-time priority"
        what = f"From a 640 x 400 image to the command, {label}"
        yield f"{what}, inside the graph", format_latencies(latencies.inside), "p99 10 ms"
        yield f"{what}, end to end", format_latencies(latencies.end_to_end), ""
        yield "Missed", latencies.missed, ""


def measure_latencies(rig: Rig, tick_count: int) -> Latencies:
    """Play episodes on the running `rig`, for at least `tick_count` ticks."""
    delays: list[list[float]] = []
    gaps: list[float] = []
    steady_times: list[Array] = []
    pairs, arrivals, unanswered = Trace(), Trace(), 0

    def receive_pair(pair: ImagePair) -> None:
        stamp = max(convert_from_stamp(image.header.stamp) for image in (pair.left, pair.right))
        sent = time.monotonic() - (time.time_ns() + StandIn.clock_error - stamp) / 1e9
        pairs.add_value((pair.time / 1e9, pair.arrived / 1e9, sent))

    rig.unsubscribe_robot_topics()
    subscribe_with_queue(rig.node, topics.IMAGES, receive_pair)
    rig.node.create_subscription(
        JointCommand,
        f"{rig.robot_namespace}/{JOINT_COMMAND.format('right')}",
        lambda _: arrivals.add_value(time.monotonic()),
        50,
        raw=True,
    )
    while len(delays) < tick_count:
        rig.reset_and_prepare()
        pairs.clear_entries()
        arrivals.clear_entries()
        earlier = rig.guard.last.answered
        rig.call_checked("start")
        time.sleep(0.1)
        states = [state for _, state in rig.guard.get_entries(0) if state.answered > earlier]
        commands = {state.answered / 1e9: state.commanded / 1e9 for state in states}
        # An action's time is its pair's, or that of the last joint state, which can be nearer to
        # the previous pair if the stand-in is late.
        times, arrival_times = pairs.get_values(), arrivals.get_values()
        answered = np.searchsorted(times[:, 0], list(commands)).clip(max=len(times) - 1)
        commanded = np.array(list(commands.values()))
        arrived = arrival_times[np.searchsorted(arrival_times, commanded - _PUBLISHING_TIME)]
        delays += (np.transpose([commanded, arrived]) - times[answered, 1:]).tolist()
        steady_times.append(np.transpose([times[answered, 1], commanded - _PUBLISHING_TIME]))
        gaps += np.diff(commanded).tolist()
        unanswered += int((np.diff(answered) - 1).sum())
    missed = f"{sum(gap > 1.9 * TICK for gap in gaps)} ticks and {unanswered} image pairs"
    inside, end_to_end = 1000 * np.transpose(delays)
    return Latencies(inside, end_to_end, f"{missed} of {len(delays):,}", np.vstack(steady_times))
