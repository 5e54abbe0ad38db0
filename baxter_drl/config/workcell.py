"""Finds the file in which `calibrate` recorded the robot's workcell."""

import os
from pathlib import Path

from baxter_drl.config.loading import MEASURED_ON, load_config, read_values
from baxter_drl.config.task import Task
from baxter_drl.errors import UserError

WORKCELL_FILE = Path("cell.yaml")
STAND_IN, ROBOT = "stand_in", "robot"  # the values of `measured_on`


def get_link_path(namespace: str = "/") -> Path:
    """Return the path of the symbolic link to the latest calibration of one robot."""
    directory = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"))
    domain = os.environ.get("ROS_DOMAIN_ID", "").strip() or "0"
    suffix = namespace.rstrip("/").replace("/", "-")
    return directory / "baxter_drl" / f"cell_domain_{domain}{suffix}.yaml"


def register_workcell(path: Path, namespace: str = "/") -> None:
    """Make `path` the workcell that a launch finds from any working directory."""
    link = get_link_path(namespace)
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(path.resolve())


def is_robot_measurement(path: Path) -> bool:
    """Return whether `path` holds a table height and camera mounts from a real robot.

    A copy of the defaults has both keys too, but no measured camera mount is exactly nominal.
    """
    task, values = load_config(path).task, read_values(path.expanduser())
    table = (values.get("task") or {}).get("table") or {}
    return (
        "height" in table
        and task.camera_mounts != load_config().task.camera_mounts
        and str(values.get(MEASURED_ON, ROBOT)).strip().lower() == ROBOT
    )


def find_workcell_files(config: Path | None, is_required: bool, namespace: str = "/") -> list[Path]:
    """Return the configuration files of a workcell, in the order in which they apply.

    They are the measurement, and then the user's `config` unless that is the measurement itself.
    With `is_required`, as for a real robot, the measurement must exist and must be the only one.
    """
    link = get_link_path(namespace)
    registered = [link.resolve()] if link.exists() else []
    if config and is_robot_measurement(config):
        found, files = registered, [config]
    else:
        found = [path.absolute() for path in (*registered, WORKCELL_FILE) if path.exists()]
        if is_required:
            found = [path for path in found if is_robot_measurement(path)]
        if is_required and not found:
            raise UserError(
                f"no measurement of this robot's workcell is in ./{WORKCELL_FILE} or {link}:"
                " run baxter-drl calibrate, or name its file with config:="
            )
        files = found[:1] + ([config] if config else [])
    if is_required:
        check_robot_controller(load_config(files).task)
        for path in found:
            _check_agreement(load_config(files).task, files[-1], path)
    return files


def check_robot_controller(task: Task) -> None:
    """Raise `UserError` if the limiter of `task` would ignore a real robot's controller."""
    if not task.has_onboard_controller:
        raise UserError(
            "task.controller is ideal, as in every whole configuration of format 1, and that is"
            " only for simulation: give the robot a file with just the keys that you change"
        )


def _check_agreement(task: Task, source: Path, measurement: Path) -> None:
    measured = load_config(measurement).task
    if task.table.height != measured.table.height:
        difference = f"task.table.height is {task.table.height} m, not {measured.table.height} m"
    elif task.camera_mounts != measured.camera_mounts:
        difference = "task.camera_mounts differs"
    elif task.arm_mounts != measured.arm_mounts:
        difference = "task.arm_mounts differs from those that it was measured through"
    elif measured.dynamics and task.dynamics != measured.dynamics:
        difference = "task.dynamics differs"
    elif task.protections != measured.protections:
        difference = "task.protections differs"
    else:
        return
    raise UserError(
        f"{source} contradicts the measurement in {measurement} ({difference}):"
        " remove the outdated values, or run baxter-drl calibrate again"
    )
