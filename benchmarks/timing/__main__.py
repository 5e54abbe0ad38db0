"""Times what users call, and prints one table. It needs an idle machine for about two hours."""

import argparse
import importlib
import tempfile
from pathlib import Path

GROUPS = (
    "commands",
    "bags",
    "export",
    "environment",
    "release",
    "ppo",
    "training",
    "robot",
    "latency",
    "link",
    "web",
    "gazebo",
    "endurance",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS, metavar="GROUP")
    groups = parser.parse_args().only
    print("| What | Measured | Target |\n|---|---|---|", flush=True)
    for group in groups:
        with tempfile.TemporaryDirectory() as directory:
            for row in importlib.import_module(f"benchmarks.timing.{group}").measure_rows(
                Path(directory)
            ):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
