"""Turns off the usage reports of the libraries that this package loads."""

import os
import sys


def disable_telemetry() -> None:
    """Disable telemetry in this process and its children, whatever the inherited values."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # ONNX Runtime reads its variable only once, when it is imported.
    if onnxruntime := sys.modules.get("onnxruntime"):
        onnxruntime.disable_telemetry_events()
