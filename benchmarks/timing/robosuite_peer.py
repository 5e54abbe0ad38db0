"""Prints the steps a second of robosuite's Baxter. Arguments: pixels, seconds."""

import sys
import time

import numpy as np
import robosuite

pixels, seconds = map(int, sys.argv[1:])
env = robosuite.make(
    "TwoArmPegInHole",
    robots="Baxter",
    env_configuration="single-robot",
    gripper_types=None,
    control_freq=10,
    camera_names=["robot0_left_eye_in_hand", "robot0_right_eye_in_hand"],
    camera_heights=pixels,
    camera_widths=pixels,
    ignore_done=True,
    hard_reset=False,  # which can leave its renderer drawing nothing
)
env.reset()
rng = np.random.default_rng(0)
for _ in range(3):  # its controllers are compiled at their first use
    env.step(np.zeros(env.action_dim))
steps, start_time = 0, time.perf_counter()
while (elapsed := time.perf_counter() - start_time) < seconds:
    observation, *_ = env.step(rng.uniform(-0.1, 0.1, env.action_dim))
    steps += 1
if not observation["robot0_left_eye_in_hand_image"].std():
    sys.exit("robosuite drew nothing")
print(steps / elapsed)
