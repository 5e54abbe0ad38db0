"""Builds the networks that `training.network.design` names."""

from torch import nn

from baxter_drl.config.task import Task
from baxter_drl.config.training import Network
from baxter_drl.policy.models.actor import Actor, CompactActor
from baxter_drl.policy.models.article import ArticleActor, ArticleCritic
from baxter_drl.policy.models.critic import PrivilegedCritic


def create_actor(task: Task, sizes: Network) -> Actor:
    """Return an untrained actor, in evaluation mode."""
    return (CompactActor if sizes.is_compact else ArticleActor)(task, sizes).eval()


def create_critic(task: Task, sizes: Network, uses_cameras: bool) -> nn.Module:
    """Return a critic, which maps a batch of steps to values in units of the largest reward."""
    if uses_cameras and not sizes.is_compact:
        return ArticleCritic(task, sizes)
    return PrivilegedCritic(sizes)
