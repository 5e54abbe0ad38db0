import os
import signal
from pathlib import Path

import hypothesis
import pytest

from baxter_drl.config.loading import load_config
from baxter_drl.robot.kinematics import get_link_matrices
from baxter_drl.ros.launch.isolation import get_simulation_variables
from harness.bags import generate_expert_episode
from stalls import pytest_runtest_call  # noqa: F401

_ROS_TESTS = Path(__file__).parent / "ros"

# Each test process has a DDS domain of its own, and nothing leaves this machine.
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
os.environ.update(get_simulation_variables(), ROS_DOMAIN_ID=str(71 + _WORKER), GZ_IP="127.0.0.1")

# torch's threads crawl when they share a core, so side by side each process has its own.
_PROCESSES = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1))
_CORES = sorted(os.sched_getaffinity(0))
os.sched_setaffinity(0, _CORES[_WORKER::_PROCESSES] or _CORES)

# A shell's background job ignores Ctrl-C, and nohup SIGHUP, and so would the commands under test.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--only", choices=("ros", "portable"), help="the tests that need ROS or Gazebo, or the rest"
    )


def pytest_ignore_collect(collection_path, config):
    """These cannot even be imported without ROS."""
    return (config.getoption("only") == "portable" and collection_path == _ROS_TESTS) or None


def pytest_collection_modifyitems(config, items):
    def needs_ros(item):
        is_marked = item.get_closest_marker("ros") or "gazebo" in item.name
        return bool(is_marked) or item.path.is_relative_to(_ROS_TESTS)

    if selection := config.getoption("only"):
        items[:] = [item for item in items if needs_ros(item) == (selection == "ros")]


@pytest.fixture(scope="session")
def task():
    return load_config().task


@pytest.fixture(scope="session")
def links(task):
    return get_link_matrices(task.arm_mounts)


@pytest.fixture(autouse=True)
def _enter_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session", autouse=True)
def _hide_user_workcell(tmp_path_factory):
    os.environ["XDG_CONFIG_HOME"] = str(tmp_path_factory.mktemp("config"))


@pytest.fixture(scope="session")
def steps(task):
    """One assembly by the expert."""
    return list(generate_expert_episode(task, seed=3))
