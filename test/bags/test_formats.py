"""Bags as other programs write them. Each must give the same ticks as the plain one."""

import dataclasses
import itertools
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st
from mcap.writer import Writer as McapWriter
from rosbags.convert import convert
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from baxter_drl.bags import disk_space, layout
from baxter_drl.bags.bag import Bag
from baxter_drl.bags.storage.files import find_bags
from baxter_drl.bags.storage.records import RawMessage, merge_by_time
from baxter_drl.bags.ticks import TickProjector, read_ticks
from baxter_drl.errors import UserError
from harness.bags import write_own_bag, write_robot_bag
from support import read_raw_messages, replay_bag, update_task

STORE = layout.load_typestore()
GRIPPER_TYPE = layout.TYPES[layout.GRIPPERS[0]]
TICK_COUNT = 12


@pytest.fixture(scope="module")
def originals(tmp_path_factory, task, steps):
    directory = tmp_path_factory.mktemp("originals")
    return {
        storage: write_robot_bag(directory / storage, task, steps[:TICK_COUNT], storage)
        for storage in ("mcap", "sqlite3")
    }


@pytest.fixture(scope="module")
def messages(originals):
    return read_raw_messages(originals["mcap"] / "mcap.mcap")


@pytest.fixture
def assert_same_ticks(task, steps):
    def assert_ticks(path, max_pixel_error=0):
        bag = Bag(Path(path))
        projector = TickProjector(bag, task.camera)
        for tick, step in zip(read_ticks(bag), steps[:TICK_COUNT], strict=True):
            images = projector.project_images(tick).astype(int)
            assert abs(images - step.images).mean() <= max_pixel_error
            assert np.allclose(tick.frames, step.joints, atol=1e-4)
        return bag

    return assert_ticks


def write_mcap(path, messages, definitions=None, is_finished=True, **options):
    Path(path).parent.mkdir(exist_ok=True)
    with open(path, "wb") as stream:
        writer, channel_ids = McapWriter(stream, chunk_size=100_000, **options), {}
        writer.start("ros2")
        for topic, type_name, log_time, data in messages:
            if topic not in channel_ids:
                definition = STORE.generate_msgdef(type_name, ros_version=2)[0]
                definition = (definitions or {}).get(type_name, definition)
                schema_id = writer.register_schema(type_name, "ros2msg", definition.encode())
                channel_ids[topic] = writer.register_channel(topic, "cdr", schema_id)
            writer.add_message(channel_ids[topic], log_time, bytes(data), log_time)
        writer.finish()
        if not is_finished:
            stream.truncate(stream.tell() - 20)  # into the footer, which points at the summary
    return Path(path)


def rewrite_messages(messages, type_name, rewrite_message):
    """`rewrite_message` maps a topic and a decoded message to a topic and a serialised one."""
    for topic, stored_type, log_time, data in messages:
        if stored_type == type_name:
            topic, stored_type, data = rewrite_message(
                topic, STORE.deserialize_cdr(data, type_name)
            )
        yield topic, stored_type, log_time, data


def serialize_message(topic, message):
    return topic, message.__msgtype__, STORE.serialize_cdr(message, message.__msgtype__)


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_a_file_compressed_with_zstd_is_read_once(originals, storage, assert_same_ticks):
    bag = Path(shutil.copytree(originals[storage], "bag"))
    [path] = bag.glob(f"{storage}.*")
    path.with_name(f"{path.name}.zstd").write_bytes(zstandard.compress(path.read_bytes()))
    assert not assert_same_ticks(bag).notes
    path.unlink()
    assert not assert_same_ticks(bag).notes


def test_messages_compressed_with_zstd_are_read(messages, assert_same_ticks):
    compressed = [(*message[:3], zstandard.compress(message[3])) for message in messages]
    assert_same_ticks(write_mcap("a.mcap", compressed))


@pytest.mark.parametrize("options", [{}, {"is_finished": False}, {"use_chunking": False}])
def test_an_mcap_file_is_read_in_time_order(messages, options, assert_same_ticks):
    by_topic = sorted(messages, key=lambda message: message[0], reverse=True)
    assert_same_ticks(write_mcap("a.mcap", by_topic, **options))


def test_a_database_without_definitions_is_read_in_time_order(originals, assert_same_ticks):
    path = shutil.copy(originals["sqlite3"] / "sqlite3.db3", "a.db3")
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            "UPDATE messages SET id = id + 100000 * topic_id; DROP TABLE message_definitions"
        )
    assert_same_ticks(path)


def test_split_files_are_merged_and_a_lost_one_is_named(messages, assert_same_ticks):
    write_mcap("bag/bag_0.mcap", [message for message in messages if "camera" in message[0]])
    write_mcap("bag/bag_1.mcap", [message for message in messages if "camera" not in message[0]])
    Path("bag/bag_2.mcap").touch()
    assert "bag_2.mcap is cut short" in assert_same_ticks("bag").notes[-1]


@given(st.lists(st.lists(st.integers(0, 20), min_size=1).map(sorted)))
def test_merged_streams_are_sorted_and_complete(streams):
    sources = [
        (times[0], lambda times=times: (RawMessage(None, time, b"") for time in times))
        for times in streams
    ]
    merged_times = [message.log_time for message in merge_by_time(sources)]
    assert merged_times == sorted(itertools.chain(*streams))


def convert_to_ros1(source, destination):
    convert(
        srcs=[source],
        dst=Path(destination),
        dst_storage="sqlite3",
        dst_version=None,
        compress=None,
        compress_mode="file",
        default_typestore=None,
        typestore=get_typestore(Stores.ROS1_NOETIC),
        exclude_topics=(),
        include_topics=(),
        exclude_msgtypes=(),
        include_msgtypes=(),
    )
    return Path(destination)


@pytest.mark.ros
def test_ros1_bags_are_found_read_and_replayed(originals, assert_same_ticks):
    path = convert_to_ros1(originals["mcap"], "a.bag")
    assert not assert_same_ticks(path).notes
    shutil.copy(path, "b.bag")
    assert find_bags([Path()]) == [Path("a.bag"), Path("b.bag")]
    assert replay_bag(path)["ticks"] == TICK_COUNT
    path.write_bytes(path.read_bytes()[:100_000])
    with pytest.raises(UserError, match="rosbag reindex"):
        Bag(path)


@pytest.mark.parametrize(("image_format", "max_pixel_error"), [("png", 0), ("jpeg", 3)])
def test_compressed_images_are_read(messages, image_format, max_pixel_error, assert_same_ticks):
    def compress_image(topic, image):
        pixels = image.data.reshape(image.height, image.width, 4)[..., :3]
        data = cv2.imencode(f".{image_format}", pixels)[1].ravel()
        message = STORE.types["sensor_msgs/msg/CompressedImage"](image.header, image_format, data)
        return serialize_message(f"{topic}/compressed", message)

    compressed = list(rewrite_messages(messages, "sensor_msgs/msg/Image", compress_image))
    assert_same_ticks(write_mcap("a.mcap", compressed), max_pixel_error)
    raw_images = [message for message in messages if message[0].endswith("image")]
    assert_same_ticks(write_mcap("both.mcap", compressed + raw_images))


@pytest.mark.ros
def test_cropped_images_are_replayed_with_a_note(messages, assert_same_ticks):
    def crop_image(topic, image):
        data = image.data.reshape(96, -1)[14:82].ravel()
        return serialize_message(topic, dataclasses.replace(image, height=68, data=data))

    def crop_info(topic, info):
        region = dataclasses.replace(info.roi, y_offset=14, height=68, width=96)
        return serialize_message(topic, dataclasses.replace(info, roi=region))

    cropped = rewrite_messages(messages, "sensor_msgs/msg/Image", crop_image)
    path = write_mcap("a.mcap", rewrite_messages(cropped, "sensor_msgs/msg/CameraInfo", crop_info))
    assert "cover 73% of the policy's view" in assert_same_ticks(path, max_pixel_error=10).notes[0]
    assert replay_bag(path)["ticks"] == TICK_COUNT


def test_a_stored_definition_may_have_other_fields(messages, assert_same_ticks):
    definition = "string added\nfloat64 position\n"
    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg(definition, GRIPPER_TYPE))

    def change_fields(topic, state):
        message = store.types[GRIPPER_TYPE]("text", state.position)
        return topic, GRIPPER_TYPE, store.serialize_cdr(message, GRIPPER_TYPE)

    changed = rewrite_messages(messages, GRIPPER_TYPE, change_fields)
    bag = assert_same_ticks(write_mcap("a.mcap", changed, {GRIPPER_TYPE: definition}))
    assert any("no field 'force'" in note for note in bag.notes)


def test_a_damaged_definition_is_named(messages):
    bag = Bag(write_mcap("a.mcap", messages, {GRIPPER_TYPE: "float32 ("}))
    with pytest.raises(UserError, match=f"definition of {GRIPPER_TYPE} cannot be read"):
        list(read_ticks(bag))


def test_a_bags_task_names_no_module_and_loosens_no_limit(task, steps):
    own_rewards = [{"function": "theirs:term", "weight": 1}]
    limits = task.limits.model_dump() | {"hand_speed": 1}
    stored_task = update_task(task, own_rewards=own_rewards, limits=limits)
    progress = steps[0].progress | {"totals": np.zeros(len(stored_task.weights))}
    step = dataclasses.replace(steps[0], progress=progress)
    assert Bag(write_own_bag(Path("bag"), stored_task, [step])).load_task() == task


def test_the_size_estimate_covers_a_whole_episode(task, steps):
    bag = write_own_bag(Path("bag"), task, steps)
    size = disk_space.estimate_episode_size(update_task(task, max_steps=len(steps)), 0)
    assert size / 4 < (bag / "bag.mcap").stat().st_size < size
    assert (
        disk_space.estimate_episode_size(task, disk_space.compute_baxter_image_size(task))
        > 60 * 41e6
    )
