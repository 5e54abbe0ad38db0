"""Gazebo's Python modules, whose names carry a version before Gazebo Jetty."""

import importlib
import importlib.util
from typing import Any

from baxter_drl.errors import UserError

_RELEASES = (  # sim, transport, msgs, math, sdformat
    ("", "", "", "", ""),  # Jetty
    ("9", "14", "11", "8", "15"),  # Ionic
    ("8", "13", "10", "7", "14"),  # Harmonic
)


def _find_installed_release() -> tuple[str, ...]:
    for release in _RELEASES:
        if importlib.util.find_spec("gz") and importlib.util.find_spec(f"gz.sim{release[0]}"):
            return release
    raise UserError("Gazebo's Python modules are missing: use ./run, or source ROS 2 Jazzy")


_sim, _transport, _msgs, _math, _sdformat = _find_installed_release()
math = importlib.import_module(f"gz.math{_math}")
sdformat = importlib.import_module(f"sdformat{_sdformat}")
sim = importlib.import_module(f"gz.sim{_sim}")
transport = importlib.import_module(f"gz.transport{_transport}")


def get_message_type(module: str, name: str) -> Any:
    """Return the protobuf class `name` from the message file `module`."""
    return getattr(importlib.import_module(f"gz.msgs{_msgs}.{module}_pb2"), name)
