"""Gazebo's own window. Closing it leaves the simulation running."""

import subprocess

from baxter_drl.files import get_resource_path
from baxter_drl.processes import Variables, build_child_environment

# The window ends with its pipe, and so with this process, even if that is killed.
_SCRIPT = 'trap "" INT; setsid gz sim -g --gui-config "$0" >&2 & read _; kill -KILL -$! 2>&-'


def open_gazebo_window(variables: Variables) -> subprocess.Popen[bytes]:
    """Open a window on the server that has the environment `variables`."""
    # gz embeds Python, in which the ROS wheels' restart of the interpreter would abort it.
    environment = build_child_environment({**variables, "_ROS_WHEELS_BOOTSTRAP_COMPLETE": "1"})
    command = ["sh", "-c", _SCRIPT, str(get_resource_path("config/gazebo_gui.config"))]
    return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE)
