import os
import subprocess
import sys
from collections import Counter

import numpy as np

from baxter_drl.envs.single import AssemblyEnv
from baxter_drl.robot.inverse_kinematics import compute_start_angles
from baxter_drl.sim.mujoco.renderer import Renderer

PROGRAM = """
import mujoco
import gymnasium

observation, _ = gymnasium.make("baxter_drl:BaxterAssembly-v0").reset(seed=0)
print(observation["left_image"].std())
"""


def test_the_cameras_render_in_a_program_that_imported_mujoco_first():
    unset = ("MUJOCO_GL", "PYOPENGL_PLATFORM", "DISPLAY")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    output = subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment, timeout=120)
    assert float(output) > 10


def test_an_optimiser_can_be_made_after_the_cameras_have_rendered():
    # Loading LLVM as an older Mesa does, which puts it in the way of Triton's own.
    program = f"""
import ctypes, glob, sys
for llvm in glob.glob(sys.prefix + "/lib/libLLVM*.so*")[:1]:
    ctypes.CDLL(llvm, ctypes.RTLD_GLOBAL)
{PROGRAM}
import torch
torch.optim.Adam(torch.nn.Linear(1, 1).parameters())
"""
    assert subprocess.run([sys.executable, "-c", program], timeout=120).returncode == 0


def test_the_floor_is_left_out_only_where_it_is_hidden(monkeypatch):
    env, rng = AssemblyEnv(randomize=True), np.random.default_rng(0)
    start_angles, floor_counts = compute_start_angles(env.task), Counter()
    is_view_within_table = Renderer._is_view_within_table

    def count_floor(*arguments):
        floor_counts[result := is_view_within_table(*arguments)] += 1
        return result

    for seed in range(30):
        angles = start_angles + rng.normal(0, seed / 60, (2, 7))
        env.reset(seed=seed, options={"angles": angles})
        images = []
        for check in (count_floor, lambda *_: False):
            monkeypatch.setattr(Renderer, "_is_view_within_table", check)
            images.append(env.batch.workcell.simulator.render_images(0))
        assert (images[0] == images[1]).all()
    assert min(floor_counts[True], floor_counts[False]) > 3
