"""player: feeds a bag to the nodes tick by tick, and compares their outputs with the bag's."""

import dataclasses
import itertools
import math
import sys
import time
from pathlib import Path
from typing import TypeVar

import numpy as np
from baxter_drl_msgs.msg import GroundTruth, JointHistory
from rclpy.executors import SingleThreadedExecutor
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from baxter_drl.bags import layout
from baxter_drl.bags.bag import Bag
from baxter_drl.bags.contents import Message
from baxter_drl.bags.differences import ReplayDifferences
from baxter_drl.bags.ticks import Tick, read_ticks
from baxter_drl.errors import UserError
from baxter_drl.robot.images import decode_image
from baxter_drl.robot.safety.guard import Mode
from baxter_drl.ros.common import topics
from baxter_drl.ros.common.base import BaseNode, run_node
from baxter_drl.ros.common.episodes import EpisodeCoordinator
from baxter_drl.ros.common.messages import convert_to_image_message, convert_to_stamp

T = TypeVar("T")

_RESEND_PERIOD = 0.25  # s after which a tick is sent again, for a node that had not yet subscribed
_MAX_ATTEMPTS = 240
_LOOP_GAP = 10**10  # ns between two passes of a loop


class PlayerNode(BaseNode):
    """Stands in for the robot and for `runner`."""

    def __init__(self) -> None:
        super().__init__("player")
        self._path = self.read_parameter("bag", "", "The bag. Empty to wait for ros2 bag play.")
        self._rate = self.read_parameter("rate", 1.0, "Times real time; 0 for as fast as possible.")
        self._start_offset = self.read_parameter("start", 0.0, "Seconds into the bag to start at.")
        self._loops = self.read_parameter("loop", False, "Play repeatedly.")
        self._episodes = EpisodeCoordinator(self)
        self._action = topics.LatestMessage(self, topics.ACTION, self._episodes.notify_waiters)
        self._differences: ReplayDifferences | None = None
        if self._path:
            self._images = [self.create_publisher(Image, name, 1) for name in layout.IMAGES]
            self._infos = [self.create_publisher(CameraInfo, name, 1) for name in layout.INFOS]
            self._joints = topics.JOINTS.create_publisher(self)
            self._ground_truth = topics.GROUND_TRUTH.create_publisher(self)
        self.schedule_coroutine(self._replay_bag if self._path else self._wait_for_another_player)

    def close(self) -> None:
        self._write_differences()

    async def _wait_for_another_player(self) -> None:
        await self._episodes.activate_policy()
        if not self.stepped:
            self._episodes.publish_request(Mode.RUN)
        print(f"Ready for ros2 bag play in {self.get_namespace()}", file=sys.stderr, flush=True)

    async def _replay_bag(self) -> None:
        await self._episodes.activate_policy()
        bag, end_time = Bag(Path(self._path)), 0
        self._differences = ReplayDifferences(
            self._episodes.output_directory, **self._episodes.subject, notes=bag.notes
        )
        while self._loops or not end_time:
            end_time = await self._play_pass(bag, end_time + _LOOP_GAP)
            self._write_differences()
        self.is_finished = True

    async def _play_pass(self, bag: Bag, start_time: int) -> int:
        """Play `bag` once, with its times shifted to `start_time`. Return the last time, in ns."""
        ticks = read_ticks(bag)
        first = next(ticks)
        shift, episodes = start_time - first.start_time, self._episodes
        previous: Tick | None = None
        due_time = time.monotonic()
        for tick in itertools.chain([first], ticks):
            if tick.time < first.time + self._start_offset * 1e9:
                continue
            if not previous or tick.episode != previous.episode:
                episodes.publish_request(Mode.RUN, tick.start_time + shift)
            elif self._rate:
                due_time += (tick.time - previous.time) / 1e9 / self._rate
                await episodes.sleep_for(due_time - time.monotonic())
            send_time = time.monotonic()
            await self._send_tick(tick, tick.time + shift)
            if time.monotonic() - send_time > _RESEND_PERIOD:
                due_time = max(due_time, time.monotonic())
            if self._differences:
                action = self._action.message
                values = np.append(action.velocities, action.grippers)
                self._differences.add_tick(tick, values, episodes.get_ending() or "")
            previous = tick
        if not previous:
            self._differences = None
            seconds = math.floor((tick.time - first.time) / 1e8) / 10
            raise UserError(f"start is {self._start_offset:g}, but the bag is only {seconds:g} s")
        return previous.time + shift

    async def _send_tick(self, tick: Tick, timestamp: int) -> None:
        """Publish `tick` at `timestamp` until the nodes have responded to it."""
        episodes, ground_truth = self._episodes, tick.messages.get(layout.GROUND_TRUTH)
        expects_progress = ground_truth or not episodes.subject["ground_truth"]

        def has_response() -> bool:
            has_progress = episodes.get_ending() or episodes.progress.message.time == timestamp
            has_action = self._action.message.time == timestamp
            return bool(has_action and (has_progress or not expects_progress))

        header = Header(stamp=convert_to_stamp(timestamp))
        for _ in range(_MAX_ATTEMPTS):
            self._joints.publish(JointHistory(time=timestamp, frames=tick.frames.ravel()))
            for arm, (image, info) in enumerate(zip(tick.images, tick.infos, strict=True)):
                ros_info = _convert_to_ros(info, CameraInfo)
                ros_info.header = header
                self._infos[arm].publish(ros_info)
                self._images[arm].publish(self._convert_image(image, header))
            if ground_truth:
                shifted = dataclasses.replace(ground_truth, time=timestamp)
                self._ground_truth.publish(_convert_to_ros(shifted, GroundTruth))
            if await episodes.wait_until(has_response, _RESEND_PERIOD):
                return
        raise UserError(
            f"the nodes did not respond to the tick at {tick.seconds:.1f} s within"
            f" {_MAX_ATTEMPTS * _RESEND_PERIOD:g} s: see /diagnostics"
        )

    def _convert_image(self, image: Message, header: Header) -> Image:
        pixels, rgb_channels = decode_image(image, self._path)
        order = "bgr" if rgb_channels.step else "rgb"
        encoding = f"{order}a8" if pixels.shape[2] == 4 else f"{order}8"
        return convert_to_image_message(pixels, header, encoding)

    def _write_differences(self) -> None:
        if differences := self._differences:
            self._differences = None
            print(differences.write_files(), flush=True)


def _convert_to_ros(message: Message, message_type: type[T]) -> T:
    data = layout.load_typestore().serialize_cdr(message, message.__msgtype__)
    return deserialize_message(bytes(data), message_type)


if __name__ == "__main__":
    run_node("player", PlayerNode, SingleThreadedExecutor)
