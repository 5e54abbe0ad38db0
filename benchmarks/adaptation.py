"""Rotates the cameras on their mounts, records the shipped policy there, and adapts it to the bags.

The same training without the bags is the control. No training is told what has changed.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

_CHANGE = """
task:
  camera_mounts:
    left: {rpy: [0.12, -0.09, 0.2]}
    right: {rpy: [-0.07, 0.05, -0.1]}
"""


def _run_cli(*words: object) -> str:
    command = [sys.executable, "-m", "baxter_drl.cli", *map(str, words)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a new directory")
    parser.add_argument("--episodes", type=int, default=200)
    arguments = parser.parse_args()
    out = arguments.out
    out.mkdir(parents=True)
    (changed := out / "changed.yaml").write_text(_CHANGE)
    recording = ["sim:=mujoco", "record:=true", "episodes:=20", "seed:=500000"]
    print(
        _run_cli("launch", "sim_policy", *recording, f"config:={changed}", f"out:={out / 'bags'}")
    )
    _run_cli("train", "--from", "pretrained", "--demos", out / "bags", "--out", out / "with")
    _run_cli("train", "--from", "pretrained", "--out", out / "without")
    print("| Policy | Changed scene | Old scene |\n|---|---|---|")
    policies = {"shipped": "pretrained", "with the bags": out / "with", "without": out / "without"}
    for name, policy in policies.items():
        cells = []
        for scene in (["--config", changed], []):
            options = ["--policy", policy, "--episodes", arguments.episodes, "--out", out, *scene]
            result = json.loads(_run_cli("evaluate", "--json", *options))
            low, high = result["interval95"]
            cells.append(f"{result['successes']} of {result['episodes']} ({low:.1%} to {high:.1%})")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
