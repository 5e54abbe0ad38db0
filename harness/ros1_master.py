"""Debian's genuine rosmaster and rospy on loopback, with a Baxter's parameters."""

import contextlib
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path

from baxter_drl.calibration import robot_parameters
from baxter_drl.config.task import Task
from baxter_drl.robot.constants import SIDES
from baxter_drl.ros1 import messages
from baxter_drl.ros1.network import LinkError, Peer

PYTHON, MASTER = "/usr/bin/python3", Path("/usr/bin/rosmaster")
TIMES_VARIABLE = "BAXTER_DRL_ROS1_TIMES"  # see ros1_node.py
MASTER_VARIABLE = "BAXTER_DRL_TEST_MASTER"  # not ROS's own, which a simulation clears
_CYLINDERS = ((0.12, 0.12), (0.12, 0.01), (0.12, 0.04), (0.1, 0.04), *[(0.2, 0.01)] * 3)


def create_environment(master_uri: str) -> dict[str, str]:
    """Return the whole environment of a ROS 1 process. `ROS_IP` also binds it to loopback."""
    home = str(Path(tempfile.gettempdir(), f"baxter_drl-{os.getuid()}-ros1"))
    return {"ROS_MASTER_URI": master_uri, "ROS_IP": "127.0.0.1", "ROS_HOME": home, "HOME": home}


def describe_type(type_name: str) -> tuple[str, str]:
    """Return the ROS 1 name and the definition, from which genpy generates a class."""
    description = messages.describe_type(type_name)
    return description["type"], description["message_definition"]


def start_ros1_node(
    connection: Connection, master_uri: str = "", **variables: str
) -> subprocess.Popen[bytes]:
    """Start `ros1_node.py`. It ends when the other end of `connection` is closed."""
    command = [PYTHON, str(Path(__file__).with_name("ros1_node.py")), str(connection.fileno())]
    environment = create_environment(master_uri or os.environ[MASTER_VARIABLE]) | variables
    environment[TIMES_VARIABLE] = os.environ.get(TIMES_VARIABLE, "")
    return subprocess.Popen(command, env=environment, pass_fds=[connection.fileno()])


def create_parameters(task: Task) -> dict[str, object]:
    """Return those of a Baxter's parameters that `calibrate` reads, with the mounts of `task`."""
    joints = "".join(
        f'<joint name="{side}_torso_arm_mount" type="fixed"><origin'
        f' rpy="{" ".join(map(str, mount.rpy))}" xyz="{" ".join(map(str, mount.xyz))}"/></joint>'
        for side, mount in task.arm_mounts
    )
    names = (*robot_parameters.BLOCK_LINKS, *robot_parameters.HIGH_SPEED_LINKS)
    blocks = {f"{s}_{n}": size for s in SIDES for n, size in zip(names, _CYLINDERS, strict=True)}
    links = "".join(
        f'<link name="{name}"><collision><geometry><cylinder length="{length}" radius="{radius}"/>'
        "</geometry></collision></link>"
        for name, (radius, length) in (blocks | {"torso": (0.27, 0.7)}).items()
    )
    thresholds = [task.protections.squish_force, 16.0, 16.0, 24.0, 7.0, 7.0]
    return {
        robot_parameters.DESCRIPTION: f"<robot>{joints}</robot>",
        robot_parameters.BLOCK_DESCRIPTION: f"<robot>{links}</robot>",
        **{robot_parameters.SQUISH_THRESHOLDS.format(side): thresholds for side in SIDES},
    }


class Master:
    """A master on a free port, which it keeps over restarts."""

    process: subprocess.Popen[bytes]

    def __init__(self, task: Task) -> None:
        self._parameters = create_parameters(task)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        self.uri = f"http://127.0.0.1:{self._port}"
        self.peer = Peer(self.uri, "/harness")

    def start_process(self) -> None:
        """Return once the master answers, and has the parameters."""
        self.process = subprocess.Popen(
            [PYTHON, MASTER, "--core", "-p", str(self._port)],
            env=create_environment(self.uri),
            stdout=subprocess.DEVNULL,
        )
        while self.process.poll() is None:
            with contextlib.suppress(LinkError):
                for name, value in self._parameters.items():
                    self.peer.call_method("setParam", name, value)
                return
            time.sleep(0.02)
        raise ChildProcessError(f"{MASTER} ended: install python3-rosmaster and python3-rospy")

    def kill_process(self) -> None:
        """End the master."""
        self.process.kill()
        self.process.wait()


@contextlib.contextmanager
def run_master(task: Task) -> Iterator[Master]:
    """Yield a running master for a robot with the parameters of `task`."""
    master = Master(task)
    master.start_process()
    try:
        yield master
    finally:
        master.kill_process()
