"""Runs a policy file. This needs neither torch nor ROS."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.config.loading import Config, ConfigFiles, load_config, parse_stored_config
from baxter_drl.config.robot import NOMINAL_ARM_MOUNTS
from baxter_drl.config.task import Task
from baxter_drl.config.training import Network
from baxter_drl.config.trust import sanitize_stored_task
from baxter_drl.config.workcell import check_robot_controller
from baxter_drl.errors import UserError
from baxter_drl.files import get_resource_path
from baxter_drl.policy.compatibility import (
    find_differences,
    find_workcell_differences,
    format_value,
)
from baxter_drl.policy.onnx_file import PRETRAINED as PRETRAINED
from baxter_drl.policy.onnx_file import OnnxFile
from baxter_drl.robot.constants import SQUISH_FORCE
from baxter_drl.robot.inverse_kinematics import REFERENCE_START_POSE, REFERENCE_TABLE_HEIGHT
from baxter_drl.task.feasibility import check_feasibility
from baxter_drl.task.spaces import Observation

FORMAT = 2
METADATA_KEY = "baxter_drl"
INPUTS = ("left_image", "right_image", "joints")
OUTPUTS = ("action", "part_poses")
SHIPPED = {"loose": "standard", "standard": "standard", "tight": "tight"}  # by level
MIN_VALIDATION_SUCCESS = 0.5  # for the robot; below it, a policy fails more often than it succeeds
_POLICY_KEYS = ("camera", "pace", "reward", "limits", "workspace")  # a policy's own on the robot


def compute_checksum(content: bytes, recorded: str) -> str:
    """Return the SHA-256 of a file whose own record of it is replaced by zeros."""
    return hashlib.sha256(content.replace(recorded.encode(), b"0" * 64)).hexdigest()


def _normalize_start_pose(task: Task) -> Task:
    """Replace stored angles with null where both mean the same, so that they follow the table."""
    is_reference = task.start_pose == REFERENCE_START_POSE and task.arm_mounts == NOMINAL_ARM_MOUNTS
    if is_reference and task.table.height == REFERENCE_TABLE_HEIGHT:
        return task.model_copy(update={"start_pose": None})
    return task


def open_policy_file(
    name: Path | str, file: ConfigFiles = None, level: str | None = None
) -> OnnxFile:
    """Open a file, a run directory's policy, or the shipped one for a `file` or `level`."""
    path = Path(name).expanduser()
    if str(name).lower() == PRETRAINED:
        shipped_name = SHIPPED[load_config(file, level=level).task.level]
        path = get_resource_path(f"policies/{shipped_name}.onnx")
    return OnnxFile(path / "policy.onnx" if path.is_dir() else path)


class Policy:
    """A policy file, by its path, by its run directory, or the word `pretrained`.

    `task` is the stored task after `sanitize_stored_task`. `trained_task` is the stored task as it
    is: use it only to rebuild the network and for comparisons, never to run anything.
    """

    def __init__(
        self, name: Path | str | OnnxFile, file: ConfigFiles = None, level: str | None = None
    ) -> None:
        """A configuration `file` or a `level` decides which shipped policy is `pretrained`."""
        model = name if isinstance(name, OnnxFile) else open_policy_file(name, file, level)
        self.path = model.path
        self.sha256 = model.sha256
        self._session = model.session
        try:
            self.metadata: dict[str, Any] = json.loads(model.metadata[METADATA_KEY])
            version, recorded = self.metadata["format"], self.metadata["checksum"]
        except (KeyError, TypeError, ValueError, RecursionError) as error:
            raise model.create_error("is damaged, or is no policy of baxter_drl") from error
        if version not in (1, FORMAT):
            raise UserError(f"{self.path} has format {version}, not {FORMAT}: update baxter_drl")
        if compute_checksum(model.content, str(recorded)) != recorded:
            raise model.create_error("is damaged, as its checksum shows")
        try:
            self.trained_task = parse_stored_config(
                {"version": version, "task": self.metadata["task"]}, str(self.path)
            ).task
        except (UserError, KeyError) as error:
            raise model.create_error("holds a task that this version cannot read") from error
        self.task = _normalize_start_pose(sanitize_stored_task(self.trained_task))

    @property
    def network(self) -> Network:
        """The sizes of its layers."""
        return Network.model_validate(self.metadata["network"])

    @property
    def serves_any_colours(self) -> bool:
        """Whether it was trained on parts of any colour."""
        return bool(self._get_training_number("settings", "any_colours"))

    def create_config(
        self, file: ConfigFiles = None, level: str | None = None, max_steps: int | None = None
    ) -> Config:
        """Return the configuration for a simulation: the policy's task, then the user's `file`."""
        task = self.task.model_copy(update={"max_steps": max_steps or self.task.max_steps})
        config = load_config(file, base=task, level=level)
        self.check_task(config.task, is_robot=False)
        self.check_limits(file)
        return config

    def configure_for_robot(
        self, file: ConfigFiles, level: str | None, max_steps: int | None = None
    ) -> Config:
        """Return the workcell's configuration, or raise if the policy may not run in it.

        The level, parts, table, start pose and camera mounts come from the defaults and `file`.
        The policy supplies its camera, pace and reward weights, and any stricter limit.
        """
        defaults = load_config().task
        values = {key: getattr(self.task, key) for key in _POLICY_KEYS}
        values["max_steps"] = max_steps or min(self.task.max_steps, defaults.max_steps)
        config = load_config(file, base=defaults.model_copy(update=values), level=level)
        self.check_task(config.task, is_robot=True)
        self.check_limits(file)
        check_feasibility(config.task)
        return config

    def check_task(self, task: Task, is_robot: bool) -> None:
        """Raise a `UserError` if `task` has another camera than the policy was trained with.

        With `is_robot`, for the robot, it also refuses the ideal controller, another level, parts,
        table, start pose or mount, and a validation success below `MIN_VALIDATION_SUCCESS`.
        """
        if is_robot:
            self._check_controller(task)
        differences = list(find_differences(self.task, task, "camera"))
        if is_robot:
            easier_share = self._get_training_number("settings", "easier") or 0
            differences += find_workcell_differences(
                self.task, task, easier_share > 0, self.serves_any_colours
            )
        if differences:
            key, trained, configured = differences[0]
            raise UserError(
                f"{self.path} was trained for another task.{key} ({format_value(trained)}) than"
                f" the configuration's ({format_value(configured)}): train a policy with this"
                " configuration, as by 'train --from POLICY --config cell.yaml', or change the"
                " workcell and its configuration to match the policy"
            )
        if is_robot:
            self._check_validation_success()

    def check_limits(self, file: ConfigFiles) -> None:
        """Raise a `UserError` if training had a looser limit than the default that `file` omits.

        The policy would otherwise be scored under limits that neither it nor the user chose.
        """
        loose_task = self.trained_task.model_copy(update={"own_rewards": ()})
        required = load_config(file, base=loose_task).task
        granted = load_config(file, base=self.task).task
        settings = [
            f"task.{key}: {format_value(value)}"
            for key, value, _ in find_differences(required, granted, "limits", "workspace")
        ]
        if settings:
            raise UserError(
                f"{self.path} was trained with looser limits than the defaults, and only your"
                f" configuration file may loosen a limit: set {'; '.join(settings)} there,"
                " or the stricter values to run it with"
            )

    def _check_controller(self, task: Task) -> None:
        if not self.task.has_onboard_controller:
            raise UserError(
                f"{self.path} was trained with task.controller: ideal, so it knows nothing of the"
                " robot's collision blocks, which push the arms apart, nor of its stop at"
                f" {SQUISH_FORCE:g} N: train a new policy, or name '{PRETRAINED}'"
            )
        check_robot_controller(task)

    def _check_validation_success(self) -> None:
        if self._get_training_number("settings", "randomize") == 0:
            raise UserError(
                f"{self.path} was trained and validated with training.randomize: false, so no real"
                " workcell is like its own: train it further with 'train --from'"
            )
        success = self._get_training_number("held_out_success")
        if success is None:
            raise UserError(
                f"{self.path} records no validation success (training.held_out_success), which the"
                " robot requires: name a run's policy.onnx"
            )
        if success < MIN_VALIDATION_SUCCESS:
            raise UserError(
                f"{self.path} has a validation success of {success:.1%}, and the robot requires"
                f" {MIN_VALIDATION_SUCCESS:.0%}: train it further with 'train --from'"
            )

    def _get_training_number(self, *keys: str) -> float | None:
        """Return the fraction at `keys` in the training metadata, or None if there is none."""
        value = self.metadata.get("training")
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, int | float) and 0 <= value <= 1 else None

    def __call__(self, observation: Observation) -> tuple[Array, Array]:
        """Return the (16,) action, and the (3, 6) estimate of `Situation.part_poses`."""
        batch = {name: np.asarray(observation[name])[None] for name in INPUTS}
        action, part_poses = self._session.run(OUTPUTS, batch)
        return action[0], part_poses[0]
