"""PPO-clip, for any actor and critic."""

import math
from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from baxter_drl.arrays import Array
from baxter_drl.config.training import Ppo as PpoSettings
from baxter_drl.train.algorithms.muon import HybridOptimizer

Batch = dict[str, Tensor]

_WARM_UP_ROUNDS = 3  # in which only the critic learns
_WARM_UP_FITS = 3  # of the critic in each, with new targets
_FINAL_STD_FRACTION = 0.4  # of `noise`; the learnt standard deviation is held below a line to it
_STD_RATE_FACTOR = 10  # Adam moves the logarithm of the standard deviation this much faster
_MOMENTUM = 0.9
_OUTPUT_NAMES = ("mlp.output", "state_policy.mlp.output", "motion", "poses", "places", "value")
_MAX_KL_FACTOR = 4  # of the target, at which an iteration ends early


def compute_advantages(
    rewards: Array,
    values: Array,
    terminated: Array,
    truncated: Array,
    discount: float,
    gae_lambda: float,
) -> Array:
    """Return generalised advantage estimates for arrays of shape (environments, ticks).

    Nothing is known after a truncated step. It gets no advantage, and its value stands for the
    rest of its episode.
    """
    result = np.zeros_like(values)
    next_value = next_advantage = result[:, 0].copy()
    for tick in reversed(range(values.shape[1])):
        next_return = ~terminated[:, tick] * discount * (next_value + gae_lambda * next_advantage)
        result[:, tick] = ~truncated[:, tick] * (rewards[:, tick] + next_return - values[:, tick])
        next_value, next_advantage = values[:, tick], result[:, tick]
    return result


def sample_actions(means: Array, action_std: Array, rng: np.random.Generator) -> Array:
    """Return (..., arms, n) samples around `means`. Each arm's last number is its grip's logit."""
    noise = rng.standard_normal(means.shape)
    noise[..., :-1] *= action_std
    noise[..., -1] = rng.logistic(size=means.shape[:-1])
    return means + noise


def compute_log_probability(means: Tensor, sampled_actions: Tensor, log_std: Tensor) -> Tensor:
    """Return (B,) log densities, up to a constant, of Gaussian values and Bernoulli grips."""
    deviations = (sampled_actions - means)[..., :-1] * (-log_std).exp()
    numbers = (-0.5 * deviations.square() - log_std).sum((1, 2))
    return numbers + functional.logsigmoid(means[..., -1] * sampled_actions[..., -1].sign()).sum(1)


def compute_entropy(means: Tensor, log_std: Tensor) -> Tensor:
    """Return the mean entropy in nats of the distributions around (B, arms, n) `means`."""
    logits = means[..., -1]
    grips = functional.softplus(logits) - logits * logits.sigmoid()
    return (grips + (log_std + 0.5 * math.log(2 * math.pi * math.e)).sum()).sum(1).mean()


def compute_clipped_loss(ratio: Tensor, advantage: Tensor, clip: float) -> Tensor:
    """Return PPO's clipped surrogate loss."""
    return -torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage).mean()


class Ppo:
    """`compute_means` returns a batch's action means and an auxiliary loss."""

    def __init__(
        self,
        actor: nn.Module,
        critic: nn.Module,
        compute_means: Callable[[Batch], tuple[Tensor, Tensor]],
        compute_values: Callable[[Batch], Tensor],
        output_size: int,
        settings: PpoSettings,
    ) -> None:
        """An arm has `output_size` outputs."""
        self._compute_means = compute_means
        self._compute_values = compute_values
        self._settings = settings
        self._device = next(actor.parameters()).device
        state = self._state = nn.Module()
        self._round_count = state.round_count = nn.Buffer(torch.tensor(0))
        self._learning_rate = state.learning_rate = nn.Buffer(
            torch.tensor(settings.first_learning_rate)
        )
        log_std = torch.full((output_size - 1,), math.log(settings.noise), device=self._device)
        self._scaled_log_std = state.scaled_log_std = nn.Parameter(log_std / _STD_RATE_FACTOR)
        actor_parameters = {**dict(actor.named_parameters()), "log_std": self._scaled_log_std}
        self._actor_optimizer = HybridOptimizer(
            actor_parameters,
            _OUTPUT_NAMES,
            _MOMENTUM,
        )
        self._critic_optimizer = HybridOptimizer(
            dict(critic.named_parameters()), _OUTPUT_NAMES, _MOMENTUM
        )
        # By their names in a checkpoint.
        self.components: dict[str, nn.Module | torch.optim.Optimizer] = {
            "critic": critic,
            **self._actor_optimizer.get_components("actor_"),
            **self._critic_optimizer.get_components("critic_"),
            "ppo": state,
        }

    def get_action_std(self) -> Array:
        """Return the standard deviations of exploration, for each of an arm's Gaussian values."""
        return self._get_log_std().detach().exp().cpu().numpy()

    def update_networks(
        self, steps: dict[str, Array], progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        """Run one iteration on the actor's own steps, of shape (environments, ticks, ...).

        They hold `sampled_actions`, `rewards`, `terminated` and `truncated`. `progress` runs from
        0 to 1 over the training.
        """
        settings = self._settings
        data = {n: torch.from_numpy(v).flatten(0, 1).to(self._device) for n, v in steps.items()}
        self._round_count.add_(1)
        # A run of a few rounds cannot spare any.
        is_warming_up = self._round_count <= _WARM_UP_ROUNDS and progress < 0.1
        for _ in range(_WARM_UP_FITS if is_warming_up else 1):
            self._estimate_advantages(steps, data)
            metrics = {"value_loss": self._fit_critic(data, rng)}
        if is_warming_up:
            return metrics
        metrics["learning_rate"] = float(self._learning_rate)
        metrics |= self._improve_actor(data, settings.grip_exploration * (1 - progress) ** 2, rng)
        target_kl = settings.kl * min(1, 0.1 + 3 * (1 - progress))
        factor = min(max(math.sqrt(target_kl / max(metrics["kl"], 1e-9)), 0.5), 1.5)
        self._learning_rate.mul_(factor).clamp_(max=settings.learning_rate)
        max_std = settings.noise * (1 - (1 - _FINAL_STD_FRACTION) * progress**2)
        with torch.no_grad():
            self._scaled_log_std.clamp_(max=math.log(max_std) / _STD_RATE_FACTOR)
        return metrics

    def _get_log_std(self) -> Tensor:
        return _STD_RATE_FACTOR * self._scaled_log_std

    def _split_batches(self, data: Batch, order: Array) -> Iterator[Batch]:
        for rows in np.array_split(order, max(1, len(order) // self._settings.batch)):
            yield {name: values[rows] for name, values in data.items()}

    def _iterate_in_order(self, data: Batch) -> Iterator[Batch]:
        return self._split_batches(data, np.arange(len(data["rewards"])))

    def _iterate_epochs(self, data: Batch, rng: np.random.Generator) -> Iterator[Batch]:
        for _ in range(self._settings.epochs):
            yield from self._split_batches(data, rng.permutation(len(data["rewards"])))

    @torch.no_grad()
    def _estimate_advantages(self, steps: dict[str, Array], data: Batch) -> None:
        values = torch.cat([self._compute_values(batch) for batch in self._iterate_in_order(data)])
        grid = values.cpu().numpy().reshape(steps["rewards"].shape)
        discount, gae_lambda = self._settings.discount, self._settings.gae_lambda
        estimates = compute_advantages(
            steps["rewards"], grid, steps["terminated"], steps["truncated"], discount, gae_lambda
        )
        advantage = torch.from_numpy(estimates).flatten().to(self._device)
        data["returns"] = values + advantage
        data["advantages"] = (
            ~data["truncated"] * (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        )

    def _fit_critic(self, data: Batch, rng: np.random.Generator) -> float:
        losses = []
        for batch in self._iterate_epochs(data, rng):
            loss = functional.mse_loss(self._compute_values(batch), batch["returns"])
            self._critic_optimizer.apply_step(loss, self._settings.critic_learning_rate)
            losses.append(loss.item())
        return float(np.mean(losses))

    def _improve_actor(
        self, data: Batch, grip_weight: float, rng: np.random.Generator
    ) -> dict[str, float]:
        with torch.no_grad():
            means = torch.cat(
                [self._compute_means(batch)[0] for batch in self._iterate_in_order(data)]
            )
            data["old_log_probability"] = compute_log_probability(
                means, data["sampled_actions"], self._get_log_std()
            )
        clip, records = self._settings.clip, []
        for batch in self._iterate_epochs(data, rng):
            means, auxiliary_loss = self._compute_means(batch)
            log_ratio = (
                compute_log_probability(means, batch["sampled_actions"], self._get_log_std())
                - batch["old_log_probability"]
            )
            ratio = log_ratio.clamp(max=5).exp()
            loss = compute_clipped_loss(ratio, batch["advantages"], clip)
            entropy = compute_entropy(means, self._get_log_std())
            divergence = (ratio - 1 - log_ratio.clamp(max=5)).mean()
            terms = auxiliary_loss, divergence, ((ratio - 1).abs() > clip).float().mean(), entropy
            records.append([term.item() for term in terms])
            if divergence > _MAX_KL_FACTOR * self._settings.kl:
                break
            # The cross-entropy with equal odds. Unlike the entropy, it acts on saturated logits.
            grip_loss = functional.softplus(means[..., -1]) - means[..., -1] / 2
            loss = loss + auxiliary_loss + grip_weight * grip_loss.sum(1).mean()
            self._actor_optimizer.apply_step(loss, float(self._learning_rate))
        # Their names in TensorBoard.
        names = "further_loss", "kl", "clipped", "entropy"
        return dict(zip(names, np.mean(records, 0).tolist(), strict=True))
