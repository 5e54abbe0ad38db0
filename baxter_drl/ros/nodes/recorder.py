"""recorder: writes each episode as a bag. It only subscribes, so it cannot delay a command."""

import contextlib
import functools
import json
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from baxter_drl_msgs.msg import RecorderState
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import serialize_message
from sensor_msgs.msg import CameraInfo

from baxter_drl.bags import disk_space, layout
from baxter_drl.bags.writer import BagWriter
from baxter_drl.robot.constants import READING_COUNT
from baxter_drl.robot.safety.guard import Mode
from baxter_drl.ros.baxter.camera_listener import ImageSubscription
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode, Diagnostics, run_node
from baxter_drl.ros.common.messages import convert_from_image_message
from baxter_drl.task.spaces import HISTORY

_PERIOD = 0.2  # s that a message waits for earlier ones on other topics, and between writes
_DEEP_QUEUE = QoSProfile(depth=500, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# The order within one tick.
_TOPICS = (
    topics.EPISODE,
    topics.OBSERVATION,
    topics.GROUND_TRUTH,
    topics.ACTION,
    topics.PART_POSES,
    topics.PROGRESS,
    topics.GUARD_STATE,
)


class _Entry(NamedTuple):
    time: int  # ns, on the graph's clock
    rank: int  # within a tick
    receive_time: float  # s
    topic: str
    message: Any  # of the topic's type, or serialised


class RecorderNode(BaseNode):
    """Publishes `recorder/state`, without which `runner` starts no episode."""

    def __init__(self) -> None:
        super().__init__("recorder")
        self._task = self.load_configuration().task
        self._directory = Path(self.read_parameter("folder", ".", "Gets a bag for each episode."))
        self._is_full_size = self.read_parameter("full_size", False, "Add the cameras' own images.")
        layout.load_typestore()  # slow the first time
        self._about = topics.LatestMessage(self, topics.ABOUT)
        self._queue: list[_Entry] = []
        self._last_identities: dict[str, object] = {}  # by topic
        self._bag: BagWriter | None = None
        self._request = topics.EPISODE.type()
        self._is_bag_pending = False  # a bag starts with the episode's first observation
        self._newest_time = 0
        self._failure = ""
        self._full_image_size = 0
        for rank, topic in enumerate(_TOPICS):
            callback = functools.partial(self._receive_message, rank, topic)
            self.create_subscription(topic.type, topic.name, callback, _DEEP_QUEUE)
        if self._is_full_size:
            self._subscribe_to_cameras()
        self._states = topics.RECORDER_STATE.create_publisher(self)
        self.create_steady_timer(_PERIOD, self._run_cycle)
        os.nice(5)

    def get_diagnostics(self) -> Diagnostics:
        problem = self._failure or (not self._bag and self._find_start_problem())
        return problem or None, {"recording": bool(self._bag)}

    def close(self) -> None:
        deadline = time.monotonic() + _PERIOD
        while time.monotonic() < deadline:  # for the messages in transit
            self.executor.spin_once(0.02)
        self._write_queue(max_receive_time=time.monotonic())
        self._close_bag()

    def _subscribe_to_cameras(self) -> None:
        def receive_serialized(topic: str, data: bytes) -> None:
            if topic in layout.IMAGES:
                self._full_image_size = len(data)
            timestamp = self._newest_time if self.stepped else time.monotonic_ns()
            self._enqueue_message(timestamp, len(_TOPICS), layout.FULL_SIZE + topic, data)

        if not self.stepped:
            self._full_image_size = disk_space.compute_baxter_image_size(self._task)
        best_effort = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
        for image, info in zip(layout.IMAGES, layout.INFOS, strict=True):
            ImageSubscription(self, image, functools.partial(receive_serialized, image), raw=True)
            callback = functools.partial(receive_serialized, info)
            self.create_subscription(CameraInfo, info, callback, best_effort, raw=True)

    def _receive_message(self, rank: int, topic: topics.Topic, message: Any) -> None:
        # The runner, the guard and an idle simulator all repeat their messages.
        is_request = topic is topics.EPISODE
        identity = message.id if is_request else message
        if identity == self._last_identities.get(topic.name):
            return
        self._last_identities[topic.name] = identity
        if topic is topics.GUARD_STATE:
            timestamp = message.answered
        else:
            timestamp = self._newest_time = message.start if is_request else message.time
        self._enqueue_message(timestamp, rank, topic.name, message)

    def _enqueue_message(self, timestamp: int, rank: int, topic: str, message: object) -> None:
        self._queue.append(_Entry(timestamp, rank, time.monotonic(), topic, message))

    def _run_cycle(self) -> None:
        if not self._about.message.data:  # no runner is up, so there is no episode
            self._queue = [entry for entry in self._queue if entry.topic == topics.EPISODE.name]
            return
        if self._bag and disk_space.find_space_problem(self._directory, 0):
            self._close_bag()
            self._report_failure(f"under {disk_space.RESERVE // 10**6} MB of disk space are left")
        self._write_queue(max_receive_time=time.monotonic() - _PERIOD)
        if self.count_publishers(topics.OBSERVATION.name):
            state = RecorderState(episode=self._request.id, problem=self._find_start_problem())
            self._states.publish(state)

    def _find_start_problem(self) -> str:
        size = disk_space.estimate_episode_size(self._task, self._full_image_size)
        return disk_space.find_space_problem(self._directory, size)

    def _write_queue(self, max_receive_time: float) -> None:
        """Write in time order, up to the newest entry that arrived by `max_receive_time`."""
        due_keys = [entry[:2] for entry in self._queue if entry.receive_time <= max_receive_time]
        if not due_keys:
            return
        last_key = max(due_keys)
        self._queue.sort(key=lambda entry: entry[:2])
        while self._queue and self._queue[0][:2] <= last_key:
            with self._catch_write_error():
                self._write_entry(self._queue.pop(0))
        if self._bag:
            with self._catch_write_error():
                self._bag.flush()

    def _write_entry(self, entry: _Entry) -> None:
        message, request = entry.message, self._request
        if entry.topic == topics.EPISODE.name:
            self._close_bag()
            self._request = message
            self._is_bag_pending = message.mode == Mode.RUN
            return
        if entry.time < request.start or getattr(message, "episode", request.id) != request.id:
            return
        is_observation = entry.topic == topics.OBSERVATION.name
        if is_observation and self._is_bag_pending:
            self._open_bag()
        if not self._bag:
            return
        if is_observation:
            images = [convert_from_image_message(image) for image in (message.left, message.right)]
            frames = message.frames.reshape(HISTORY, READING_COUNT)
            self._bag.add_observation(entry.time, images, frames)
        elif isinstance(message, bytes):
            self._bag.add_serialized(entry.topic, entry.time, message)
        else:
            prefix = "" if entry.topic == layout.GROUND_TRUTH else layout.RECORDED
            self._bag.add_serialized(prefix + entry.topic, entry.time, serialize_message(message))

    def _open_bag(self) -> None:
        request = self._request
        self._is_bag_pending = False
        self._failure = ""
        path = self._directory / f"episode_{request.number:04}"
        if path.exists():  # of a start that the guard refused
            path.rename(self._directory / f"refused_before_request_{request.id}")
        about = json.loads(self._about.message.data)
        self._bag = BagWriter(path, about, request.id, request.start, not self._is_full_size)

    def _close_bag(self) -> None:
        if bag := self._bag:
            self._bag = None
            with self._catch_write_error():
                bag.close()

    @contextlib.contextmanager
    def _catch_write_error(self) -> Iterator[None]:
        """After an error the bag keeps what was written, and the next episode gets a new one."""
        try:
            yield
        except OSError as error:
            self._bag = None
            self._report_failure(str(error.strerror))

    def _report_failure(self, cause: str) -> None:
        self._failure = f"the rest of this episode is not recorded: {cause}"
        self.get_logger().error(self._failure)


if __name__ == "__main__":
    run_node("recorder", RecorderNode)
