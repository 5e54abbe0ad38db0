"""Writes a rosbag2 directory: one MCAP file, and metadata.yaml at version 9."""

import io
from collections import Counter
from pathlib import Path

from mcap.writer import CompressionType, Writer
from rosbags.typesys.store import Typestore
from ruamel.yaml import YAML

from baxter_drl.files import write_atomically

_UNSET = {"sec": 0, "nsec": 0}
# `ros2 bag play` offers this, and it matches every subscriber of ours.
_QOS = {
    "history": "keep_last",
    "depth": 10,
    "reliability": "reliable",
    "durability": "transient_local",
    "deadline": _UNSET,
    "lifespan": _UNSET,
    "liveliness": "automatic",
    "liveliness_lease_duration": _UNSET,
    "avoid_ros_namespace_conventions": False,
}


class Rosbag2Writer:
    """Creates the directory `path`. `custom_data` goes into metadata.yaml."""

    def __init__(
        self, path: Path, store: Typestore, custom_data: dict[str, str], is_compressed: bool
    ) -> None:
        path.mkdir(parents=True)
        self._file_path = path / f"{path.name}.mcap"
        self._store = store
        self._custom_data = custom_data
        self._file = open(self._file_path, "wb")  # noqa: SIM115
        compression = CompressionType.ZSTD if is_compressed else CompressionType.NONE
        self._writer = Writer(self._file, compression=compression, enable_crcs=is_compressed)
        self._writer.start("ros2")
        self._qos_text = _format_yaml([_QOS])
        self._schema_ids: dict[str, int] = {}  # by type
        self._channel_ids: dict[tuple[str, str], int] = {}  # by topic and type, as are the counts
        self._message_counts: Counter[tuple[str, str]] = Counter()
        self._start_time = self._end_time = 0

    def write_message(self, topic: str, message_type: str, log_time: int, data: bytes) -> None:
        """Append CDR `data`. `log_time` is in ns since the epoch, and must not fall."""
        if message_type not in self._schema_ids:
            definition, _ = self._store.generate_msgdef(message_type, ros_version=2)
            schema_id = self._writer.register_schema(message_type, "ros2msg", definition.encode())
            self._schema_ids[message_type] = schema_id
        key = topic, message_type
        if key not in self._channel_ids:
            self._channel_ids[key] = self._writer.register_channel(
                topic,
                "cdr",
                self._schema_ids[message_type],
                {"offered_qos_profiles": self._qos_text},
            )
        self._writer.add_message(self._channel_ids[key], log_time, data, log_time)
        self._message_counts[key] += 1
        self._start_time = self._start_time or log_time
        self._end_time = log_time

    def flush(self) -> None:
        """Write all messages so far to the kernel, where they outlive this process."""
        self._writer.flush()

    def close(self) -> None:
        """Write the file's summary, and metadata.yaml."""
        metadata = self._build_metadata()
        with self._file:
            self._writer.add_metadata("rosbag2", {"serialized_metadata": _format_yaml(metadata)})
            self._writer.finish()
        text = _format_yaml({"rosbag2_bagfile_information": metadata})
        write_atomically(self._file_path.with_name("metadata.yaml"), text)

    def _build_metadata(self) -> dict[str, object]:
        extent = {
            "starting_time": {"nanoseconds_since_epoch": self._start_time},
            "duration": {"nanoseconds": self._end_time - self._start_time},
            "message_count": self._message_counts.total(),
        }
        topics = [
            {
                "message_count": count,
                "topic_metadata": {
                    "name": topic,
                    "type": message_type,
                    "serialization_format": "cdr",
                    "offered_qos_profiles": [_QOS],
                    "type_description_hash": self._store.hash_rihs01(message_type),
                },
            }
            for (topic, message_type), count in self._message_counts.items()
        ]
        return {
            **extent,
            "version": 9,
            "storage_identifier": "mcap",
            "topics_with_message_count": topics,
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self._file_path.name],
            "files": [{"path": self._file_path.name, **extent}],
            "custom_data": self._custom_data,
            "ros_distro": "jazzy",
        }


def _format_yaml(value: object) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style = False
    yaml.representer.ignore_aliases = lambda _: True
    yaml.dump(value, text)
    return text.getvalue()
