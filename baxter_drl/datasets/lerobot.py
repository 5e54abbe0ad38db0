"""Writes a LeRobotDataset, in its format v3.0, without LeRobot."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from baxter_drl.arrays import Array
from baxter_drl.datasets.episodes import Episode
from baxter_drl.datasets.mp4 import FRAME_RATE, Mp4Writer, describe_video
from baxter_drl.robot.constants import SIDES
from baxter_drl.task.spaces import ACTION_NAMES

_TASK = "Pick up the socket and the peg, and join them."
_VIDEO_KEYS = tuple(f"observation.images.{side}" for side in SIDES)
_FILE_PATTERN = "chunk-{chunk_index:03d}/file-{file_index:03d}"
_DATA_PATH = f"data/{_FILE_PATTERN}.parquet"
_VIDEO_PATH = f"videos/{{video_key}}/{_FILE_PATTERN}.mp4"
_CHUNK_SIZE = 1000  # files
# LeRobot matches a video's timestamps within 0.1 ms in float32, which a long file would not meet.
_FILE_FRAME_COUNT = 4000
_QUANTILES = (1, 10, 50, 90, 99)  # percent
_PIXEL_SAMPLE_COUNT = 256  # of each episode and camera, for the whole dataset's statistics
# LeRobot reads tasks.parquet with pandas, and expects the text as its index.
_TASK_METADATA = {
    "pandas": json.dumps(
        {
            "index_columns": ["task"],
            "column_indexes": [],
            "columns": [
                {
                    "name": "task",
                    "field_name": "task",
                    "pandas_type": "unicode",
                    "numpy_type": "object",
                    "metadata": None,
                }
            ],
        }
    )
}


class LerobotWriter:
    """The files in `directory` are a dataset once `write_metadata` has returned."""

    def __init__(self, directory: Path, pixels: int) -> None:
        self._directory = directory
        self._pixels = pixels
        self._rng = np.random.default_rng(0)
        self._file_count = 0
        self._videos: list[Mp4Writer] = []
        self._tables: list[pa.Table] = []  # of the open file's episodes
        self._episode_rows: list[pa.Table] = []
        self._samples: dict[str, list[Array]] = defaultdict(list)  # by feature, for its statistics
        self.frame_count = 0
        self.episode_count = 0

    def add_episode(self, episode: Episode, images: Iterable[Array]) -> None:
        """`images` has a (2, H, W, 3) uint8 pair for each of the episode's actions."""
        if not self._videos or self._videos[0].frame_count >= _FILE_FRAME_COUNT:
            self._open_files()
        first_frame, length = self._videos[0].frame_count, len(episode.actions)
        pixels = []
        for pair in images:
            for video, image in zip(self._videos, pair, strict=True):
                video.add_frame(image)
            rows, columns = self._rng.integers(self._pixels, size=(2, 64))
            pixels.append(pair[:, rows, columns])
        values = self._create_columns(episode)
        self._tables.append(pa.table({name: _convert_column(v) for name, v in values.items()}))
        for name, column in values.items():
            self._samples[name].append(column)
        for key, colours in zip(_VIDEO_KEYS, np.concatenate(pixels, 1), strict=True):
            values[key] = colours
            self._samples[key].append(self._rng.choice(colours, _PIXEL_SAMPLE_COUNT))
        self._add_episode_row(values, first_frame, length)
        self.frame_count += length
        self.episode_count += 1

    def write_metadata(self) -> None:
        """Close the files, and write meta/. There must be at least one episode."""
        self._close_files()
        episodes = pa.concat_tables(self._episode_rows).combine_chunks()
        pq.write_table(episodes, self._create_path("meta/episodes/chunk-000/file-000.parquet"))
        tasks = pa.table({"task_index": [0], "task": [_TASK]}, metadata=_TASK_METADATA)
        pq.write_table(tasks, self._create_path("meta/tasks.parquet"))
        statistics = {
            name: _compute_statistics(name, np.concatenate(samples), self.frame_count)
            for name, samples in self._samples.items()
        }
        info = {
            "codebase_version": "v3.0",
            "robot_type": "baxter",
            "fps": FRAME_RATE,
            "total_episodes": self.episode_count,
            "total_frames": self.frame_count,
            "total_tasks": 1,
            "splits": {"train": f"0:{self.episode_count}"},
            "chunks_size": _CHUNK_SIZE,
            "data_files_size_in_mb": 100,
            "video_files_size_in_mb": 200,
            "data_path": _DATA_PATH,
            "video_path": _VIDEO_PATH,
            "features": {name: self._describe_feature(name) for name in self._samples},
        }
        for name, content in (("stats", statistics), ("info", info)):
            self._create_path(f"meta/{name}.json").write_text(json.dumps(content, indent=2))

    def _create_columns(self, episode: Episode) -> dict[str, Array]:
        frames = np.arange(len(episode.actions))
        return {
            "observation.state": episode.readings.astype(np.float32),
            "action": episode.actions.astype(np.float32),
            "next.reward": episode.rewards.astype(np.float32),
            "next.done": frames == frames[-1],
            "next.success": (frames == frames[-1]) & episode.is_assembled,
            "timestamp": (frames / FRAME_RATE).astype(np.float32),
            "frame_index": frames,
            "episode_index": np.full_like(frames, self.episode_count),
            "index": self.frame_count + frames,
            "task_index": np.zeros_like(frames),
        }

    def _add_episode_row(self, values: dict[str, Array], first_frame: int, length: int) -> None:
        location = self._get_location()
        row: dict[str, Any] = {
            "episode_index": self.episode_count,
            "tasks": [_TASK],
            "length": length,
            "dataset_from_index": self.frame_count,
            "dataset_to_index": self.frame_count + length,
        }
        times = {
            "from_timestamp": first_frame / FRAME_RATE,
            "to_timestamp": (first_frame + length) / FRAME_RATE,
        }
        groups: dict[str, dict[str, Any]] = {
            "data": location,
            "meta/episodes": dict.fromkeys(location, 0),
            **{f"videos/{key}": location | times for key in _VIDEO_KEYS},
            **{f"stats/{name}": _compute_statistics(name, v, length) for name, v in values.items()},
        }
        for prefix, fields in groups.items():
            row |= {f"{prefix}/{name}": value for name, value in fields.items()}
        self._episode_rows.append(pa.Table.from_pylist([row]))

    def _describe_feature(self, name: str) -> dict[str, Any]:
        if name in _VIDEO_KEYS:
            return {
                "dtype": "video",
                "shape": [self._pixels, self._pixels, 3],
                "names": ["height", "width", "channels"],
                "info": describe_video(self._pixels),
            }
        values = self._samples[name][0]
        names = ACTION_NAMES if values.ndim > 1 else None
        return {"dtype": values.dtype.name, "shape": values.shape[1:] or [1], "names": names}

    def _get_location(self) -> dict[str, int]:
        chunk_index, file_index = divmod(self._file_count - 1, _CHUNK_SIZE)
        return {"chunk_index": chunk_index, "file_index": file_index}

    def _create_path(self, name: str) -> Path:
        path = self._directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def _open_files(self) -> None:
        self._close_files()
        self._file_count += 1
        names = [_VIDEO_PATH.format(video_key=key, **self._get_location()) for key in _VIDEO_KEYS]
        self._videos = [Mp4Writer(self._create_path(name), self._pixels) for name in names]

    def _close_files(self) -> None:
        for video in self._videos:
            video.close()
        if self._tables:
            path = self._create_path(_DATA_PATH.format(**self._get_location()))
            with pq.ParquetWriter(path, self._tables[0].schema) as writer:
                for table in self._tables:  # LeRobot expects a row group for each episode
                    writer.write_table(table)
            self._episode_rows = [pa.concat_tables(self._episode_rows).combine_chunks()]
        self._videos, self._tables = [], []


def _convert_column(values: Array) -> pa.Array:
    flat = pa.array(values.ravel())
    return flat if values.ndim == 1 else pa.FixedSizeListArray.from_arrays(flat, values.shape[1])


def _compute_statistics(name: str, samples: Array, count: int) -> dict[str, list[Any]]:
    """`samples` are a feature's rows, or a camera's (n, 3) pixels."""
    values = samples.reshape(len(samples), -1).astype(float)
    if name in _VIDEO_KEYS:
        values = values[..., None, None] / 255
    results = {key: getattr(values, key)(0) for key in ("min", "max", "mean", "std")}
    results |= zip(
        (f"q{q:02}" for q in _QUANTILES), np.percentile(values, _QUANTILES, 0), strict=True
    )
    return {key: result.tolist() for key, result in results.items()} | {"count": [count]}
