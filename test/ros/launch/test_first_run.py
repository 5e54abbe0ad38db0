"""Follows "The first run" of docs/robot.md, on a stand-in behind a genuine ROS 1 master."""

import contextlib
import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import cv2

from baxter_drl.config.loading import load_config
from harness.hidden_robot import compute_errors
from harness.ros1_rig import open_ros1_rig
from support import COMMAND, EXAMPLES, needs_ros1, real_time, run_cli, start_launch

pytestmark = [real_time, needs_ros1]

ROBOT = {  # unlike the defaults, but covered by the shipped policy
    "table": {"height": -0.168},
    "camera_mounts": {"left": {"shift": [0.001, 0, 0], "rpy": [0.02, -0.03, 0]}},
    "dynamics": {
        "gains": 0.8,
        "lags": 0.15,
        "dead_times": 0.04,
        "deadbands": 0.02,
        "image_latency": 0,
    },
}


def read_commands(master_uri):
    page = (EXAMPLES.parent / "docs/robot.md").read_text()
    section = page.split("## The first run")[1].split("\n## ")[0].replace("$ROBOT", master_uri)
    return [
        shlex.split(line, comments=True) for line in re.findall(r"run baxter-drl (.*)", section)
    ]


def read_until(stream, text):
    output = ""
    while text not in output:
        character = stream.read(1)
        assert character, output
        output += character
    return output


def run_calibration(rig, words):
    """The guide is simulated, and the consent is scripted on a pseudo-terminal."""
    keyboard, terminal = os.openpty()
    pipes = {"stdin": terminal, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    rig.inject_fault("guided")
    rig.clear_traces()
    with subprocess.Popen([*COMMAND, *words], text=True, **pipes) as process:
        try:
            assert "markers. Left:" in read_until(process.stderr, "Type yes")
            assert not rig.speeds.get_values().any()
            rig.inject_fault("clear")
            os.write(keyboard, b"yes\n")
            output, errors = process.communicate(timeout=120)
        finally:
            process.kill()
    assert process.returncode == 0, errors
    assert "The shipped policy covers" in output, output


def test_from_a_tucked_disabled_robot_to_a_confirmed_assembly(tmp_path):
    truth = load_config({"task": ROBOT}, base=load_config(EXAMPLES / "arm_mounts/robot_a.yaml"))
    Path("truth.yaml").write_text(truth.format_yaml())
    with (
        open_ros1_rig(tmp_path, tmp_path / "truth.yaml", has_graph=False, seed=5) as (rig, master),
        contextlib.ExitStack() as stack,
    ):
        rig.unsubscribe_robot_topics(keeps_commands=True)
        rig.launch_nodes()
        rig.inject_fault("tucked")
        for words in read_commands(master.uri):
            if words[0] == "calibrate":
                run_calibration(rig, words)
            elif words[0] == "launch":
                read_until(stack.enter_context(start_launch(*words[1:])).stderr, "Ready.")
            else:
                process = run_cli(*words)
                assert process.returncode == 0, f"{words}\n{process.stdout}{process.stderr}"
        assert rig.count_assemblies() == 1

    [result] = [json.loads(p.read_text()) for p in tmp_path.glob("runs/evaluations/*/result.json")]
    assert (result["successes"], result["unconfirmed_verdicts"]) == (1, 0)
    measured = load_config("cell.yaml").task
    assert measured.arm_mounts == truth.task.arm_mounts
    errors = compute_errors(truth.task, measured)
    assert max(errors["table (m)"], errors["camera (m)"]) < 0.002
    assert errors["camera (degrees)"] < 0.5
    assert max(errors["gains"], errors["lags"], errors["dead_times"]) < 0.03
    assert cv2.imread("cell_views.jpg").std() > 20
