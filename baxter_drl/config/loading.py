"""Reads a configuration: the defaults, then a policy's task, the user's file and the options."""

import functools
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BeforeValidator, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from baxter_drl.config.migrations import VERSION, migrate_values
from baxter_drl.config.section import Section
from baxter_drl.config.shapes import embed_shape_files
from baxter_drl.config.task import Task
from baxter_drl.config.training import Training
from baxter_drl.errors import UserError
from baxter_drl.files import get_resource_path

MAX_BYTES = 1_000_000  # a run's file holds both shapes
MAX_VALUES = 10_000
MEASURED_ON = "measured_on"  # a top-level key that describes the file, and is no part of `Config`

ConfigFiles: TypeAlias = Path | str | Sequence[Path] | Mapping[str, Any] | None


class Config(Section):
    """A whole configuration. config/task.yaml and config/training.yaml explain its keys."""

    version: Annotated[
        Literal[2], BeforeValidator(lambda value: VERSION if str(value) in ("1", "2") else value)
    ]
    task: Task
    training: Training

    def format_yaml(self) -> str:
        """Return the text of a file with every key."""
        yaml, text = YAML(typ="safe", pure=True), io.StringIO()
        yaml.representer.sort_base_mapping_type_on_output = False
        yaml.dump(self.model_dump(mode="json"), text)
        return text.getvalue()


def load_config(
    file: ConfigFiles = None,
    *,
    base: Config | Task | None = None,
    level: str | None = None,
    **training: Any,
) -> Config:
    """Return the defaults, or `base`, with each `file` applied in order.

    A dictionary stands for a file with the same keys. `level` and the `training` keys apply
    last, unless they are None.
    """
    values = _load_defaults()
    if base:
        values = values | (
            {"task": base.model_dump()} if isinstance(base, Task) else base.model_dump()
        )
    if isinstance(file, Mapping):
        changes = _normalize_keys(dict(file), Path("config"), [MAX_VALUES])
        values = _apply_file(values, embed_shape_files(changes, Path()))
        _validate_values(values, "config")
    elif file:
        paths = [file] if isinstance(file, Path | str) else file
        for path in paths:
            values = _apply_file(values, read_values(Path(path).expanduser()))
        _validate_values(values, " with ".join(map(str, paths)))
    options = {key: value for key, value in training.items() if value is not None}
    if "steps" in options:
        options["minutes"] = None
    task = {} if level is None else {"level": level}
    return _validate_values(_merge_values(values, {"task": task, "training": options}), "options")


def parse_stored_config(values: Any, source: str) -> Config:
    """Return the configuration in another file's `values`. An older format is migrated."""
    return _validate_values(_apply_file(_load_defaults(), values), source)


def check_changes(values: Any, path: Path) -> None:
    """Raise `UserError` if `values` could not be loaded from the file `path`."""
    changes = embed_shape_files(_normalize_keys(values, path, [MAX_VALUES]), path.parent)
    _validate_values(_apply_file(_load_defaults(), changes), str(path))


@functools.cache
def _load_defaults() -> dict[str, Any]:
    values = read_values(get_resource_path("config/task.yaml"))
    values |= read_values(get_resource_path("config/training.yaml"))
    _validate_values(values, f"{get_resource_path('config')}/task.yaml or training.yaml")
    return values


def read_values(path: Path) -> dict[str, Any]:
    """Return the values of one YAML file, with lower-case keys and without validation."""
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
        if not content:
            raise UserError(f"{path} is empty: restore it, or leave it out for the defaults")
        if len(content) > MAX_BYTES:
            raise UserError(f"{path}: a configuration has at most {MAX_BYTES:,} bytes")
        values = _normalize_keys(YAML(typ="safe", pure=True).load(content), path, [MAX_VALUES])
    except UserError:
        raise
    except (ValueError, TypeError, LookupError) as error:
        raise UserError(f"{path}: a value cannot be read ({error}): correct or quote it") from None
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}: name a YAML file that can be read") from None
    except MarkedYAMLError as error:
        raise UserError(f"{path}, line {error.problem_mark.line + 1}: {error.problem}") from None
    except (YAMLError, RecursionError):
        raise UserError(f"{path} is not readable as YAML: save it as UTF-8 text") from None
    if not isinstance(values, dict | None):
        raise UserError(f"{path}: expected keys such as 'task:' or 'training:' at the top")
    return embed_shape_files(values or {}, path.parent)


def _normalize_keys(value: Any, path: Path, budget: list[int]) -> Any:
    """Return `value` with lower-case keys. `budget` bounds the expansion of YAML aliases."""
    budget[0] -= 1
    if budget[0] < 0:
        raise UserError(f"{path}: a configuration has at most {MAX_VALUES:,} values")
    if isinstance(value, list):
        return [_normalize_keys(item, path, budget) for item in value]
    if not isinstance(value, dict):
        return value
    result = {}
    for key, item in value.items():
        name = str(key).strip().lower()
        if name in result:
            raise UserError(f"{path}: the key '{name}' is there twice: remove one")
        result[name] = _normalize_keys(item, path, budget)
    return result


def _apply_file(base: dict[str, Any], values: Any) -> Any:
    if not isinstance(values, dict):
        return _merge_values(base, values)
    training = values.get("training")
    if isinstance(training, dict) and str(training.get("warm_start", "")).lower() == "none":
        base = _merge_values(base, read_values(get_resource_path("config/no_expert.yaml")))
    return functools.reduce(_merge_values, migrate_values(values), base)


def _merge_values(base: Any, changes: Any) -> Any:
    if isinstance(base, dict) and isinstance(changes, dict | None):
        return base | {
            key: _merge_values(base.get(key), value) for key, value in (changes or {}).items()
        }
    return changes


def _validate_values(values: dict[str, Any], source: str) -> Config:
    try:
        return Config.model_validate({key: values[key] for key in values if key != MEASURED_ON})
    except ValidationError as errors:
        error = errors.errors()[0]
        key = ".".join(map(str, error["loc"])) or "top level"
        if error["type"] == "value_error":
            problem = str(error["ctx"]["error"])
        elif error["type"] == "missing":
            problem = "a value is missing: add it"
        else:
            problem = f"{error['msg'].removeprefix('Input ')} (it is {error['input']!r:.60})"
        raise UserError(f"{source}: {key}: {problem}") from None
