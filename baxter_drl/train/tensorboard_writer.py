"""Writes a run's metrics for TensorBoard.

TensorBoard's `EventFileWriter` works in a thread, which dies with a traceback on a full disk.
"""

import io
import time
from pathlib import Path

from tensorboard.compat.proto import event_pb2
from tensorboard.summary.writer.record_writer import RecordWriter

from baxter_drl.files import attach_error_path


class TensorboardWriter:
    """Appends to one event file, in the calling thread."""

    def __init__(self, directory: Path, steps: int) -> None:
        """Whatever an earlier process wrote after `steps` no longer counts."""
        directory.mkdir(exist_ok=True)
        self._path = directory / f"events.out.tfevents.{time.time():.6f}"
        self._write_event(file_version="brain.Event:2")
        self._write_event(step=steps + 1, session_log={"status": "START"})

    def add_scalars(self, steps: int, metrics: dict[str, float]) -> None:
        """Record `metrics` at the environment step count `steps`."""
        values = [{"tag": name, "simple_value": value} for name, value in metrics.items()]
        self._write_event(step=steps, summary={"value": values})

    def _write_event(self, **fields: object) -> None:
        event, record = event_pb2.Event(wall_time=time.time(), **fields), io.BytesIO()
        RecordWriter(record).write(event.SerializeToString())
        with attach_error_path(self._path), open(self._path, "ab") as file:
            file.write(record.getvalue())
