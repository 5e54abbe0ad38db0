"""A launch as plain data: arguments, then stages of processes."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from baxter_drl.errors import UserError
from baxter_drl.processes import LAUNCH_PID

_PYTHON = (sys.executable, "-P", "-m")


@dataclass(frozen=True)
class Process:
    """One process of a stage."""

    name: str
    program: list[str]
    arguments: list[str]
    is_leader: bool = False  # its stage has succeeded when it ends with status 0
    is_optional: bool = False  # its stage continues without it
    environment: Mapping[str, str] = field(default_factory=dict)

    @property
    def command(self) -> list[str]:
        """The program and its arguments."""
        return [*self.program, *self.arguments]

    @property
    def is_node(self) -> bool:
        """Whether it is one of this package's."""
        return self.program[-1] == f"baxter_drl.ros.nodes.{self.name}"

    def check_exit_status(self, status: int) -> None:
        """Raise `ChildProcessError` unless this process's end is its stage's success."""
        if status or not self.is_leader:
            raise ChildProcessError(
                f"{self.name} ended with status {status}, so the launch stopped"
            )


@dataclass(frozen=True)
class Stage:
    """Processes that run together. When one ends that is not optional, all do."""

    processes: list[Process]
    environment: dict[str, str] = field(default_factory=dict)

    def get_variables(self, process: Process) -> dict[str, str]:
        """Return the variables that `process` gets on top of the launch's environment."""
        return {**self.environment, **process.environment, LAUNCH_PID: str(os.getpid())}


def create_node_process(
    name: str, namespace: str, parameters: Mapping[str, object] = {}, **options: Any
) -> Process:
    """Return our node `name`. `options` are further fields of `Process`."""
    arguments = ["--ros-args", "-r", f"__ns:={namespace}"]
    for key, value in parameters.items():
        arguments += ["-p", f"{key}:={json.dumps(value, ensure_ascii=False)}"]
    return Process(name, [*_PYTHON, f"baxter_drl.ros.nodes.{name}"], arguments, **options)


def create_command_process(name: str, arguments: list[str]) -> Process:
    """Return `baxter-drl name`, as the leader of its stage."""
    return Process(name, [*_PYTHON, "baxter_drl.cli", name], arguments, is_leader=True)


def parse_recording_mode(text: str) -> str:
    """Return "true", "false" or "full"."""
    return "full" if text.lower() == "full" else str(parse_boolean(text)).lower()


def parse_boolean(text: str) -> bool:
    """Return the value of true, false, 1 or 0, in any letter case."""
    return {"true": True, "1": True, "false": False, "0": False}[text.lower()]


@dataclass(frozen=True)
class Argument:
    """A launch argument. `parser` is a function, or the allowed words."""

    default: str  # an empty value stands for None
    description: str
    parser: Callable[[str], object] | tuple[str, ...] = str

    def parse_value(self, name: str, text: str) -> object:
        """Return the value of `text`, or of the default if `text` is empty."""
        try:
            if not (text := text or self.default):
                return None
            return (
                self.parser(text)
                if callable(self.parser)
                else self.parser[self.parser.index(text.lower())]
            )
        except (KeyError, ValueError):
            descriptions: dict[object, str] = {
                parse_boolean: "true or false",
                parse_recording_mode: "true, false or full",
                int: "an integer",
                float: "a number",
            }
            expected = (
                descriptions[self.parser] if callable(self.parser) else " or ".join(self.parser)
            )
            raise UserError(f"{name}:={text} is not valid: use {expected}") from None


@dataclass(frozen=True)
class Launch:
    """`plan` yields each stage only once the one before has succeeded."""

    plan: Callable[..., Iterator[Stage]]
    arguments: dict[str, Argument]

    def plan_stages(self, given: Mapping[str, str]) -> Iterator[Stage]:
        """Return the stages for the `given` argument texts."""
        if unknown := given.keys() - self.arguments.keys():
            names = ", ".join(self.arguments)
            raise UserError(f"there is no argument '{min(unknown)}': use {names}")
        return self.plan(
            **{name: a.parse_value(name, given.get(name, "")) for name, a in self.arguments.items()}
        )
