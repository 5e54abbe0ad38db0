"""A stand-in outside the training ranges, before and after `calibrate` and one adaptation."""

import argparse
import subprocess
import sys
from pathlib import Path

from baxter_drl.config.loading import load_config
from benchmarks.calibration import calibrate_robot

DYNAMICS = {"gains": 0.7, "lags": 0.45, "dead_times": 0.2, "deadbands": 0.06, "image_latency": 0.05}


def _run_module(*words: object) -> None:
    subprocess.run([sys.executable, "-P", "-m", *map(str, words)], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="a new one, for cell.yaml and the run")
    parser.add_argument("--episodes", type=int, default=30)
    arguments = parser.parse_args()
    directory = arguments.directory.absolute()
    directory.mkdir(parents=True)
    measurement = calibrate_robot(directory, load_config({"task": {"dynamics": DYNAMICS}}).task)
    stand_in = ["benchmarks.stand_in", "--ros1", "--truth", directory / "truth.yaml"]
    stand_in += ["--episodes", arguments.episodes]
    print("The shipped policy, with no measurement of the joints:", flush=True)
    _run_module(*stand_in)
    print("The shipped policy in MuJoCo, with the measurement:", flush=True)
    _run_module("baxter_drl.cli", "evaluate", "--config", measurement, "--out", directory)
    run = directory / "adapted"
    _run_module(
        "baxter_drl.cli", "train", "--from", "pretrained", "--config", measurement, "--out", run
    )
    print("The adapted policy:", flush=True)
    _run_module(*stand_in, "--policy", run, "--config", measurement)


if __name__ == "__main__":
    main()
