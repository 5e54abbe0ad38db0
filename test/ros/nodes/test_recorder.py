"""Recording on the robot, against the stand-in in real time."""

import resource
import shutil
import signal
import time

import pytest

from baxter_drl.bags import layout
from baxter_drl.bags.bag import Bag
from baxter_drl.bags.ticks import read_ticks
from harness.rig import open_rig, wait_until
from support import read_raw_messages, real_time, replay_bag

pytestmark = real_time


def open_bag(directory, number=1):
    return Bag(next(directory.glob(f"evaluations/*/bags/episode_{number:04}")))


def test_a_robots_episode_replays_exactly_and_may_hold_the_full_images(tmp_path):
    with open_rig(tmp_path, seed=5, record="full") as rig:
        rig.launch_nodes()
        rig.reset_and_prepare()
        rig.call_checked("start")
    bag = open_bag(tmp_path)
    result = replay_bag(bag.path)
    assert result["ticks"] == result["compared"] > 25
    assert result["max_velocity_difference"] < 1e-4
    assert result["endings"] == [{"recorded": "assembled", "replayed": "assembled"}]
    topic = f"/replay/{layout.FULL_SIZE}{layout.IMAGES[0]}"
    sizes = [
        len(raw[3]) for raw in read_raw_messages(next(bag.path.glob("*.mcap"))) if raw[0] == topic
    ]
    assert len(sizes) > result["ticks"]
    assert min(sizes) > 640 * 400 * 4


def test_a_full_disk_and_a_killed_recorder_cost_a_second_and_no_episode(tmp_path):
    with open_rig(tmp_path, seed=5) as rig:
        rig.launch_nodes()
        recorder, unlimited = rig.processes["recorder"], resource.RLIM_INFINITY
        rig.reset_and_prepare()
        resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, (600_000, unlimited))
        assert "assembled" in rig.call_service("start").message
        wait_until(lambda: "not recorded" in rig.diagnostics["recorder"].message)
        resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))

        rig.reset_and_prepare()
        reply, start_time = rig.start_episode(), time.monotonic()
        time.sleep(2)
        recorder.send_signal(signal.SIGKILL)
        seconds = time.monotonic() - start_time
        assert "assembled" in wait_until(reply.result).message
        rig.reset_and_prepare()
        assert "recorder/state has had no message" in rig.call_service("start").message
    full, killed = open_bag(tmp_path, 1), open_bag(tmp_path, 2)
    assert len(list(read_ticks(full))) > 5
    assert list(read_ticks(killed))[-1].seconds == pytest.approx(seconds, abs=1)
    assert any("cut short" in note for note in full.notes)


def test_an_episode_that_might_not_fit_on_the_disk_does_not_start(tmp_path):
    free_size = shutil.disk_usage(tmp_path).free
    # The reserve leaves 1 GB, and a minute of full-size images takes 2.5 GB.
    script = f"""
from baxter_drl.bags import disk_space
from baxter_drl.ros.nodes.recorder import RecorderNode, run_node
disk_space.RESERVE = {free_size - 10**9}
run_node("recorder", RecorderNode)
"""
    with open_rig(tmp_path, record="full") as rig:
        rig.spawn_node("recorder", script=script)
        rig.launch_nodes()
        rig.reset_and_prepare()
        assert "a whole episode needs" in rig.call_service("start").message
        assert not rig.is_moving()
