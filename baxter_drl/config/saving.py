"""Changes values in a user's configuration file, and keeps its other keys and comments."""

import io
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from baxter_drl.config.loading import check_changes
from baxter_drl.config.migrations import VERSION
from baxter_drl.files import write_atomically


def update_config_file(path: Path, changes: dict[str, Any]) -> None:
    """Apply `changes` to `path`, which is created if needed. An invalid result changes nothing."""
    yaml, text = YAML(), io.StringIO()
    yaml.default_flow_style = None
    content = path.read_bytes() if path.exists() else b""
    document = yaml.load(content)
    if document is None:
        document = yaml.load(content + f"\nversion: {VERSION}\n".encode())
    _set_values(document, changes)
    check_changes(document, path)
    yaml.dump(document, text)
    write_atomically(path.resolve(), text.getvalue())


def _set_values(document: Any, changes: dict[str, Any]) -> None:
    for name, value in changes.items():
        key = next((key for key in document if str(key).strip().lower() == name), name)
        if isinstance(value, dict) and document.get(key):
            _set_values(document[key], value)
        else:
            document[key] = value
