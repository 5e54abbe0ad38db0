from pathlib import Path

import pytest

from baxter_drl.config.loading import load_config
from baxter_drl.config.workcell import find_workcell_files, register_workcell
from baxter_drl.errors import UserError
from support import get_error_line


@pytest.fixture(autouse=True)
def _isolate_link(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


def write_measurement(name, height=-0.135, header=""):
    path = Path(name).absolute()
    path.parent.mkdir(exist_ok=True)
    mounts = "{left: {rpy: [0.001, 0, 0]}}"
    path.write_text(f"{header}task: {{table: {{height: {height}}}, camera_mounts: {mounts}}}")
    return path


def load_task(config=None):
    return load_config(find_workcell_files(config, is_required=True)).task


def test_the_measurement_is_found_in_the_working_directory_or_by_its_link(monkeypatch):
    path = write_measurement("cell.yaml")
    assert load_task().table.height == -0.135
    register_workcell(path)
    monkeypatch.chdir("config")
    assert load_task().table.height == -0.135
    monkeypatch.setenv("ROS_DOMAIN_ID", "3")
    with pytest.raises(UserError, match="no measurement"):
        load_task()


def test_another_configuration_applies_on_top_and_cannot_move_the_table():
    write_measurement("cell.yaml")
    other = Path("other.yaml")
    other.write_text("task: {max_steps: 50}")
    assert (load_task(other).table.height, load_task(other).max_steps) == (-0.135, 50)
    other.write_text(load_config().format_yaml())
    with pytest.raises(UserError, match=r"height is -0.175 m, not -0.135 m"):
        load_task(other)


def test_an_outdated_measurement_is_refused():
    register_workcell(write_measurement("new/cell.yaml"))
    outdated = write_measurement("cell.yaml", height=-0.17)
    for config in (None, outdated):
        with pytest.raises(UserError, match="contradicts"):
            load_task(config)


@pytest.mark.parametrize("file_type", ["missing", "defaults", "rehearsal"])
@pytest.mark.ros
def test_the_robots_launch_needs_a_measurement_of_the_robot(file_type):
    if file_type == "defaults":
        Path("cell.yaml").write_text(load_config().format_yaml())
    elif file_type == "rehearsal":
        write_measurement("cell.yaml", height=-0.175, header="measured_on: stand_in\n")
    assert "baxter-drl calibrate" in get_error_line("launch", "real_robot_policy")
    assert not Path("runs").exists()


@pytest.mark.parametrize("arguments", [[], ["stand_in:=true"]])
@pytest.mark.ros
def test_the_launch_compares_the_policy_with_the_measured_table(arguments):
    write_measurement("cell.yaml")
    assert "table.height" in get_error_line("launch", "real_robot_policy", *arguments)


@pytest.mark.ros
def test_a_rehearsal_does_not_overwrite_the_robots_measurement():
    write_measurement("cell.yaml")
    assert "robot's measurement" in get_error_line("calibrate", "--namespace", "/sim")
