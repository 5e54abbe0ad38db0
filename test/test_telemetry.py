import os
import subprocess
import sys

from baxter_drl.telemetry import disable_telemetry

# The assertion comes first, so that a failure never loads ONNX Runtime with its telemetry on.
PROGRAM = """
import os, sys
import baxter_drl
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1" and "onnxruntime" not in sys.modules
from baxter_drl.policy.runtime import Policy
from ray._common.usage.usage_lib import usage_stats_enabled
Policy("pretrained")
print(usage_stats_enabled())
"""


def test_telemetry_is_off_even_if_the_shell_turns_it_on(tmp_path):
    environment = {
        **{name: os.environ[name] for name in os.environ if name.endswith("PATH")},
        "HOME": str(tmp_path),
        "ORT_DISABLE_TELEMETRY": "0",
        "RAY_USAGE_STATS_ENABLED": "1",
    }
    output = subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment, timeout=120)
    assert output == b"False\n"
    assert not list(tmp_path.rglob(".onnxruntime"))


def test_events_are_disabled_in_an_onnx_runtime_that_is_already_loaded(monkeypatch):
    calls = []
    monkeypatch.setattr("onnxruntime.disable_telemetry_events", lambda: calls.append("disable"))
    disable_telemetry()
    assert calls == ["disable"]
