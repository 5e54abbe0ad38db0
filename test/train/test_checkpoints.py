import os
import random

import numpy as np
import pytest
import safetensors.torch
import torch

from baxter_drl.errors import UserError
from baxter_drl.train.checkpoints import Checkpoints, Progress

PROGRESS = Progress(rounds=3, steps=4096, seconds=12.5)


@pytest.fixture
def saved(tmp_path):
    torch.manual_seed(0)
    layer = torch.nn.Linear(8, 8)
    optimizer = torch.optim.Adam(layer.parameters())
    layer(torch.ones(8)).sum().backward()
    optimizer.step()
    checkpoints = Checkpoints(tmp_path, {"layer": layer, "optimizer": optimizer}, retained_count=1)
    checkpoints.save_checkpoint(PROGRESS, {"0/seeds": np.arange(3)})
    return checkpoints, *checkpoints.list_paths()


def test_a_flipped_bit_anywhere_is_refused(saved):
    checkpoints, path = saved
    progress, rollout_state = checkpoints.load_checkpoint(path)
    assert progress == PROGRESS
    assert rollout_state["0/seeds"].tolist() == [0, 1, 2]
    whole, rng = path.read_bytes(), random.Random(0)
    for position in rng.sample(range(len(whole)), 300):
        content = bytearray(whole)
        content[position] ^= 1 << rng.randrange(8)
        path.write_bytes(content)
        with pytest.raises(UserError, match=path.name):
            checkpoints.load_checkpoint(path)


@pytest.mark.parametrize("size", [0, 100, 10**10])
def test_an_empty_short_or_oversized_file_is_refused(saved, size):
    checkpoints, path = saved
    os.truncate(path, size)
    with pytest.raises(UserError, match="is damaged"):
        checkpoints.load_checkpoint(path)


@pytest.mark.parametrize(
    ("metadata", "message"), [(None, "another network"), ({"format": "3"}, "update baxter_drl")]
)
def test_a_file_of_another_program_or_a_later_version_is_refused(saved, metadata, message):
    checkpoints, path = saved
    safetensors.torch.save_file({"weight": torch.zeros(1)}, path, metadata)
    with pytest.raises(UserError, match=message):
        checkpoints.load_checkpoint(path)
