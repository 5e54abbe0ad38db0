"""Why a score is not comparable with that of a policy's complete, full-speed evaluation."""

from collections.abc import Mapping
from typing import Any

from baxter_drl.config.task import CONDITIONS
from baxter_drl.config.training import FIRST_EVALUATION_SEED


def list_caveats(result: Mapping[str, Any]) -> dict[str, str]:
    """Map each caveat's label to its explanation. `result` has any of result.json's keys."""
    caveats = {}
    if result.get("shadow"):
        caveats["shadow"] = "Shadow mode: no command was sent, so this does not score the policy."
    if result.get("keyboard"):
        caveats["keyboard"] = "Driven by keyboard, so this does not score the policy."
    if (speed := result.get("speed", 1)) < 1:
        caveats["slowed"] = f"The arms moved at {100 * speed:g}% of the commanded speed."
    if not result.get("complete", True):
        planned_count = result.get("planned_episodes") or "the"
        caveats["incomplete"] = (
            f"The evaluation ended after {result['episodes']} of {planned_count} planned episodes."
        )
    if unconfirmed_count := result.get("unconfirmed_verdicts"):
        caveats["unconfirmed"] = (
            f"No operator confirmed {unconfirmed_count} of the {result['episodes']} verdicts,"
            f" including {result['unconfirmed_successes']} of the {result['successes']} successes:"
            " they are the monitor's estimates."
        )
    first_seed = result.get("seeds", {}).get("first")
    if first_seed is not None and first_seed < FIRST_EVALUATION_SEED:
        caveats["training seeds"] = (
            f"The seeds start at {first_seed:,}. Training and validation use those below"
            f" {FIRST_EVALUATION_SEED:,}."
        )
    return caveats


def describe_conditions(result: Mapping[str, Any]) -> str:
    """Return the simulator, level, conditions and caveat labels: "(robot, tight) [slowed]"."""
    conditions = ", ".join([result["sim"], result["level"], *filter(result.get, CONDITIONS)])
    labels = ", ".join(list_caveats(result))
    return f"({conditions}) [{labels}]" if labels else f"({conditions})"
