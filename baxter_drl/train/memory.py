"""Refuses a training run whose rollout buffers cannot fit in memory."""

import math
from pathlib import Path

from baxter_drl.cgroups import read_memory_limit
from baxter_drl.config.loading import Config
from baxter_drl.errors import UserError

_PROCESS_BYTES = 500_000_000  # of the learner and a worker, before any buffer
_TRANSFER_ROUNDS = 2  # the workers' arrays of a new round, and their concatenation


def check_memory(config: Config) -> None:
    """Raise `UserError` if `estimate_required_bytes` exceeds `read_available_bytes`."""
    required_bytes = estimate_required_bytes(config)
    available_bytes = read_available_bytes()
    if required_bytes <= available_bytes:
        return
    training = config.training
    settings = [
        f"task.camera.pixels ({config.task.camera.pixels})",
        f"training.round_steps ({training.round_steps})",
    ]
    if training.ppo.share < 1:
        settings.append(f"training.imitation.memory_rounds ({training.imitation.memory_rounds})")
    raise UserError(
        f"training needs at least {required_bytes / 1e9:.1f} GB of memory for"
        f" {_count_buffered_steps(config):,} steps of images, and {available_bytes / 1e9:.1f} GB"
        f" are available: lower {' or '.join(settings)}"
    )


def estimate_required_bytes(config: Config) -> int:
    """Return a lower bound of the peak memory. Each buffered step holds two RGB images."""
    return _PROCESS_BYTES + _count_buffered_steps(config) * 2 * 3 * config.task.camera.pixels**2


def read_available_bytes(root: Path = Path("/")) -> int:
    """Return the kernel's MemAvailable or the cgroup's limit, whichever is less, under `root`."""
    lines = (root / "proc/meminfo").read_text().splitlines()
    [kibibytes] = (int(line.split()[1]) for line in lines if line.startswith("MemAvailable:"))
    return int(min(1024 * kibibytes, read_memory_limit(root)))


def _count_buffered_steps(config: Config) -> int:
    training = config.training
    budget_steps = math.inf if training.minutes else training.steps
    if training.ppo.share < 1:
        round_steps = training.round_steps
        retained_rounds = training.imitation.memory_rounds * training.imitation.trains_images
        budget_steps *= 1 - training.ppo.share
    elif not training.ppo.uses_cameras:
        return 0
    else:
        round_steps = min(training.round_steps, training.ppo.round_steps)
        retained_rounds = 0
    transfer_steps = _TRANSFER_ROUNDS * min(round_steps, budget_steps)
    earlier_steps = max(budget_steps - round_steps, 0)
    return round(transfer_steps + min(retained_rounds * round_steps, earlier_steps))
