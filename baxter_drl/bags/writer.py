"""Writes one episode as a rosbag2 bag in MCAP."""

import json
import time
from pathlib import Path
from typing import Any

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.bags import layout
from baxter_drl.bags.contents import POSE_FIELDS, Message
from baxter_drl.bags.storage.rosbag2_writer import Rosbag2Writer
from baxter_drl.config.task import Camera
from baxter_drl.geometry.transforms import convert_from_pose_vector, convert_to_quaternion
from baxter_drl.robot import conventions
from baxter_drl.robot.constants import JOINT_COUNT, JOINT_NAMES, SIDES
from baxter_drl.task.camera import compute_intrinsics


class BagWriter:
    """Times are the graph's, in ns. The bag's own clock is the date, from the episode's start."""

    def __init__(
        self,
        path: Path,
        about: dict[str, Any],
        episode: int,
        start_time: int,
        is_compressed: bool = True,
    ) -> None:
        """`about` holds the policy's identity and the configuration."""
        self._store = layout.load_typestore()
        self._episode = episode
        self._start_time = start_time
        self._time = start_time
        self._date_offset = time.time_ns() - start_time
        self._matrix = compute_intrinsics(Camera(**about["config"]["task"]["camera"]))
        custom_data = {"baxter_drl_format": str(layout.FORMAT)}
        self._writer = Rosbag2Writer(path, self._store, custom_data, is_compressed)
        self.add_message(
            layout.ABOUT, start_time, data=json.dumps({"format": layout.FORMAT, **about})
        )

    def add_observation(self, timestamp: int, images: Array | list[Array], frames: Array) -> None:
        """Add one tick's two (H, W, 3) uint8 images and its (5, 16) joint history."""
        stamp = self._create_message("builtin_interfaces/msg/Time", *divmod(timestamp, 10**9))
        # The episode comes with each tick, for a player that starts in the middle.
        episode = {"id": self._episode, "mode": "run", "rearm": False, "start": self._start_time}
        self.add_message(layout.EPISODE, timestamp, **episode, number=0, time=timestamp)
        self.add_message(
            layout.JOINTS, timestamp, time=timestamp, frames=frames.astype(np.float32).ravel()
        )
        self.add_message(
            layout.RECORDED + conventions.JOINT_STATES,
            timestamp,
            header=self._create_message("std_msgs/msg/Header", stamp, ""),
            name=list(JOINT_NAMES),
            position=frames[-1, :JOINT_COUNT].astype(float),
            velocity=np.zeros(0),
            effort=np.zeros(0),
        )
        for arm, pixels in enumerate(images):
            frame = conventions.HAND_CAMERA.format(SIDES[arm])
            self._add_image(
                arm, timestamp, self._create_message("std_msgs/msg/Header", stamp, frame), pixels
            )

    def add_ground_truth(self, timestamp: int, parts: Array, **fields: object) -> None:
        """Add the simulator's state. `parts` are (2, 4, 4) transforms."""
        poses = list(map(self._create_pose, parts))
        self.add_message(layout.GROUND_TRUTH, timestamp, time=timestamp, parts=poses, **fields)

    def add_part_poses(self, timestamp: int, readings: Array, poses: Array) -> None:
        """Add a network's (3, 6) estimate, with the (16,) `readings` that it had."""
        messages = map(self._create_pose, convert_from_pose_vector(poses.astype(float)))
        fields = dict(zip(POSE_FIELDS, messages, strict=True))
        topic = layout.RECORDED + layout.PART_POSES
        self.add_message(topic, timestamp, time=timestamp, readings=readings, **fields)

    def add_message(self, topic: str, timestamp: int, /, **fields: object) -> None:
        """Add a message with `fields` on `topic`, which is relative to the bag's namespace."""
        message_type = _get_message_type(topic)
        self.add_serialized(
            topic,
            timestamp,
            self._store.serialize_cdr(self._create_message(message_type, **fields), message_type),
        )

    def add_serialized(self, topic: str, timestamp: int, data: bytes | memoryview) -> None:
        """Add a message that is serialised as CDR."""
        # No two messages share a time, so that every player keeps their order.
        self._time = max(self._time + 1, timestamp)
        log_time, name = self._time + self._date_offset, f"{layout.NAMESPACE}/{topic}"
        self._writer.write_message(name, _get_message_type(topic), log_time, bytes(data))

    def flush(self) -> None:
        """Write all added messages to the kernel, where they outlive this process."""
        self._writer.flush()

    def close(self) -> None:
        """Write the summary and metadata.yaml."""
        self._writer.close()

    def _create_message(self, message_type: str, /, *values: Any, **fields: Any) -> Message:
        return self._store.types[message_type](*values, **fields)

    def _create_pose(self, transform: Array) -> Message:
        w, x, y, z = convert_to_quaternion(transform).tolist()
        return self._create_message(
            "geometry_msgs/msg/Pose",
            self._create_message("geometry_msgs/msg/Point", *transform[:3, 3].tolist()),
            self._create_message("geometry_msgs/msg/Quaternion", x=x, y=y, z=z, w=w),
        )

    def _add_image(self, arm: int, timestamp: int, header: Message, pixels: Array) -> None:
        size = {"header": header, "height": len(pixels), "width": len(pixels)}
        self.add_message(
            layout.INFOS[arm],
            timestamp,
            **size,
            distortion_model="plumb_bob",
            d=np.zeros(5),
            k=self._matrix.ravel(),
            r=np.eye(3).ravel(),
            p=np.hstack([self._matrix, np.zeros((3, 1))]).ravel(),
            binning_x=0,
            binning_y=0,
            roi=self._create_message("sensor_msgs/msg/RegionOfInterest", 0, 0, 0, 0, False),
        )
        packing = {"encoding": "rgb8", "is_bigendian": 0, "step": pixels[0].size}
        self.add_message(layout.IMAGES[arm], timestamp, **size, **packing, data=pixels.ravel())


def _get_message_type(topic: str) -> str:
    return layout.TYPES[layout.find_role(topic) or topic]
