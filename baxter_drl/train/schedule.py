"""How a budget of steps or minutes is divided into stages and rounds."""

from dataclasses import dataclass
from typing import Literal

from baxter_drl.config.training import Training
from baxter_drl.train.checkpoints import Progress

StageName = Literal["cloning", "ppo", "imitation"]

STATE_STEP_RATIO = 16  # steps without cameras that cost about as much as one with them
_CLONING_STEPS = 98_304
_MAX_CLONING_SHARE = 0.2
_INITIAL_STEP_RATE = 200  # steps with cameras a second, until a stage has timed a round
_MIN_BUDGET_SECONDS = 1.0  # a run whose start-up exceeds `minutes` still trains and writes a policy


@dataclass(frozen=True)
class Stage:
    """A series of rounds by one algorithm."""

    name: StageName
    uses_cameras: bool
    share: float  # of the budget
    round_steps: int

    @property
    def step_cost(self) -> float:
        """What a step takes from a budget of steps."""
        return 1 if self.uses_cameras else 1 / STATE_STEP_RATIO


@dataclass(frozen=True)
class Round:
    """One collection of steps, and the update that follows it."""

    number: int
    stage: Stage
    steps: int
    start: float  # the stage's progress, from 0 to 1, before the round
    end: float  # and after it
    done: float  # the whole run's progress after it


def plan_stages(settings: Training, has_state_policy: bool) -> list[Stage]:
    """Return a run's stages in order. `has_state_policy` tells if it starts with a trained one."""
    ppo = settings.ppo
    needs_state_policy = not (ppo.uses_cameras and ppo.share == 1)
    cloning_share = 0.0
    if needs_state_policy and not has_state_policy and settings.warm_start == "expert":
        budget = settings.minutes * 60 * _INITIAL_STEP_RATE if settings.minutes else settings.steps
        cost = _CLONING_STEPS / STATE_STEP_RATIO
        cloning_share = min(cost / (budget + cost), _MAX_CLONING_SHARE)
    state_round_steps = settings.round_steps * STATE_STEP_RATIO
    cloning = Stage("cloning", False, cloning_share, 2 * settings.round_steps)
    ppo_round_steps = settings.round_steps if ppo.uses_cameras else state_round_steps
    reinforcement = Stage(
        "ppo",
        ppo.uses_cameras,
        (1 - cloning_share) * ppo.share,
        min(ppo_round_steps, ppo.round_steps),
    )
    imitation = Stage(
        "imitation", True, (1 - cloning_share) * (1 - ppo.share), settings.round_steps
    )
    order = (imitation, reinforcement) if ppo.uses_cameras else (reinforcement, imitation)
    return [stage for stage in (cloning, *order) if stage.share]


def plan_next_round(settings: Training, stages: list[Stage], progress: Progress) -> Round | None:
    """Return the round that follows, or None when the budget is spent."""
    rounds = [_plan_round(settings, stages, index, progress) for index in range(len(stages))]
    # A run of format 1 can have finished without ever entering the earlier stages.
    if not rounds[-1] and stages[-1].name in progress.stage_steps:
        return None
    return next(filter(None, rounds), None)


def _plan_round(
    settings: Training, stages: list[Stage], index: int, progress: Progress
) -> Round | None:
    """Return the next round of `stages[index]`, or None if that stage is complete."""
    stage = stages[index]
    if settings.minutes is None:
        # `steps` does not include the warm start.
        budget = settings.steps / sum(each.share for each in stages if each.name != "cloning")
        spent = [progress.stage_steps.get(each.name, 0) * each.step_cost for each in stages]
        used, step_cost = spent[index], stage.step_cost
        remaining = budget * stage.share - used
        min_size = step_cost / 2
    else:
        # `minutes` is wall time, so the overhead and the final validation are deducted from it.
        reserved_seconds = progress.overhead_seconds + progress.validation_seconds
        budget = max(settings.minutes * 60 - reserved_seconds, _MIN_BUDGET_SECONDS)
        spent = [progress.stage_seconds.get(each.name, 0.0) for each in stages]
        used, step_cost = spent[index], stage.step_cost / _INITIAL_STEP_RATE
        if used:
            step_cost = used / progress.stage_steps[stage.name]
        remaining = budget * sum(_compute_time_shares(stages, progress, budget)[: index + 1])
        remaining -= sum(spent[: index + 1])
        min_size = min(stage.round_steps * step_cost / 2, budget / 20)
    # A small remainder is not worth a round, but each stage has at least one.
    if used and remaining < min_size:
        return None
    steps = max(1, min(stage.round_steps, round(remaining / step_cost)))
    cost = steps * step_cost
    total = used + max(remaining, cost)
    done = min((sum(spent) + cost) / budget, 1)
    return Round(progress.rounds, stage, steps, used / total, (used + cost) / total, done)


def _compute_time_shares(stages: list[Stage], progress: Progress, budget: float) -> list[float]:
    """Give the warm start the part of `budget` seconds that its steps take, once they are timed."""
    first, *others = stages
    if first.name != "cloning" or first.name not in progress.stage_steps:
        return [stage.share for stage in stages]
    step_seconds = progress.stage_seconds[first.name] / progress.stage_steps[first.name]
    share = min(_CLONING_STEPS * step_seconds / budget, _MAX_CLONING_SHARE)
    return [share, *(stage.share * (1 - share) / (1 - first.share) for stage in others)]
