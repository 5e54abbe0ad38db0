"""Receives what Gazebo's sensors send, which arrives a little after the step that it shows."""

import functools
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.robot.constants import SIDES, TICK_NS
from baxter_drl.sim.gazebo import modules as gz
from baxter_drl.sim.protocol import COMMANDS_PER_TICK

IMAGE_TOPIC = "/cameras/{}/image"  # once a tick
FORCE_TOPIC = "/wrists/{}/wrench"  # once a command
_TIMEOUT = 120.0  # s; a busy machine can take long to start the renderer


class Sensors:
    """The cameras named in `cameras` and both wrists' force sensors, on a gz-transport `node`."""

    def __init__(self, node: Any, cameras: list[str]) -> None:
        self._condition = threading.Condition()
        self._force_topics = [FORCE_TOPIC.format(side) for side in SIDES]
        self._messages: dict[str, deque[Any]] = {}
        for topic in (*map(IMAGE_TOPIC.format, cameras), *self._force_topics):
            is_force = topic in self._force_topics
            self._messages[topic] = deque(maxlen=2 * COMMANDS_PER_TICK if is_force else 1)
            message_type = gz.get_message_type(
                *("wrench", "Wrench") if is_force else ("image", "Image")
            )
            node.subscribe(message_type, topic, functools.partial(self._receive_message, topic))
        self._stamps = dict.fromkeys(self._messages, -1)

    def wait_until_live(self, run_tick: Callable[[], int]) -> None:
        """Gazebo starts its renderer in the background, and drops the frames until then."""
        deadline = time.monotonic() + _TIMEOUT
        while not self._wait_for_topics(list(self._stamps), run_tick(), timeout=0.2):
            if time.monotonic() > deadline:
                raise ChildProcessError(
                    f"Gazebo's sensors did not start within {_TIMEOUT:g} s: check that EGL works"
                )

    def wait_for_stamp(self, stamp: int) -> None:
        """Wait for the forces of the time `stamp`, in ns, and at a whole tick for its images."""
        topics = self._force_topics if stamp % TICK_NS else list(self._stamps)
        if not self._wait_for_topics(topics, stamp, _TIMEOUT):
            raise ChildProcessError(f"Gazebo's sensors did not reach {stamp} ns: {self._stamps}")

    def get_image(self, camera: str) -> Array:
        """Return the newest (H, W, 3) uint8 image of `camera`."""
        image = self._messages[IMAGE_TOPIC.format(camera)][-1]
        return np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)

    def get_joint_forces(self, count: int) -> Array:
        """Return the newest (`count`, 2, 3) forces on the wrist links, in N along their axes."""
        forces = np.zeros((count, len(SIDES), 3))
        for arm, topic in enumerate(self._force_topics):
            messages = list(self._messages[topic])[-count:]
            forces[-len(messages) :, arm] = [(m.force.x, m.force.y, m.force.z) for m in messages]
        return forces

    def _wait_for_topics(self, topics: list[str], stamp: int, timeout: float) -> bool:
        with self._condition:
            return self._condition.wait_for(
                lambda: all(self._stamps[topic] == stamp for topic in topics), timeout
            )

    def _receive_message(self, topic: str, message: Any) -> None:
        with self._condition:
            self._messages[topic].append(message)
            self._stamps[topic] = message.header.stamp.sec * 10**9 + message.header.stamp.nsec
            self._condition.notify()
