import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from rosbags.rosbag2 import Reader

from baxter_drl.bags import layout
from baxter_drl.bags.bag import Bag
from baxter_drl.bags.storage.files import find_bags
from baxter_drl.bags.ticks import TickProjector, read_ticks
from baxter_drl.errors import UserError
from harness.bags import write_own_bag, write_robot_bag


@pytest.fixture(scope="module")
def bags(tmp_path_factory, task, steps):
    directory = tmp_path_factory.mktemp("my bags é")
    return {
        "ours": write_own_bag(directory / "ours", task, steps),
        **{
            variant: write_robot_bag(directory / variant, task, steps, variant)
            for variant in ("mcap", "sqlite3")
        },
    }


def find_storage_file(bag):
    return next(path for path in bag.iterdir() if path.suffix != ".yaml")


@pytest.mark.parametrize("variant", ["ours", "mcap", "sqlite3"])
def test_a_bag_gives_back_each_observation(bags, task, steps, variant):
    bag = Bag(bags[variant])
    ticks, projector = list(read_ticks(bag)), TickProjector(bag, task.camera)
    assert len(ticks) == len(steps)
    for number, (tick, step) in enumerate(zip(ticks, steps, strict=True)):
        assert (projector.project_images(tick) == step.images).all()
        assert np.allclose(tick.frames, step.joints, rtol=0, atol=0 if variant == "ours" else 1e-4)
        assert tick.seconds == pytest.approx(number / 10)
        assert (tick.action == step.action).all() if variant == "ours" else tick.action is None


def test_the_mcap_library_decodes_ours_and_finds_all_under_replay(bags, task, steps):
    with open(find_storage_file(bags["ours"]), "rb") as file:
        reader = make_reader(file, decoder_factories=[DecoderFactory()])
        messages = [(m.channel.topic, m.decoded_message) for m in reader.iter_decoded_messages()]
        assert len(messages) == reader.get_summary().statistics.message_count > 8 * len(steps)
    assert all(topic.startswith("/replay/") for topic, _ in messages)
    assert json.loads(messages[0][1].data)["config"]["task"] == task.model_dump(mode="json")


def test_our_metadata_describes_the_topics_as_release_0_1_0_did(bags, steps):
    [released] = Path(__file__).parents[1].glob("stored/format_1/evaluations/*/bags/*")
    with Reader(released) as expected, Reader(bags["ours"]) as actual:
        assert actual.message_count == len(list(actual.messages())) > 8 * len(steps)
        assert actual.duration / 1e9 == pytest.approx((len(steps) - 1) / 10, abs=1e-3)
        expected_connections = {connection.topic: connection for connection in expected.connections}
        for connection in actual.connections:
            other = expected_connections[connection.topic]
            assert (connection.digest, connection.ext) == (other.digest, other.ext)


@pytest.mark.parametrize("variant", ["ours", "mcap", "sqlite3"])
def test_a_bag_that_is_cut_anywhere_gives_what_it_has_and_says_so(bags, steps, variant):
    content, counts = find_storage_file(bags[variant]).read_bytes(), []
    cut = Path("cut" + find_storage_file(bags[variant]).suffix)
    for size in sorted(np.random.default_rng(0).integers(len(content) - 5000, size=12)):
        cut.write_bytes(content[:size])
        try:
            bag = Bag(cut)
            ticks = list(read_ticks(bag))
        except UserError:
            assert not counts
            continue
        assert "cut short" in bag.notes[0]
        assert np.allclose(ticks[-1].frames, steps[len(ticks) - 1].joints, atol=1e-4)
        counts.append(len(ticks))
    assert counts == sorted(counts)
    assert counts[-1] > len(steps) / 2


def test_damage_anywhere_gives_ticks_or_one_line(bags):
    content, rng = find_storage_file(bags["ours"]).read_bytes(), np.random.default_rng(1)
    outcomes = set()
    for position in [*rng.integers(300, size=20), *rng.integers(len(content), size=20)]:
        Path("bad.mcap").write_bytes(content[:position] + rng.bytes(8) + content[position + 8 :])
        try:
            outcomes.add(bool(list(read_ticks(Bag(Path("bad.mcap"))))))
        except UserError as error:
            outcomes.add(str(error).startswith("bad.mcap"))
    assert outcomes == {True}


def test_a_bag_without_its_metadata_is_read_whole(bags, steps):
    copy = Path(shutil.copytree(bags["sqlite3"], "copy"))
    (copy / "metadata.yaml").unlink()
    assert len(list(read_ticks(bag := Bag(copy)))) == len(steps)
    assert "no metadata.yaml" in bag.notes[0]


@pytest.mark.parametrize("topic", [layout.IMAGES[1], layout.INFOS[0], layout.GRIPPERS[0]])
def test_a_missing_topic_is_named(task, steps, topic):
    with pytest.raises(UserError, match=f"lacks /{topic}:"):
        Bag(write_robot_bag(Path("bag"), task, steps[:3], "mcap", without=topic))


def test_a_later_format_is_refused(task, steps):
    with pytest.raises(UserError, match="format 2: update"):
        Bag(write_own_bag(Path("bag"), task, steps[:1], format=2))


def test_bags_are_found_in_directorys_once_each(bags):
    assert set(find_bags([bags["ours"].parent, bags["mcap"]])) == set(bags.values())
    with pytest.raises(UserError, match="holds no bag"):
        find_bags([Path()])
    with pytest.raises(UserError, match="does not exist"):
        find_bags([Path("missing")])
