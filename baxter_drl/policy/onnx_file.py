"""Opens an ONNX file that may come from anyone."""

import hashlib
import os
import stat
from pathlib import Path

import onnxruntime

from baxter_drl.errors import UserError

MAX_BYTES = 500_000_000
PRETRAINED = "pretrained"
_EXTERNAL_DATA_DIRECTORY_KEY = "session.model_external_initializers_file_folder_path"


class OnnxFile:
    """A file's bytes, and a session that runs it on one thread with a batch of one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.content = self._read_file()
        self.sha256 = hashlib.sha256(self.content).hexdigest()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        options.add_free_dimension_override_by_name("batch", 1)
        # A model could otherwise read its weights from any file in the working directory.
        options.add_session_config_entry(_EXTERNAL_DATA_DIRECTORY_KEY, os.devnull)
        try:
            self.session = onnxruntime.InferenceSession(
                self.content,
                options,
                ["CPUExecutionProvider"],
                enable_fallback=False,
                read_config_from_model=False,
            )
            self.metadata: dict[str, str] = self.session.get_modelmeta().custom_metadata_map
        except Exception as error:  # ONNX Runtime's errors share no other base
            problem = "is damaged, or is no ONNX model with its weights inside"
            raise self.create_error(problem) from error

    def create_error(self, problem: str) -> UserError:
        """Return an error that names the file, its `problem` and the remedy."""
        return UserError(f"{self.path} {problem}: name a run's policy.onnx, or '{PRETRAINED}'")

    def _read_file(self) -> bytes:
        try:
            status = self.path.stat()
            if not stat.S_ISREG(status.st_mode):  # a pipe or a device may never end
                raise self.create_error("is not a regular file")
            if status.st_size > MAX_BYTES:
                raise self.create_error(f"is larger than {MAX_BYTES // 10**6} MB")
            return self.path.read_bytes()
        except OSError as error:
            raise self.create_error(f"cannot be read ({error.strerror})") from None
