"""Runs `baxter-drl calibrate` on stand-ins behind ROS 1, each with a hidden table, cameras and
dynamics."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from baxter_drl.config.loading import load_config
from baxter_drl.config.task import Task
from harness.hidden_robot import compute_errors, sample_robot
from harness.ros1_rig import open_ros1_rig


def calibrate_robot(directory: Path, truth: Task) -> Path:
    """Run `calibrate` on a stand-in that is `truth`, and return the file that it wrote."""
    truth_path, result_path = directory / "truth.yaml", directory / "cell.yaml"
    truth_path.write_text(load_config(base=truth).format_yaml())
    with open_ros1_rig(directory, truth_path, has_graph=False) as (rig, master):
        rig.launch_nodes()
        command = [sys.executable, "-P", "-m", "baxter_drl.cli", "calibrate", "--yes"]
        command += ["--config", str(result_path), "--master-uri", master.uri]
        for fault, part in (("guided", "workcell"), ("clear", "motion")):
            rig.inject_fault(fault)
            subprocess.run(
                [*command, "--only", part], check=True, stdout=sys.stderr.fileno(), timeout=200
            )
    return result_path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1_000_000)
    arguments, results = parser.parse_args(), []
    for seed in range(arguments.seed, arguments.seed + arguments.cells):
        with tempfile.TemporaryDirectory() as directory:
            truth = sample_robot(seed)
            result = load_config(calibrate_robot(Path(directory), truth)).task
            results.append(compute_errors(truth, result))
            print(results[-1], file=sys.stderr)
    print(f"Largest errors in {len(results)} cells; that of the gains is relative:")
    for key in results[0]:
        print(f"  {key}: {max(errors[key] for errors in results):.5f}")


if __name__ == "__main__":
    main()
