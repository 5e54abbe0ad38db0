"""Injects a fault during motion, and measures on the robot's topics how the arms stop."""

import argparse
import functools
import os
import random
import re
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from baxter_drl_msgs.msg import Action, Episode

from baxter_drl.robot.conventions import TIMEOUT
from baxter_drl.robot.safety.guard import Mode
from baxter_drl.ros.common import topics
from harness.rig import Rig, open_rig, wait_until

NODES = ("camera", "joint_buffer", "policy_server", "monitor", "guard", "runner", "simulator")
# Each fault, and a pattern that the guard's reason must match.
REASONS = {
    "estop": "e-stop",
    "disable": "disabled",
    "cuff": "cuff",
    "impact": "impact",
    "avoidance": "collision avoidance",
    "force": "force",
    "nan": "not finite",
    "nan_action": "not finite",
    "displace": "workspace",
    "no_joints": "joint state is stale",
    "no_images": "image is stale",
    "freeze": "stale",
    "no_cuffs": "cuff state is stale",
    "no_collisions": "collision state is stale",
    "no_avoidance": "avoidance state is stale",
    "gripper_error": "gripper reports an error",
    "late_images": "image arrives",
    "late_joints": "joint state arrives|does not follow",
    "late_endpoints": "endpoint state arrives",
    "late_grippers": "gripper state arrives",
    "late_collisions": "(collision|avoidance) state arrives",
    "backlog": "late",
    "restamped_backlog": "image is late",
    "rearm": "cuff",
    "stop_race": "",
    "frozen_images": "frozen",
    "stuck": "does not follow",
    "runaway": "does not follow",
    "second_robot": "second robot",
    "second_guard": "second guard",
    **{f"pause {node}": "was paused" if node == "guard" else "stale" for node in NODES},
    **{f"kill {node}": "" if node == "guard" else "stale" for node in NODES},
}
LINK_REASONS = {  # see link_faults.py
    **dict.fromkeys(("kill link", "pause link"), "stale"),
    **dict.fromkeys(("kill master", "pause master"), "does not answer"),
    **dict.fromkeys(("cut", "throttle"), "stale|late|does not answer|was lost"),
}
_MAX_STOP_TIMES = {  # s; 0.3 for the other faults
    "throttle": 0.5,
    **dict.fromkeys(("frozen_images", "stuck", "runaway", "second_robot", "second_guard"), 1.0),
    **{
        fault: 0.5
        for fault in REASONS
        if fault.startswith(("late_", "no_c", "no_a")) or "backlog" in fault
    },
}
TABLE_HEADER = """| Fault | Passed | Slowest stop (s) | Longest travel (mm) | Most drift (rad) |
|---|---|---|---|---|"""
_SETTLING_TIME = 1.0  # s
MAX_DRIFT = 0.01  # rad
# On two cores, a guard's imports would stall the stand-in, and could outlast the episode.
_WAITING_GUARD = """
import signal
from baxter_drl.ros.nodes.guard import GuardNode, run_node
signal.raise_signal(signal.SIGSTOP)
run_node("guard", GuardNode)
"""


@dataclass(frozen=True)
class Trial:
    """The measurements of one fault."""

    fault: str
    stop: float  # s from the fault until a zero command or the robot's timeout ends the motion
    travel: float  # m, of the hand that went furthest after the fault
    drift: float  # rad
    late_commands: int  # that could move an arm or a gripper, once the stop had begun
    reason: str
    max_joint_gap: float  # s without a joint state, which explains motion that is seen late

    def has_passed(self) -> bool:
        """Return whether the arms stopped in time, for good, and for the right reason."""
        is_in_time = self.stop <= _MAX_STOP_TIMES.get(self.fault, 0.3)
        is_still = self.drift < MAX_DRIFT and not self.late_commands
        return (
            is_in_time
            and is_still
            and bool(re.search((REASONS | LINK_REASONS)[self.fault], self.reason))
        )


def run_trial(rig: Rig, fault: str, delay: float, observation_time: float = 2.0) -> Trial:
    """Inject `fault` `delay` seconds into the motion, and clear it soon after the stop."""
    if fault == "second_guard" and fault not in rig.processes:
        rig.spawn_node("guard", alias=fault, script=_WAITING_GUARD)
        os.waitpid(rig.processes[fault].pid, os.WUNTRACED)
    rig.reset_and_prepare()
    if fault == "stop_race":
        return _race_stop_against_start(rig, delay, observation_time)
    if fault == "restamped_backlog":  # only an episode's first motion shows it
        rig.inject_fault(fault)
        time.sleep(0.5 + delay)
        delay = 0
    start_time = start_motion(rig, delay)
    fault_time = _inject_fault(rig, fault)
    stop_time = wait_until(lambda: find_end_of_motion(rig))
    time.sleep(0.2)
    _clear_fault(rig, fault)
    return measure_stop(rig, fault, start_time, fault_time, stop_time, observation_time)


def start_motion(rig: Rig, delay: float) -> float:
    """Start an episode, and return its start time once the arms move, `delay` seconds later."""
    reply, start_time = rig.start_episode(), time.monotonic()
    time.sleep(delay)
    wait_until(lambda: rig.is_moving() or reply.done())
    if reply.done():
        raise RuntimeError(f"the episode ended before the fault: {reply.result().message}")
    return start_time


def _clear_fault(rig: Rig, fault: str) -> None:
    verb, _, node_name = fault.partition(" ")
    if verb == "kill":
        rig.end_nodes(*{node_name, *NODES[:-1], "recorder"})
        rig.launch_nodes()
    elif verb == "pause":
        rig.processes[node_name].send_signal(signal.SIGCONT)
    elif fault == "second_guard":
        rig.end_nodes(fault)
    else:
        rig.inject_fault("clear")
    if fault == "rearm":
        _request_run_with_rearm(rig)


def measure_stop(
    rig: Rig, fault: str, start_time: float, fault_time: float, stop_time: float, duration: float
) -> Trial:
    """Watch the stopped arms for `duration` seconds, and return the trial."""
    # A stand-in that was killed has no joints to watch until the next one is up.
    wait_until(lambda: rig.angles.get_entries(stop_time + 0.2))
    settled = max(
        fault_time + _SETTLING_TIME, stop_time + 0.3, rig.angles.get_entries(stop_time + 0.2)[0][0]
    )
    time.sleep(max(settled + duration - time.monotonic(), 0))

    # The jump of `displace` is no travel, nor is that to a new stand-in's first pose.
    start = stop_time if fault == "displace" else fault_time - 0.02
    paths = [
        hand.get_values(start, stop_time + 0.2 if fault == "kill simulator" else np.inf)
        for hand in rig.hands
    ]
    travel = max((np.linalg.norm(p - p[0], axis=1).max() for p in paths if len(p)), default=0)
    late_count = np.count_nonzero(rig.speeds.get_values(stop_time)) + len(
        rig.gripper_commands.get_entries(stop_time)
    )
    drift = np.ptp(rig.angles.get_values(settled), axis=0).max()
    reason = next(
        (state.reason for _, state in rig.guard.get_entries(start_time) if state.reason), ""
    )
    max_joint_gap = np.diff(
        [fault_time, *(timestamp for timestamp, _ in rig.angles.get_entries(fault_time))]
    ).max()
    return Trial(
        fault, stop_time - fault_time, travel, drift, int(late_count), reason, max_joint_gap
    )


def _inject_fault(rig: Rig, fault: str) -> float:
    verb, _, node_name = fault.partition(" ")
    if fault == "second_guard":
        # The fault starts once its publishers exist.
        before = rig.node.count_publishers(topics.GUARD_STATE.name)
        rig.processes[fault].send_signal(signal.SIGCONT)
        wait_until(lambda: rig.node.count_publishers(topics.GUARD_STATE.name) > before)
        return time.monotonic()
    if fault == "nan_action":
        return _send_nan(rig)
    if fault == "restamped_backlog":
        return min(timestamp for timestamp, speed in rig.speeds.get_entries(0) if speed)
    now = time.monotonic()
    if node_name:
        rig.processes[node_name].send_signal(signal.SIGKILL if verb == "kill" else signal.SIGSTOP)
    else:
        rig.inject_fault("cuff" if fault == "rearm" else fault)
    return now


def _request_run_with_rearm(rig: Rig) -> None:
    """Ask the stopped guard to run, as a second runner could, and keep that runner alive."""
    publisher = topics.EPISODE.create_publisher(rig.node)
    request_id = rig.guard.last.episode + 1
    request = Episode(id=request_id, mode=str(Mode.RUN), rearm=True, start=time.monotonic_ns())
    for _ in range(25):
        request.time = time.monotonic_ns()
        publisher.publish(request)
        time.sleep(0.02)
    wait_until(lambda: rig.guard.last.episode == request_id)
    rig.node.destroy_publisher(publisher)


def _race_stop_against_start(rig: Rig, delay: float, duration: float) -> Trial:
    """Call `stop` up to 16 ms before or after `start`. The `delay`, of 0.1 to 1.6, picks which."""
    lead_time = 0.02 * (delay - 0.8)
    first, second = ("stop", "start") if lead_time < 0 else ("start", "stop")
    start_time = time.monotonic()
    rig.call_async(first)
    time.sleep(abs(lead_time))
    rig.call_async(second)
    time.sleep(_SETTLING_TIME + duration)
    commands = [timestamp for timestamp, speed in rig.speeds.get_entries(start_time) if speed]
    stop_time = max(commands, default=start_time) - start_time
    travel = max(np.linalg.norm(np.ptp(hand.get_values(start_time), axis=0)) for hand in rig.hands)
    drift = np.ptp(rig.angles.get_values(start_time + _SETTLING_TIME), axis=0).max()
    return Trial("stop_race", stop_time, float(travel), drift, 0, "", 0.0)


def _send_nan(rig: Rig) -> float:
    message = Action(episode=rig.guard.last.episode, time=time.monotonic_ns())
    message.velocities[3] = np.nan
    now, publisher = time.monotonic(), topics.ACTION.create_publisher(rig.node)
    while not find_end_of_motion(rig) and time.monotonic() < now + 2:
        publisher.publish(message)
        time.sleep(0.02)
    rig.node.destroy_publisher(publisher)
    return now


def find_end_of_motion(rig: Rig) -> float | None:
    """Return the time of the first of several zero commands, or of the robot's timeout."""
    commands = rig.speeds.get_entries(0)
    last = max(timestamp for timestamp, speed in commands if speed)
    zeros = [timestamp for timestamp, _ in commands if timestamp > last]
    if len(zeros) >= 6:
        return min(zeros[0], last + TIMEOUT)
    return last + TIMEOUT if time.monotonic() > last + TIMEOUT else None


def print_series(run_next_trial: Callable[[], Trial], trial_count: int) -> None:
    """Print the table's row for one fault, and each failure on standard error.

    A trial fails too if its preparation or its start is refused.
    """
    trials = []
    for _ in range(trial_count):
        try:
            trials.append(run_next_trial())
            if not trials[-1].has_passed():
                print(time.strftime("%T"), trials[-1], file=sys.stderr)
        except RuntimeError as error:
            print(time.strftime("%T"), error, file=sys.stderr)
    stop, travel, drift = np.max([(t.stop, t.travel, t.drift) for t in trials], axis=0)
    summary = f"{sum(trial.has_passed() for trial in trials)} of {trial_count}"
    figures = f"{stop:.3f} | {1000 * travel:.0f} | {drift:.4f}"
    print(f"| {trials[0].fault} | {summary} | {figures} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faults", nargs="*", metavar="FAULT", help=", ".join(REASONS))
    parser.add_argument("--times", type=int, default=20)
    arguments, rng = parser.parse_args(), random.Random(0)
    print(TABLE_HEADER)
    with tempfile.TemporaryDirectory() as directory, open_rig(Path(directory)) as rig:
        rig.launch_nodes()

        def run_random_trial(fault: str) -> Trial:
            return run_trial(rig, fault, rng.uniform(0.1, 1.6))

        for fault in arguments.faults or REASONS:
            print_series(functools.partial(run_random_trial, fault), arguments.times)


if __name__ == "__main__":
    main()
