"""The default training, with and without the processor's bfloat16 units."""

from pathlib import Path

from baxter_drl.train.hardware import has_bfloat16, select_device
from benchmarks.timing.rows import COMMAND, Rows, read_latest_result, time_command

_VARIANTS = {
    "with": {},
    "without": {"ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2"},
}


def measure_rows(directory: Path) -> Rows:
    """Yield this group's rows. Files go into `directory`."""
    for variant, variables in _VARIANTS.items():
        if variant == "with" and not has_bfloat16(select_device()):
            continue
        seconds, _ = time_command(directory, *COMMAND, "train", "--out", variant, **variables)
        time_command(directory, *COMMAND, "evaluate", "--policy", variant, "--episodes", 200)
        result = read_latest_result(directory / variant)
        low, high = result["interval95"]
        figure = f"{result['successes']} of 200 ({low:.1%} to {high:.1%})"
        what = f"`train`, {variant} bfloat16 and AVX-512"
        yield what, f"{figure} after {seconds / 60:.1f} minutes", ""
