"""Turns bags into training samples. Only their images, joints and grippers are read."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from baxter_drl.arrays import Array
from baxter_drl.bags.bag import Bag
from baxter_drl.bags.ticks import TickProjector, read_ticks
from baxter_drl.config.task import Task
from baxter_drl.robot.constants import CLOSED, JOINT_COUNT
from baxter_drl.task.situation import Situation, State
from baxter_drl.train.adaptation.hindsight import infer_states

MAX_BYTES = 250_000_000  # of images; longer recordings are sampled evenly
_MIN_MOTION = 1e-3  # rad, or fractions of a gripper's stroke, within a tick's joint history
_READING_RANGES = [1] * JOINT_COUNT + [CLOSED] * 2


@dataclass
class Frame:
    """One recorded observation."""

    images: Array  # (2, H, W, 3)
    is_covered: Array  # (2, H, W) flags of the pixels that the recording has
    joints: Array  # (5, 16)
    tick: int
    state: State | None = None  # if hindsight can infer it


def read_frames(bag_paths: Iterable[Path], task: Task) -> list[Frame]:
    """Return a reservoir sample of the frames in which something moves."""
    rng = np.random.default_rng(0)
    capacity = MAX_BYTES // (2 * 3 * task.camera.pixels**2)
    reservoir: dict[int, Frame] = {}
    frame_count = 0
    for bag in map(Bag, bag_paths):
        projector = TickProjector(bag, task.camera)
        for _, ticks in itertools.groupby(read_ticks(bag), lambda tick: tick.episode):
            readings, episode_slots = [], set()
            for index, tick in enumerate(ticks):
                readings.append(tick.frames[-1].copy())
                if index and np.ptp(tick.frames / _READING_RANGES, axis=0).max() < _MIN_MOTION:
                    continue
                frame_count += 1
                is_full = frame_count > capacity
                slot = int(rng.integers(frame_count)) if is_full else frame_count - 1
                if slot < capacity:
                    images = projector.project_images(tick)
                    reservoir[slot] = Frame(images, projector.is_covered, tick.frames.copy(), index)
                    episode_slots.add(slot)
            states = infer_states(task, np.array(readings))
            for slot in episode_slots:
                reservoir[slot].state = states[reservoir[slot].tick]
    return list(reservoir.values())


def label_frames(frames: list[Frame], task: Task) -> dict[str, Array]:
    """Return samples for imitation: the part poses in each frame whose state is known."""
    known = [frame for frame in frames if frame.state]
    if not known:
        return {"joints": np.zeros(0)}
    state = State.stack_rows([frame.state for frame in known if frame.state])
    situation = Situation(task, state)
    joints = np.array([frame.joints for frame in known], np.float32)
    return {
        "images": np.array([frame.images for frame in known], np.uint8),
        "joints": joints,
        "part_poses": situation.part_poses.astype(np.float32),
    }
