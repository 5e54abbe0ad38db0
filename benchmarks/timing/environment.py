"""Steps a second on one core with two hand cameras, against robosuite's Baxter in the same run."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from baxter_drl.envs.vector import AssemblyVectorEnv
from baxter_drl.task.expert import Expert
from benchmarks.timing.rows import Rows, get_foreign_environment

PEER = ("robosuite==1.5.2", "mujoco==3.3.7")
# Without its keyboard support, which needs a compiler and the kernel's headers.
_PEER_NEEDS = ("numba", "scipy", "pillow", "opencv-python-headless", "termcolor", "tqdm")
_SECONDS, _ROUNDS = 4, 5  # in turns, as a machine's speed drifts
_MIN_TICKS = 100  # to include whole episodes
_ENV_COUNTS = (1, 32)


def _measure_ours(pixels: int, env_count: int) -> float:
    """Return the rate over the expert's episodes with training's randomisation and resets."""
    config = {"task": {"camera": {"pixels": pixels}}}
    envs = AssemblyVectorEnv(env_count, config=config, randomize=True)
    expert = Expert(envs.batch.task)
    envs.reset(seed=0)
    steps, elapsed = 0, 0.0
    while elapsed < _SECONDS or steps < _MIN_TICKS * env_count:
        actions = expert.compute_actions(envs.batch.situation, envs.batch.joint_history)
        start_time = time.perf_counter()
        envs.step(actions)
        steps, elapsed = steps + env_count, elapsed + time.perf_counter() - start_time
    envs.close()
    return steps / elapsed


def _measure_peer(pixels: int) -> float:
    """robosuite needs an older MuJoCo, so it gets an environment of its own."""
    home = Path(sys.prefix).parent / "-".join(PEER).replace("==", "-")
    python, ready = home / "bin/python", home / ".done"
    variables = get_foreign_environment()
    if not ready.exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", home], check=True)
        for packages in (("--no-deps", PEER[0]), (PEER[1], *_PEER_NEEDS)):
            install = [str(python), "-m", "pip", "install", "--quiet", "--no-warn-conflicts"]
            subprocess.run([*install, *packages], env=variables, check=True)
        ready.touch()
    script = Path(__file__).with_name("robosuite_peer.py")
    command = [str(word) for word in (python, script, pixels, _SECONDS)]
    variables |= {"MUJOCO_GL": "egl", "LP_NUM_THREADS": "0", "LD_LIBRARY_PATH": f"{sys.prefix}/lib"}
    result = subprocess.run(command, env=variables, capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr)
    return float(result.stdout.split()[-1])


def measure_rows(_: Path) -> Rows:
    """Yield this group's rows."""
    cores = os.sched_getaffinity(0)
    for pixels in (96, 128):
        os.sched_setaffinity(0, [min(cores)])
        theirs, *rates = np.median(
            [
                (_measure_peer(pixels), *(_measure_ours(pixels, n) for n in _ENV_COUNTS))
                for _ in range(_ROUNDS)
            ],
            0,
        )
        os.sched_setaffinity(0, cores)
        for count, ours in zip(_ENV_COUNTS, rates, strict=True):
            figure = f"{ours / theirs:.0f} times: {ours:.0f} against {theirs:.1f}"
            yield (
                f"Steps a second of {count} at {pixels} pixels, against robosuite",
                figure,
                "120 times",
            )
