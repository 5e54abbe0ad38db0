"""Restricts what a task from a policy file, a bag or a run directory may set."""

from baxter_drl.config.loading import load_config
from baxter_drl.config.task import Limits, Task, Workspace


def sanitize_stored_task(task: Task) -> Task:
    """Return `task` without `own_rewards`, and with no limit looser than its default.

    Stricter `limits` and a smaller `workspace` are kept. Apply the user's configuration file on
    top of the result: only that file may name a module or loosen a limit.
    """
    defaults = load_config().task
    limits = Limits(
        hand_speed=min(task.limits.hand_speed, defaults.limits.hand_speed),
        joint_acceleration=min(task.limits.joint_acceleration, defaults.limits.joint_acceleration),
        look_ahead=max(task.limits.look_ahead, defaults.limits.look_ahead),
    )
    workspace = _intersect_workspaces(task.workspace, defaults.workspace)
    return task.model_copy(update={"own_rewards": (), "limits": limits, "workspace": workspace})


def _intersect_workspaces(stored: Workspace, default: Workspace) -> Workspace:
    """Return the intersection, or `default` if the intersection is empty."""
    low = tuple(map(max, stored.low, default.low))
    high = tuple(map(min, stored.high, default.high))
    if any(lower >= upper for lower, upper in zip(low, high, strict=True)):
        return default
    return Workspace.model_validate({"low": low, "high": high})
