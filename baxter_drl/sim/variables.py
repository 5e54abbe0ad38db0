"""The environment variables that the simulators run with. A value of None unsets a variable.

Those in a user's shell were set for other programs, and can stop rendering, or send Gazebo's
traffic to other hosts.
"""

import os
import site
import uuid

from baxter_drl.directories import create_cache_directory, create_writable_directory
from baxter_drl.processes import Variables, set_variables

_OPENGL_PREFIXES = (
    *("DISPLAY", "WAYLAND_DISPLAY", "MUJOCO_EGL_", "EGL_", "LIBGL_"),
    *("MESA_", "GALLIUM_", "GALLIVM_", "LP_", "DRI_", "__GL", "__NV_"),
)
_GAZEBO_PREFIXES = ("GZ_", "IGN_", "SDF_")


def _unset_by_prefix(*prefixes: str) -> dict[str, str | None]:
    return dict.fromkeys(name for name in os.environ if name.startswith(prefixes))


def select_egl() -> None:
    """Set what `import mujoco` reads, so that it loads EGL with the installed drivers."""
    set_variables(_unset_by_prefix("__EGL_") | {"MUJOCO_GL": "egl", "PYOPENGL_PLATFORM": "egl"})


def get_rendering_variables() -> Variables:
    """Return the variables for rendering with no display. Windows keep the user's own."""
    return _unset_by_prefix(*_OPENGL_PREFIXES) | {
        # Mesa's threads only slow down images this small, and a forked process would wait for them.
        "LP_NUM_THREADS": "0",
        "MESA_SHADER_CACHE_DIR": str(create_cache_directory("shaders")),
    }


def get_gazebo_variables() -> Variables:
    """Return the variables for a server and its window: on loopback, and in a new partition."""
    return _unset_by_prefix(*_GAZEBO_PREFIXES) | {
        "GZ_CONFIG_PATH": os.environ.get("GZ_CONFIG_PATH"),  # where `gz` finds its subcommands
        "GZ_IP": "127.0.0.1",
        "GZ_PARTITION": f"baxter_drl_{uuid.uuid4().hex}",
        # Gazebo always writes to ~/.gz. Python and X11 keep their paths under the actual HOME.
        "HOME": str(create_writable_directory("~/.gz", ".gz").parent),
        "PYTHONUSERBASE": site.getuserbase(),
        "XAUTHORITY": os.environ.get("XAUTHORITY", os.path.expanduser("~/.Xauthority")),
    }
