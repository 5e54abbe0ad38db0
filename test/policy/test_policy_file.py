import numpy as np
import onnxruntime
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from baxter_drl.config.loading import load_config
from baxter_drl.config.task import LEVELS
from baxter_drl.envs.single import AssemblyEnv
from baxter_drl.errors import UserError
from baxter_drl.policy.export import DeployedActor, load_actor, save_policy
from baxter_drl.policy.models.factory import create_actor
from baxter_drl.policy.onnx_file import MAX_BYTES
from baxter_drl.policy.runtime import SHIPPED, Policy
from support import compute_expert_action, update_task


@pytest.fixture(scope="module")
def shipped():
    return Policy("pretrained")


@pytest.fixture(scope="module")
def batch():
    env = AssemblyEnv(rough=True)
    env.reset(seed=0)
    observation = [env.step(compute_expert_action(env))[0] for _ in range(30)][::6]
    env.close()
    return {name: np.array([one[name] for one in observation]) for name in observation[0]}


def assert_same_outputs(path, actor, batch):
    with torch.no_grad():
        expected = DeployedActor(actor).eval()(**{k: torch.from_numpy(v) for k, v in batch.items()})
    outputs = onnxruntime.InferenceSession(path).run(["action", "part_poses"], batch)
    for output, expected_output in zip(outputs, expected, strict=True):
        assert np.allclose(output, expected_output, atol=1e-4)


def test_the_file_gives_torchs_output_and_its_weights_load_back(tmp_path, task, batch):
    actor = create_actor(task, load_config().training.network)
    save_policy(actor, tmp_path / "policy.onnx", {"stage": "ppo"})
    assert_same_outputs(tmp_path / "policy.onnx", actor, batch)
    policy = Policy(tmp_path)
    assert (policy.task, policy.metadata["training"]) == (task, {"stage": "ppo"})
    torch.testing.assert_close(
        load_actor(tmp_path).state_dict(), actor.state_dict(), rtol=0, atol=0
    )


@pytest.mark.parametrize("level", LEVELS)
def test_each_levels_shipped_policy_is_small_and_fits_this_code_and_task(level, batch):
    shipped = Policy("pretrained", level=level)
    assert shipped.path.stat().st_size <= 10_000_000
    assert shipped.task == load_config(level=SHIPPED[level]).task
    assert_same_outputs(shipped.path, load_actor(shipped), batch)


def test_a_configurations_level_chooses_the_shipped_policy_too(tmp_path):
    (tmp_path / "cell.yaml").write_text("task: {level: Tight}")
    assert Policy("pretrained", tmp_path / "cell.yaml").task.level == "tight"


@settings(max_examples=15)
@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_a_cut_or_changed_file_is_refused(tmp_path_factory, shipped, position, cut):
    content = bytearray(shipped.path.read_bytes())
    index = int(position * len(content))
    content[index] ^= 0x10
    path = tmp_path_factory.getbasetemp() / "damaged.onnx"
    path.write_bytes(content[:index] if cut else content)
    with pytest.raises(UserError, match=r"damaged\.onnx is damaged"):
        Policy(path)


def test_a_missing_oversized_or_newer_file_is_refused(tmp_path, shipped):
    path = tmp_path / "policy.onnx"
    with pytest.raises(UserError, match="cannot be read"):
        Policy(path)
    path.write_bytes(shipped.path.read_bytes().replace(b'{"format": 2', b'{"format": 9'))
    with pytest.raises(UserError, match="has format 9"):
        Policy(path)
    with open(path, "wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(UserError, match="larger than 500 MB"):
        Policy(path)


def test_another_camera_is_refused_anywhere_and_another_table_on_a_robot(shipped, task):
    with pytest.raises(UserError, match=r"another task\.camera"):
        shipped.check_task(
            update_task(task, camera={"pixels": 96, "view_degrees": 60}), is_robot=False
        )
    higher = update_task(task, table=task.table.model_dump() | {"height": -0.15})
    shipped.check_task(higher, is_robot=False)
    with pytest.raises(UserError, match=r"another task\.table\.height"):
        shipped.check_task(higher, is_robot=True)
