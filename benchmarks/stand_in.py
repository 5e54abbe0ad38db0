"""Plays episodes on the stand-in in real time, as an operator would, and counts the assemblies."""

import argparse
import contextlib
import tempfile
import time
from collections import Counter
from pathlib import Path

from baxter_drl.evaluation.results import compute_wilson_interval
from baxter_drl.sim.controller import SQUISH_PAUSE
from harness.rig import open_rig
from harness.ros1_rig import open_ros1_rig


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=50)
    parser.add_argument("--policy", default="pretrained")
    parser.add_argument("--seed", type=int, default=1_000_000)
    robots = parser.add_mutually_exclusive_group()
    robots.add_argument("--rough", action="store_true")
    robots.add_argument("--ros1", action="store_true", help="behind a genuine ROS 1 master")
    parser.add_argument("--config", default="", help="the launch's")
    parser.add_argument("--truth", type=Path, help="with --ros1: the stand-in's configuration")
    arguments = parser.parse_args()
    verdicts: Counter[tuple[bool, str]] = Counter()
    options = {"policy": arguments.policy, "seed": arguments.seed}
    options |= {"config": arguments.config} if arguments.config else {}
    with contextlib.ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if arguments.ros1:
            rig, _ = stack.enter_context(open_ros1_rig(directory, arguments.truth, **options))
        else:
            rig = stack.enter_context(open_rig(directory, rough=arguments.rough, **options))
        rig.unsubscribe_robot_topics()
        rig.launch_nodes()
        assembly_count = 0
        for _ in range(arguments.episodes):
            if not (reply := rig.call_service("prepare")).success:
                print(f"Not prepared: {reply.message}", flush=True)
                verdicts[False, "not prepared"] += 1
                rig.inject_fault("home")
                continue
            message = rig.call_service("start").message
            if not rig.call_service("release").success:  # the squish stop still holds an arm
                time.sleep(SQUISH_PAUSE)
                rig.call_checked("release")
            rig.clear_traces()
            new_count = rig.count_assemblies()
            print(message, flush=True)
            verdicts[new_count > assembly_count, message.split()[2]] += 1
            assembly_count = new_count
    low, high = compute_wilson_interval(assembly_count, arguments.episodes)
    print(
        f"Assembled {assembly_count} of {arguments.episodes}, 95% interval {low:.1%} to {high:.1%}"
    )
    for (assembled, ending), count in verdicts.items():
        print(
            f"  {count} that the simulator calls {'' if assembled else 'not '}assembled: {ending}"
        )


if __name__ == "__main__":
    main()
