"""A run directory: the configuration, the best policy, checkpoints, logs and evaluations."""

import contextlib
import fcntl
import importlib.metadata
import itertools
import json
import platform
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from baxter_drl import __version__
from baxter_drl.config.loading import Config
from baxter_drl.errors import UserError
from baxter_drl.files import write_atomically

FORMAT = 1
RUNS = Path("runs")
_LIBRARIES = ("gymnasium", "mujoco", "numpy", "onnx", "onnxruntime", "torch")


def create_timestamped_directory(parent: Path, suffix: str = "") -> Path:
    """Create a directory in `parent`, named after the present time and `suffix`."""
    parent.mkdir(parents=True, exist_ok=True)
    name = time.strftime("%Y%m%d-%H%M%S") + suffix
    for attempt in itertools.count(1):
        directory = parent / (name if attempt == 1 else f"{name}-{attempt}")
        with contextlib.suppress(FileExistsError):
            directory.mkdir()
            break
    return directory


class RunDirectory:
    """The paths of a run's files."""

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self.config = self.path / "config.yaml"
        self.policy = self.path / "policy.onnx"
        self.latest = self.path / "latest.onnx"
        self.start = self.path / "start"
        self.scene = self.start / "scene.yaml"

    @classmethod
    def choose_directory(cls, out: Path | None, resume: bool) -> "RunDirectory":
        """Return the run to train: `out`, or else a new one, or the newest with `resume`."""
        if not resume:
            run = cls(out or create_timestamped_directory(RUNS))
            run._refuse_unless_empty()
            return run
        started = sorted(RUNS.glob("*/config.yaml"), key=lambda path: path.stat().st_mtime)
        if not out and not started:
            raise UserError(f"there is no run under {RUNS}/ to resume: name its directory as out")
        if out and not out.expanduser().is_dir():
            raise UserError(f"there is no run in {out} to resume: check the directory's name")
        return cls(out or started[-1].parent)

    @contextlib.contextmanager
    def acquire_lock(self) -> Iterator[None]:
        """Make this process the only one that trains here. The lock ends with the process."""
        self.path.mkdir(parents=True, exist_ok=True)
        with open(self.path / ".lock", "w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise UserError(f"another process trains in {self.path}: stop it first") from None
            for pattern in (".*.partial", "checkpoints/.*.partial"):
                for temporary_file in self.path.glob(pattern):
                    temporary_file.unlink()
            yield

    def initialize_run(
        self, config: Config, write_start: Callable[["RunDirectory"], None] | None = None
    ) -> None:
        """Call `write_start`, and write `config` last, so that a run that has one is complete."""
        self._refuse_unless_empty()
        if write_start:
            write_start(self)
        write_atomically(self.config, config.format_yaml())

    def record_versions(self) -> None:
        """Write versions.json."""
        versions = {
            "format": FORMAT,
            "baxter_drl": __version__,
            "python": platform.python_version(),
        }
        versions |= {name: importlib.metadata.version(name) for name in _LIBRARIES}
        write_atomically(self.path / "versions.json", json.dumps(versions, indent=2) + "\n")

    def _refuse_unless_empty(self) -> None:
        if self.config.exists():
            raise UserError(
                f"{self.path} holds a run: resume it, or choose another directory as out"
            )
        if self.path.exists() and any(not f.name.startswith(".") for f in self.path.iterdir()):
            raise UserError(f"{self.path} is not empty: choose another directory as out")
