"""A simulation works whatever the user's shell holds. Every address here is a loopback one."""

import os
import tempfile
import time
from pathlib import Path

import pytest

from baxter_drl.directories import create_writable_directory
from baxter_drl.errors import UserError
from baxter_drl.ros.launch.isolation import claim_namespace, get_namespace_variables
from support import run_cli, start_launch

UNWRITABLE_DIRECTORY = "/proc/no_such_directory"  # for root too
FOREIGN_VARIABLES = {
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "OFF",
    "ROS_DISCOVERY_SERVER": "127.0.0.1:11811",
    "ROS_SUPER_CLIENT": "TRUE",
    "ROS_STATIC_PEERS": "127.0.0.2",
    "ROS_LOCALHOST_ONLY": "1",
    "ROS_NAMESPACE": "/other",
    "ROS_SECURITY_ENABLE": "true",
    "ROS_SECURITY_STRATEGY": "Enforce",
    "ROS_SECURITY_KEYSTORE": UNWRITABLE_DIRECTORY,
    "ROS_SECURITY_ENCLAVE_OVERRIDE": "/other",
    "ROS_LOG_DIR": UNWRITABLE_DIRECTORY,
    "RCUTILS_COLORIZED_OUTPUT": "sometimes",
    "RMW_FASTRTPS_USE_QOS_FROM_XML": "1",
    "RMW_FASTRTPS_PUBLICATION_MODE": "ASYNCHRONOUS",
    "FASTDDS_BUILTIN_TRANSPORTS": "LARGE_DATA",
    "FASTDDS_ENVIRONMENT_FILE": "dds.json",
    "FASTRTPS_DEFAULT_PROFILES_FILE": "missing.xml",
    "CYCLONEDDS_URI": "missing.xml",
    "GZ_IP": "127.0.0.2",
    "GZ_RELAY": "127.0.0.2",
    "GZ_PARTITION": "not a partition",
    "GZ_TRANSPORT_IMPLEMENTATION": "zenoh",
    "GZ_DISCOVERY_MSG_PORT": "10317",
    "GZ_DISCOVERY_SRV_PORT": "10317",
    "GZ_RENDERING_RESOURCE_PATH": UNWRITABLE_DIRECTORY,
    "DISPLAY": ":987",
    "WAYLAND_DISPLAY": "missing",
    "MUJOCO_GL": "vulkan",
    "MUJOCO_EGL_DEVICE_ID": "7",
    "PYOPENGL_PLATFORM": "osmesa",
    "EGL_PLATFORM": "x11",
    "__EGL_VENDOR_LIBRARY_FILENAMES": "missing.json",
    "LIBGL_ALWAYS_INDIRECT": "1",
    "LIBGL_DRIVERS_PATH": UNWRITABLE_DIRECTORY,
    "GALLIUM_DRIVER": "missing",
    "MESA_GL_VERSION_OVERRIDE": "1.0",
    "HOME": UNWRITABLE_DIRECTORY,
    "XDG_CACHE_HOME": UNWRITABLE_DIRECTORY,
}


@pytest.fixture(scope="module")
def temporary_directory(tmp_path_factory):
    """Shared, so that the meshes are converted once."""
    return tmp_path_factory.mktemp("temporary")


@pytest.fixture
def foreign_shell(monkeypatch, temporary_directory):
    Path("dds.json").write_text('{"ROS_DISCOVERY_SERVER": "127.0.0.1:11811"}')
    monkeypatch.setenv("TMPDIR", str(temporary_directory))
    for name, value in FOREIGN_VARIABLES.items():
        monkeypatch.setenv(name, value)


@pytest.mark.usefixtures("foreign_shell")
def test_a_gazebo_launch_assembles(monkeypatch):
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_missing_cpp")
    process = run_cli("launch", "sim_policy", "episodes:=1", "seed:=10", "video:=false")
    assert process.returncode == 0, process.stderr
    assert "Assembled 1 of 1 (gazebo" in process.stdout


@pytest.mark.usefixtures("foreign_shell")
def test_a_mujoco_evaluation_assembles():
    process = run_cli("evaluate", "--episodes", "1")
    assert "Assembled 1 of 1 (mujoco" in process.stdout, process.stderr


@pytest.mark.usefixtures("foreign_shell")
def test_a_command_reaches_the_stand_in():
    with start_launch("real_robot_policy", "stand_in:=true") as launch:
        deadline = time.monotonic() + 90
        while (process := run_cli("fault", "no_images")).returncode:
            assert launch.poll() is None, launch.stderr.read()
            assert time.monotonic() < deadline, process.stderr
        launch.terminate()
        launch.communicate(timeout=30)
    assert "right camera" in process.stdout


@pytest.mark.parametrize("domain_id", ["robot", "-1", "233", "1.5"])
def test_an_invalid_domain_is_0_in_simulation_and_refused_for_a_robot(monkeypatch, domain_id):
    monkeypatch.setenv("ROS_DOMAIN_ID", domain_id)
    with claim_namespace("/sim/domain_test") as namespace:
        assert get_namespace_variables(namespace)["ROS_DOMAIN_ID"] == "0"
    with pytest.raises(UserError, match=f"ROS_DOMAIN_ID is '{domain_id}'"):
        get_namespace_variables("/")


def test_only_a_robot_keeps_the_users_discovery_settings(monkeypatch):
    monkeypatch.setenv("ROS_STATIC_PEERS", "127.0.0.2")
    assert (os.environ | get_namespace_variables("/"))["ROS_STATIC_PEERS"] == "127.0.0.2"
    assert (os.environ | get_namespace_variables("/sim"))["ROS_STATIC_PEERS"] == ""


def test_an_unwritable_directory_is_replaced_by_a_private_one(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert create_writable_directory(str(tmp_path / "a/b"), "logs") == tmp_path / "a/b"
    directory = create_writable_directory(UNWRITABLE_DIRECTORY, "logs")
    assert directory == tmp_path / f"baxter_drl-{os.getuid()}/logs"
    assert directory.parent.stat().st_mode & 0o777 == 0o700
