"""A bag as the policy received it: one observation for each tick, with the nodes' outputs."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from baxter_drl.arrays import Array
from baxter_drl.bags import layout
from baxter_drl.bags.bag import Bag
from baxter_drl.bags.contents import Message
from baxter_drl.config.task import Camera
from baxter_drl.errors import UserError
from baxter_drl.robot import conventions
from baxter_drl.robot.constants import READING_COUNT, TICK_NS
from baxter_drl.robot.images import decode_frame
from baxter_drl.robot.pairing import ImagePairer
from baxter_drl.robot.readings import Gripper, Readings
from baxter_drl.task.camera import MIN_COVERAGE, VirtualView
from baxter_drl.task.history import JointHistory
from baxter_drl.task.spaces import HISTORY

_CLOCK_STEP = 10 * TICK_NS  # a stamp that goes back by more shows that the robot's clock was set


@dataclass
class Tick:
    """One observation. Times are in ns."""

    episode: int  # counted from 1 in each bag
    start_time: int  # of the episode
    time: int
    images: list[Message]  # left and right, raw or compressed
    infos: list[Message]
    frames: Array  # (5, 16)
    messages: dict[str, Message] = field(default_factory=dict)  # by role, until the next tick

    @property
    def seconds(self) -> float:
        """Since the episode's start."""
        return (self.time - self.start_time) / 1e9

    @property
    def action(self) -> Array | None:
        """The recorded (16,) action, if there is one."""
        action = self.messages.get(layout.ACTION)
        return np.append(action.velocities, action.grippers) if action else None


class TickProjector:
    """Maps the images of one bag's ticks onto a policy's camera."""

    def __init__(self, bag: Bag, camera: Camera, rotations: ArrayLike = ((0, 0, 0),) * 2) -> None:
        """`rotations` are those of `VirtualView`, for both cameras."""
        self._bag = bag
        self._views = [VirtualView(camera, row, is_recorded=True) for row in np.asarray(rotations)]

    @property
    def is_covered(self) -> Array:
        """(2, H, W) flags of the pixels that the last tick's images covered."""
        return np.array([view.is_covered for view in self._views])

    def project_images(self, tick: Tick) -> Array:
        """Return the (2, H, W, 3) uint8 RGB images."""
        images = []
        for view, image, info in zip(self._views, tick.images, tick.infos, strict=True):
            images.append(view.project_frame(decode_frame(image, info, str(self._bag.path))))
            if (coverage := view.is_covered.mean()) < MIN_COVERAGE:
                self._bag.add_note(
                    f"{self._bag.path}: its images cover {coverage:.0%} of the policy's view, and"
                    " their edge pixels fill the rest. A robot needs a larger camera mode."
                )
        return np.array(images)


def read_ticks(bag: Bag) -> Iterator[Tick]:
    """Stream the ticks of a `bag` of any length. Without episode requests, it is one episode."""
    builder: _TickBuilder = _OwnTickBuilder() if bag.is_ours else _RobotTickBuilder()
    tick = None
    for role, log_time, message in bag.read_messages():
        if next_tick := builder.add_message(role, log_time, message):
            if tick and all(tick.infos):
                yield tick
            tick = next_tick
        elif tick and role not in layout.IMAGES:
            builder.attach_message(tick, role, message)
    if not (tick and all(tick.infos)):
        raise UserError(f"{bag.path} has no time at which both images and all joints are known")
    yield tick


class _TickBuilder:
    def __init__(self) -> None:
        self._latest_messages: dict[str, Message] = {}  # by role

    def add_message(self, role: str, log_time: int, message: Message) -> Tick | None:
        """Return the tick that `message` starts, if it starts one."""
        raise NotImplementedError

    def attach_message(self, tick: Tick, role: str, message: Message) -> None:
        """Add a `message` that follows the start of `tick`."""
        if role in layout.INFOS:  # the first image may precede its camera_info
            arm = layout.INFOS.index(role)
            tick.infos[arm] = tick.infos[arm] or message
        tick.messages[role] = message

    def _create_tick(self, episode: int, start_time: int, time: int, frames: Array) -> Tick | None:
        images = [self._latest_messages.get(role) for role in layout.IMAGES]
        infos = [self._latest_messages.get(role) for role in layout.INFOS]
        return Tick(episode, start_time, time, images, infos, frames) if all(images) else None


class _OwnTickBuilder(_TickBuilder):
    """The right image is the last message of each observation."""

    def add_message(self, role: str, log_time: int, message: Message) -> Tick | None:
        latest = self._latest_messages
        latest[role] = message
        if role != layout.IMAGES[1] or not latest.keys() >= {layout.JOINTS, layout.EPISODE}:
            return None
        joints = latest[layout.JOINTS]
        frames = joints.frames.reshape(HISTORY, READING_COUNT)
        return self._create_tick(1, latest[layout.EPISODE].start, joints.time, frames)


class _RobotTickBuilder(_TickBuilder):
    """Pairs images and merges joints as `camera` and `joint_buffer` do, by the messages' stamps."""

    def __init__(self) -> None:
        super().__init__()
        self._readings = Readings()
        self._history = JointHistory()
        self._pairer = ImagePairer()
        self._frames: Array | None = None
        self._episode = 0
        self._request_id = None
        self._is_running = True
        self._start_time: int | None = None
        self._image_time = 0
        self._joint_time = 0
        self._clock_shift = 0  # undoes each step back of the robot's clock

    def add_message(self, role: str, log_time: int, message: Message) -> Tick | None:
        self._latest_messages[role] = message
        if role in layout.IMAGES:
            return self._add_image(layout.IMAGES.index(role), _get_stamp(message) or log_time)
        if role == layout.EPISODE and message.id != self._request_id:
            self._request_id = message.id
            self._is_running = message.mode == "run"
            self._start_time = None
        elif role in layout.GRIPPERS:
            position = conventions.convert_from_percent_open(message.position)
            self._readings.grippers[layout.GRIPPERS.index(role)] = Gripper(position=position)
            self._update_history()
        elif role == conventions.JOINT_STATES:
            time = _get_stamp(message) or log_time
            if self._readings.merge_joints(time, message.name, message.position):
                self._joint_time = time
                self._update_history()
        return None

    def attach_message(self, tick: Tick, role: str, message: Message) -> None:
        # A simulator sends a tick's joints after its images.
        if self._joint_time + self._clock_shift == tick.time and self._frames is not None:
            tick.frames = self._frames
        if self._start_time is not None:
            super().attach_message(tick, role, message)

    def _update_history(self) -> None:
        if np.isfinite(frame := self._readings.get_frame()).all():
            self._frames = self._history.add_frame(self._joint_time, frame)

    def _add_image(self, arm: int, stamp: int) -> Tick | None:
        if stamp + self._clock_shift < self._image_time - _CLOCK_STEP:
            self._clock_shift = self._image_time - stamp
        time = self._image_time = stamp + self._clock_shift
        has_pair = self._pairer.add_frame(arm, time) is not None
        if not has_pair or self._frames is None or not self._is_running:
            return None
        if self._start_time is not None:
            return self._create_tick(self._episode, self._start_time, time, self._frames)
        if tick := self._create_tick(self._episode + 1, time, time, self._frames):
            self._episode = tick.episode
            self._start_time = time
        return tick


def _get_stamp(message: Message) -> int:
    """Return the header's stamp in ns. It is 0 if it is unset."""
    return int(message.header.stamp.sec * 10**9 + message.header.stamp.nanosec)
