"""How a replay's actions and endings differ from the recorded ones."""

import json
from pathlib import Path

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.bags import layout
from baxter_drl.bags.ticks import Tick
from baxter_drl.files import format_table, write_atomically
from baxter_drl.robot.constants import CLOSED, JOINT_COUNT
from baxter_drl.task.spaces import ACTION_NAMES, ACTION_SIZE

FORMAT = 1
_HEADER = ["episode", "seconds", *ACTION_NAMES, *(f"recorded_{name}" for name in ACTION_NAMES)]


class ReplayDifferences:
    """`subject` says what is compared, and goes into replay.json as it is."""

    def __init__(self, output_directory: Path, **subject: object) -> None:
        self._output_directory = output_directory
        self._subject = subject
        self._rows: list[Array] = []  # under `_HEADER`
        self._endings: dict[int, dict[str, str | None]] = {}  # by episode

    def add_tick(self, tick: Tick, action: Array, ending: str) -> None:
        """Add the replay's (16,) `action` and `ending` for `tick`."""
        recorded = np.full(ACTION_SIZE, np.nan) if tick.action is None else tick.action
        self._rows.append(np.concatenate([(tick.episode, tick.seconds), action, recorded]))
        endings = self._endings.setdefault(tick.episode, {"recorded": None})
        endings["replayed"] = ending
        if progress := tick.messages.get(layout.PROGRESS):
            endings["recorded"] = progress.ending

    def write_files(self) -> str:
        """Write replay.json and actions.csv, and return a summary."""
        rows = np.reshape(self._rows, (-1, len(_HEADER)))
        replayed, recorded = np.hsplit(rows[:, -2 * ACTION_SIZE :], 2)
        changes = abs(replayed - recorded)[~np.isnan(recorded[:, 0])]
        result: dict[str, object] = {"format": FORMAT, "ticks": len(rows), "compared": len(changes)}
        lines = [f"Replayed {len(rows)} ticks, of which {len(changes)} have a recorded action"]
        if len(changes):
            velocities, grippers = np.hsplit(changes, [JOINT_COUNT])
            grip_change_count = int((grippers > CLOSED / 2).any(1).sum())
            result |= {
                "max_velocity_difference": velocities.max(),
                "mean_velocity_difference": velocities.mean(),
                "max_gripper_difference": grippers.max(),
                "ticks_with_another_grip": grip_change_count,
            }
            lines += [
                f"Joint velocities differ by {velocities.mean():.2g} rad/s on average,"
                f" and {velocities.max():.2g} at most",
                f"The grips differ in {grip_change_count} ticks",
            ]
        for number, endings in self._endings.items():
            lines.append(
                f"Episode {number}: {endings['replayed'] or 'no ending'}"
                f" (recorded: {endings['recorded'] or 'no ending'})"
            )
        result |= {"endings": list(self._endings.values()), **self._subject}
        result_path = self._output_directory / "replay.json"
        write_atomically(self._output_directory / "actions.csv", format_table(_HEADER, rows))
        write_atomically(result_path, json.dumps(result, indent=2) + "\n")
        return "\n".join([*lines, f"Result: {result_path}"])
