"""Brings the values of an older file to the present format."""

from typing import Any

from baxter_drl.config.robot import NOMINAL_ARM_MOUNTS

VERSION = 2
# Only a whole task has all of these: one that a run, a policy or a bag stored, or a copy of
# task.yaml.
_WHOLE_TASK_KEYS = {"levels", "table", "socket", "peg", "assembly", "limits", "pace", "camera"}
# Likewise for `training.ppo`.
_WHOLE_PPO_KEYS = {"share", "round_steps", "kl", "learning_rate", "clip", "gae_lambda", "noise"}
_ARTICLE_PPO = {
    "observation": "cameras",
    **dict.fromkeys(
        ("curriculum", "retries", "force_penalty", "failure_penalty", "acceleration_penalty"), 0
    ),
}


def migrate_values(values: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the changes that a file's `values` stand for, to apply in order."""
    if str(values.get("version")) != "1":
        return [values]
    implied_values = _get_implied_values(values)
    training = values.get("training")
    if not isinstance(training, dict):
        return [implied_values, values]
    network, ppo = training.get("network"), training.get("ppo")
    if isinstance(network, dict) and str(network.get("design")).lower() == "article":
        return [implied_values, {"training": {"ppo": _ARTICLE_PPO}}, values]
    if isinstance(ppo, dict) and ppo.keys() >= _WHOLE_PPO_KEYS:
        # These were for the refiner. A stored run has no state policy in its actor, and imitates.
        replacement = {"share": 0} if implied_values.get("training") else {}
        return [implied_values, values | {"training": training | {"ppo": replacement}}]
    return [implied_values, values]


def _get_implied_values(values: dict[str, Any]) -> dict[str, Any]:
    """Return the values that a file of format 1 implies for the keys that format 2 added.

    A whole task describes the ideal robot. A calibration was measured through the nominal arm
    mounts. Any other file lists changes, and implies nothing.
    """
    task = values.get("task")
    if not isinstance(task, dict):
        return {}
    mounts = {"arm_mounts": NOMINAL_ARM_MOUNTS.model_dump()}
    if task.keys() >= _WHOLE_TASK_KEYS:
        upright = {"grasp": {"lean_degrees": 0}}
        ideal = {"controller": "ideal", "socket": upright, "peg": upright, "pace": {"damping": 0}}
        network_keys = ("normalizes_exposure", "shares_patches", "ends_in_state_policy")
        training = {"any_colours": False, "network": dict.fromkeys(network_keys, False)}
        return {"task": mounts | ideal, "training": training if "training" in values else {}}
    table = task.get("table")
    if isinstance(table, dict) and "height" in table and "camera_mounts" in task:
        return {"task": mounts}
    return {}
