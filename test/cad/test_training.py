"""What training does differently for imported parts."""

import contextlib
from pathlib import Path

import numpy as np
import pytest
import torch

from baxter_drl.config.loading import load_config
from baxter_drl.envs.batched import BatchedEnv
from baxter_drl.policy.export import load_actor
from baxter_drl.sim.protocol import Views
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.task.camera import compute_mating_pixels
from baxter_drl.train.networks import create_networks, load_shipped_perception

STORED_TASK = Path(__file__).parents[1] / "stored/imported_1/task.yaml"


@pytest.fixture(scope="module")
def imported_config():
    return load_config(STORED_TASK)


def test_untouched_parts_rest_in_their_fixtures_at_the_coarse_step(imported_config):
    conditions = Conditions(coarse_physics=True)
    env = BatchedEnv(imported_config.task, "mujoco", 4, conditions, Views(cameras=False))
    with contextlib.closing(env):
        env.reset(np.arange(4), list(range(4)))
        start_poses = env.situation.state.parts
        for _ in range(25):
            env.step(np.zeros((4, 16)))
            assert env.situation.state.parts == pytest.approx(start_poses, abs=0.01)


def test_each_camera_s_patch_is_around_its_own_mating_point(imported_config):
    point = np.subtract(imported_config.task.peg.grasp.point, (0.06, 0, 0)).tolist()
    config = load_config(
        {"task": {"peg": {"grasp": {"point": point, "contacts": None}}}}, base=imported_config
    )
    pixels = compute_mating_pixels(config.task).round().astype(int)
    assert np.ptp(pixels[:, 1]) > 32
    encoder, patches = create_networks(config).actor.images, []
    encoder.patch.register_forward_pre_hook(lambda _, inputs: patches.append(inputs[0]))
    images = torch.zeros(1, 2, 96, 96, 3, dtype=torch.uint8)
    images[0, [0, 1], pixels[:, 1], pixels[:, 0]] = 255
    encoder(images)
    assert (patches[0].flatten(1).amax(1) > 0).all()


def test_the_shipped_perception_is_copied_where_the_sizes_agree(imported_config):
    actor = create_networks(load_config(base=imported_config, network={"head": [64]})).actor
    load_shipped_perception(actor)
    own, shipped = actor.state_dict(), load_actor("pretrained").state_dict()
    for name, tensor in own.items():
        if name.endswith("weight") and name.startswith(("images.", "state_policy.", "poses.")):
            assert torch.equal(tensor, shipped[name]) == name.startswith("images."), name
