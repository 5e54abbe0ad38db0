"""What `policy:=` or `--policy` names, and the configuration that it runs with."""

import contextlib
from pathlib import Path
from typing import Any

from baxter_drl.config.loading import Config, ConfigFiles, load_config
from baxter_drl.config.task import Task
from baxter_drl.errors import UserError
from baxter_drl.files import get_resource_path
from baxter_drl.policy.outside import PYTHON_PREFIX, PlainOnnxPolicy
from baxter_drl.policy.runtime import METADATA_KEY, PRETRAINED, Policy, open_policy_file
from baxter_drl.robot.graph_topics import EXTERNAL
from baxter_drl.task.feasibility import check_feasibility

EXPERT = "expert"


class PolicyChoice:
    """A file of ours, a plain ONNX file, a Python factory, the expert, or a user's own node.

    `name` names the same in another process. Nothing is imported here.
    """

    def __init__(
        self, name: Path | str, file: ConfigFiles = None, level: str | None = None
    ) -> None:
        """A `Path` is always a file. A configuration `file` or a `level` selects `pretrained`."""
        self.model: Policy | PlainOnnxPolicy | None = None
        if isinstance(name, str) and name.lower() in (EXPERT, EXTERNAL):
            self.name = name.lower()
        elif isinstance(name, str) and name.lower().startswith(PYTHON_PREFIX):
            self.name = PYTHON_PREFIX + name[len(PYTHON_PREFIX) :]
            if name.count(":") != 2 or not all(name.split(":")):
                raise UserError(f"the policy {name} is not valid: write python:MODULE:FACTORY")
        else:
            model = open_policy_file(name, file, level)
            self.model = Policy(model) if METADATA_KEY in model.metadata else PlainOnnxPolicy(model)
            self.name = str(model.path.absolute())
        self.own_policy = self.model if isinstance(self.model, Policy) else None
        self.path = self.model.path if self.model else None

    def describe_policy(self) -> dict[str, str | None]:
        """Return the keys that identify it in a result or a bag."""
        return {"policy": self.name, "policy_sha256": self.model.sha256 if self.model else None}

    def create_config(
        self, file: ConfigFiles = None, level: str | None = None, max_steps: int | None = None
    ) -> Config:
        """Return the configuration for a simulation. Only our own files bring a task."""
        if self.own_policy:
            return self.own_policy.create_config(file, level, max_steps)
        defaults = load_config().task
        task = self.replace_camera(defaults).model_copy(
            update={"max_steps": max_steps or defaults.max_steps}
        )
        config = load_config(file, base=task, level=level)
        self.check_camera(config.task)
        return config

    def replace_camera(self, task: Task) -> Task:
        """Return `task` with as much of its camera as the policy's file determines."""
        if self.own_policy:
            return task.model_copy(update={"camera": self.own_policy.task.camera})
        if not (isinstance(self.model, PlainOnnxPolicy) and self.model.pixels):
            return task
        try:
            changes = {"task": {"camera": {"pixels": self.model.pixels}}}
            return load_config(changes, base=task).task
        except UserError as error:
            raise UserError(f"{self.name} takes images that no camera gives: {error}") from None

    def check_camera(self, task: Task) -> None:
        """Raise `UserError` if the policy's file needs another camera than that of `task`."""
        if self.own_policy:
            self.own_policy.check_task(task, is_robot=False)
        elif (pixels := self.replace_camera(task).camera.pixels) != task.camera.pixels:
            raise UserError(
                f"{self.name} takes images of {pixels} pixels, and task.camera.pixels is"
                f" {task.camera.pixels}: leave that key out"
            )

    def load_estimator(self, name: str, task: Task, is_robot: bool) -> Policy:
        """Return the network that gives the part poses where no simulator does.

        That is the policy itself if it is ours, and else the file `name`, checked against `task`.
        """
        if self.own_policy:
            return self.own_policy
        estimator = Policy(name, level=task.level)
        camera = task.camera.model_copy(update={"pixels": estimator.task.camera.pixels})
        try:
            estimator.check_task(task.model_copy(update={"camera": camera}), is_robot)
        except UserError as error:
            raise UserError(f"estimator:={name} cannot judge this workcell: {error}") from None
        return estimator

    def configure_for_robot(
        self, file: ConfigFiles, level: str | None, max_steps: int | None = None
    ) -> Config:
        """Return the workcell's configuration, or raise if the policy may not run in it."""
        if self.own_policy:
            return self.own_policy.configure_for_robot(file, level, max_steps)
        config = self.create_config(file, level, max_steps)
        check_feasibility(config.task)
        return config


def find_recorded_policy(record: dict[str, Any], record_path: Path) -> PolicyChoice:
    """Return the file or the expert that a bag or result.json at `record_path` names.

    A file is found even if it has moved. A record never selects a Python object or a node.
    """
    name = str(record.get("policy", PRETRAINED))
    if name == EXPERT:
        return PolicyChoice(EXPERT)
    if name == EXTERNAL or name.startswith(PYTHON_PREFIX):
        raise UserError(
            f"the recorded policy is {name!r}, which only a command may start: name one"
        )
    shipped = get_resource_path("policies").glob("*.onnx")
    for path in (Path(name), *shipped, *record_path.absolute().parents):
        # The recorded name may be no valid path: too long, with a null byte, or an unknown ~user.
        with contextlib.suppress(UserError, OSError, ValueError, RuntimeError):
            choice = PolicyChoice(path)
            if choice.model and choice.model.sha256 == record.get("policy_sha256"):
                return choice
    raise UserError(f"the recorded policy, {record.get('policy')}, is gone or changed: name one")
