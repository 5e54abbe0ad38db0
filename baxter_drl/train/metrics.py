"""A round's metrics, by their names in TensorBoard, and its line of progress."""

from baxter_drl.robot.constants import TICK
from baxter_drl.train.checkpoints import Progress
from baxter_drl.train.rollouts.collector import Steps
from baxter_drl.train.schedule import Round

_EPISODE_METRICS = {
    "success": "assembled",
    "protective_stops": "stopped",
    "ticks": "episode_ticks",
    "reward": "episode_return",
}


def summarize_episodes(steps: Steps) -> dict[str, float]:
    """Return the means over the episodes that finished in a round, from an ordinary start."""
    is_finished = steps["finished"] & (steps["start_progress"] == 0) & ~steps["is_retry"]
    if not is_finished.any():
        return {}
    return {
        f"rollouts/{name}": float(steps[field][is_finished].mean())
        for name, field in _EPISODE_METRICS.items()
    }


def format_progress(current: Round, progress: Progress, metrics: dict[str, float]) -> str:
    """Return the line that is printed after the round `current`."""
    minutes, seconds = divmod(round(progress.seconds * (1 - current.done) / current.done), 60)
    line = f"{current.done:4.0%}  {minutes:3}:{seconds:02} left  {current.stage.name:9}"
    line += f"  {progress.steps:10,} steps"
    if "rollouts/success" in metrics:
        line += f"  rollouts {metrics['rollouts/success']:4.0%}"
        line += f" in {metrics['rollouts/ticks'] * TICK:4.1f} s"
    if "held_out/success" in metrics:
        line += f"  held out {metrics['held_out/success']:6.1%}"
        line += f" in {metrics['held_out/ticks'] * TICK:.1f} s  best {progress.best_success:6.1%}"
    return line
