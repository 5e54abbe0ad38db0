"""Bags that are made without a graph: in our layout, and as `ros2 bag record` makes them."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer

from baxter_drl.arrays import Array
from baxter_drl.bags import layout
from baxter_drl.bags.writer import BagWriter
from baxter_drl.config.loading import load_config
from baxter_drl.config.task import Task
from baxter_drl.envs.batched import BatchedEnv
from baxter_drl.robot import conventions
from baxter_drl.robot.constants import JOINT_NAMES, TICK_NS
from baxter_drl.task.camera import compute_intrinsics
from baxter_drl.task.expert import Expert
from baxter_drl.task.rewards import classify_phases
from baxter_drl.task.situation import Situation


@dataclass(frozen=True)
class Step:
    """One tick of an episode."""

    images: Array
    joints: Array
    action: Array
    situation: Situation
    progress: dict[str, Any]


def generate_expert_episode(task: Task, seed: int) -> Iterator[Step]:
    """Yield each tick of the expert's episode for `seed`, the final state included."""
    env, expert = BatchedEnv(task), Expert(task)
    env.reset([0], [seed])
    with contextlib.closing(env):
        while True:
            actions = expert.compute_actions(env.situation, env.joint_history)
            progress = {
                "totals": env.tracker.totals[0].copy(),
                "phase": classify_phases(task, env.situation).item(),
                "ending": str(env.tracker.get_ending() or ""),
            }
            images = env.workcell.images[0].copy()
            yield Step(images, env.joint_history[0], actions[0], env.situation[0], progress)
            if env.has_ended[0]:
                return
            env.step(actions)


def write_own_bag(path: Path, task: Task, steps: Iterable[Step], **about: object) -> Path:
    """Write `steps` as `recorder` does. `about` adds to the bag's description."""
    about |= {"config": load_config(base=task).model_dump(mode="json")}
    bag = BagWriter(path, {"sim": "mujoco", **about}, episode=1, start_time=TICK_NS)
    for tick, step in enumerate(steps):
        header = {"episode": 1, "tick": tick, "time": (time := (tick + 1) * TICK_NS)}
        bag.add_observation(time, step.images, step.joints)
        action = {"velocities": step.action[:14], "grippers": step.action[14:]}
        bag.add_message(layout.RECORDED + layout.ACTION, time, **header, **action)
        terms = {"terms": list(task.weights), "rewards": np.zeros(len(task.weights))}
        bag.add_message(layout.RECORDED + layout.PROGRESS, time, **header, **terms, **step.progress)
        if tick % 2:
            bag.flush()
    bag.close()
    return path


def write_robot_bag(
    path: Path, task: Task, steps: Iterable[Step], storage: str, without: str = ""
) -> Path:
    """Write Baxter's topics: bgra8 at 20 Hz, sorted joints at 100 Hz, and a skewed clock."""
    store, connections = layout.load_typestore(), {}
    with Writer(path, version=9, storage_plugin=StoragePlugin[storage.upper()]) as writer:
        for (tick, step), centisecond in itertools.product(enumerate(steps), range(10)):
            log_time = 10**18 + tick * TICK_NS + centisecond * 10**7
            for topic, fields in _generate_robot_messages(
                task, step, centisecond, log_time + 3600 * 10**9
            ):
                message_type = layout.TYPES[topic]
                if topic == without:
                    continue
                if topic not in connections:
                    connections[topic] = writer.add_connection(
                        f"/{topic}", message_type, typestore=store
                    )
                message = store.serialize_cdr(store.types[message_type](**fields), message_type)
                writer.write(connections[topic], log_time, message)
    return path


def _generate_robot_messages(
    task: Task, step: Step, centisecond: int, time: int
) -> Iterator[tuple[str, dict[str, Any]]]:
    types: Any = layout.load_typestore().types
    stamp = types["builtin_interfaces/msg/Time"](*divmod(time, 10**9))
    header, empty = types["std_msgs/msg/Header"](stamp, ""), np.zeros(0)
    order = np.argsort(JOINT_NAMES)
    joints = {"name": sorted(JOINT_NAMES), "position": step.joints[-1, order].astype(float)}
    yield conventions.JOINT_STATES, {"header": header, **joints, "velocity": empty, "effort": empty}
    if centisecond % 5 == 0:
        flags = (
            "enabled",
            "calibrated",
            "ready",
            "moving",
            "gripping",
            "missed",
            "error",
            "reverse",
        )
        state = {"timestamp": stamp, "id": 1, "force": 0.0, "command_sequence": 0}
        state |= dict.fromkeys(flags, 0) | dict.fromkeys(("state", "command", "command_sender"), "")
        for topic, position in zip(layout.GRIPPERS, step.joints[-1, 14:], strict=True):
            yield topic, state | {"position": conventions.convert_to_percent_open(position)}
    for arm in range(2) if centisecond % 5 == 1 else ():
        size = {"header": header, "height": task.camera.pixels, "width": task.camera.pixels}
        intrinsics = {
            "d": empty,
            "k": compute_intrinsics(task.camera).ravel(),
            "r": np.zeros(9),
            "p": np.zeros(12),
        }
        region = types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False)
        crop = {"binning_x": 0, "binning_y": 0, "roi": region}
        yield layout.INFOS[arm], size | intrinsics | crop | {"distortion_model": "plumb_bob"}
        bgra = step.images[arm][..., [2, 1, 0, 0]]
        packing = {"encoding": "bgra8", "is_bigendian": 0, "step": bgra[0].size}
        yield layout.IMAGES[arm], size | packing | {"data": bgra.ravel()}
