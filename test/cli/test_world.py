import os
import signal
import subprocess

from baxter_drl.files import get_resource_path
from support import get_error_line, run_cli


def read_first_message(world, topic):
    """Run `world` in plain `gz sim`, and return the first message on `topic` as text."""
    gz = [get_resource_path("run"), "gz"]
    environment = os.environ | {"GZ_PARTITION": f"test_{os.getpid()}"}
    with subprocess.Popen(
        [*gz, "sim", "-s", "-r", "--headless-rendering", world],
        env=environment,
        start_new_session=True,
    ) as server:
        try:
            return subprocess.check_output(
                [*gz, "topic", "--echo", "--num", "1", "--topic", topic],
                env=environment,
                text=True,
                timeout=120,
            )
        finally:
            # SIGKILL, because Ogre sometimes segfaults while it unloads its plugins.
            os.killpg(server.pid, signal.SIGKILL)


def test_plain_gazebo_runs_the_empty_world():
    world = get_resource_path("worlds/assembly.sdf")
    assert "sim_time" in read_first_message(world, "/world/assembly/stats")


def test_plain_gazebo_renders_the_written_world():
    assert run_cli("world", "my cell.sdf").returncode == 0
    assert "exists" in get_error_line("world", "my cell.sdf")
    assert "RGB_INT8" in read_first_message("my cell.sdf", "/cameras/left/image")
