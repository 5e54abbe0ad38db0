import torch

from baxter_drl.config.loading import load_config
from baxter_drl.files import get_resource_path
from baxter_drl.policy.models.factory import create_actor, create_critic


def test_one_arms_motion_depends_on_the_other_camera_through_attention(task):
    torch.manual_seed(0)
    sizes = load_config(network={"shares_patches": False, "ends_in_state_policy": False})
    actor = create_actor(task, sizes.training.network)
    images = torch.randint(256, (1, 2, 96, 96, 3), dtype=torch.uint8)
    other = images.clone()
    other[:, 1] = 0

    def compute_left_motion(images_in):
        return actor(images_in, torch.zeros(1, 5, 16))[0][0, 0]

    assert not torch.allclose(compute_left_motion(images), compute_left_motion(other))
    torch.nn.init.zeros_(actor.transformer.self_attn.out_proj.weight)
    assert torch.allclose(compute_left_motion(images), compute_left_motion(other))


def test_the_articles_network_has_figure_5s_sizes_and_no_auxiliary_loss():
    config = load_config(get_resource_path("config/paper.yaml"))
    actor = create_actor(config.task, config.training.network)
    critic = create_critic(config.task, config.training.network, uses_cameras=True)
    batch = {"images": torch.zeros(1, 2, 512, 512, 3).byte(), "joints": torch.rand(1, 5, 16)}
    assert actor.images(batch["images"]).shape == (1, 2, 8192)

    (critic(batch).sum() + actor(**batch)[1].sum()).backward()
    assert all(weights.grad is not None for weights in critic.parameters())
    reached = [name for name, weights in actor.named_parameters() if weights.grad is not None]
    assert reached == ["poses.weight", "poses.bias"]
