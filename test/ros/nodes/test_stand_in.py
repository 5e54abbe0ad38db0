"""The real graph against the stand-in, in real time. What is timed is in benchmarks/."""

import csv
import json
import os
import re
import signal
import subprocess
import sys
import time

import cv2
import numpy as np
import psutil
import pytest
from rcl_interfaces.srv import DescribeParameters, ListParameters
from rosgraph_msgs.msg import Clock

from baxter_drl.bags.bag import Bag
from baxter_drl.bags.ticks import read_ticks
from baxter_drl.ros.common.messages import convert_to_stamp
from benchmarks import faults
from harness.rig import open_rig, wait_until
from support import COMMAND, get_error_line, real_time, run_cli

pytestmark = real_time


def call_service(rig, service_type, service, **fields):
    client = rig.node.create_client(service_type, service)
    wait_until(client.service_is_ready)
    return wait_until(client.call_async(service_type.Request(**fields)).result)


def get_namespace_options(rig):
    return "--namespace", rig.node.get_namespace()


def read_results(rig):
    [directory] = (rig.directory / "evaluations").iterdir()
    with open(directory / "episodes.csv") as file:
        return json.loads((directory / "result.json").read_text()), list(csv.DictReader(file))


@pytest.fixture
def rig(tmp_path):
    with open_rig(tmp_path, seed=5) as rig:
        rig.launch_nodes()
        yield rig


def test_from_boot_to_two_assemblies(rig):
    """At boot the head camera is on, the grippers uncalibrated, and the clock an hour off."""
    assert "call prepare first" in rig.call_service("start").message
    at_boot = run_cli("check", *get_namespace_options(rig))
    assert at_boot.returncode == 1
    for problem in ("disabled", "not calibrated", "does not cover", "image: silent", "start pose"):
        assert any(problem in line and "WRONG" in line for line in at_boot.stdout.split("\n"))
    assert not rig.speeds.get_entries(0)
    assert not rig.gripper_commands.get_entries(0)

    assert run_cli("robot", "prepare", *get_namespace_options(rig)).returncode == 0
    prepared = run_cli("check", *get_namespace_options(rig))
    assert prepared.returncode == 0, prepared.stdout
    views = cv2.imread(prepared.stdout.split(": ")[-1].strip())
    assert np.median(cv2.absdiff(*np.hsplit(views, 2))) < 5

    assert "episode 1: assembled" in run_cli("robot", "start", *get_namespace_options(rig)).stdout
    assert "holds something" in get_error_line("robot", "prepare", *get_namespace_options(rig))
    rig.call_checked("release", "prepare")
    rig.clear_traces()
    rig.call_checked("start")
    assert rig.count_assemblies() == 2
    assert "overruled" in run_cli("robot", "failed", *get_namespace_options(rig)).stdout
    result, rows = read_results(rig)
    assert (result["episodes"], result["successes"], result["sim"]) == (2, 1, "stand_in")
    assert [rows[1][key] for key in ("monitor", "operator")] == ["assembled", "failed"]


class TestOneLaunch:
    @pytest.fixture(scope="class")
    @staticmethod
    def rig(tmp_path_factory):
        with open_rig(tmp_path_factory.mktemp("rig"), seed=5) as rig:
            rig.launch_nodes()
            yield rig

    def test_every_node_reports_and_describes_its_parameters(self, rig):
        wait_until(lambda: rig.diagnostics.keys() >= set(faults.NODES))
        for node in faults.NODES:
            names = call_service(rig, ListParameters, f"{node}/list_parameters").result.names
            ours = [n for n in names if n not in ("use_sim_time", "start_type_description_service")]
            described = call_service(
                rig, DescribeParameters, f"{node}/describe_parameters", names=ours
            )
            assert "config" in ours
            assert all(one.description for one in described.descriptors)

    def test_the_guard_outranks_the_other_nodes_if_the_user_may(self, rig):
        rig.reset_and_prepare()
        program = "import os; os.sched_setscheduler(0, os.SCHED_RR, os.sched_param(14))"
        is_allowed = (
            subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0
        )
        ranks = {n: os.sched_getparam(p.pid).sched_priority for n, p in rig.processes.items()}
        assert ranks.pop("guard") == (14 if is_allowed else 0)
        assert max(ranks.values()) == (13 if is_allowed else 0)
        assert ranks["simulator"] == ranks["recorder"] == 0

    def test_only_the_camera_node_receives_through_shared_memory(self, rig):
        """Whoever sends to such a port can be blocked by its owner's death."""
        rig.reset_and_prepare()
        owners = {
            name
            for name, process in rig.processes.items()
            for file in psutil.Process(process.pid).open_files()
            if re.search(r"fastrtps_port\d+_el", file.path)
        }
        assert owners == {"camera"}

    def test_interrupting_the_command_stops_the_arms(self, rig):
        rig.reset_and_prepare()
        with subprocess.Popen([*COMMAND, "robot", "start", *get_namespace_options(rig)]) as command:
            wait_until(rig.is_moving)
            command.send_signal(signal.SIGINT)
        wait_until(lambda: rig.speeds.last == 0)
        assert read_results(rig)[1][-1]["ending"] == "operator_stop"

    @pytest.mark.parametrize(
        ("fault", "reason"),
        [
            ("second_robot", "second robot"),
            ("estop", "e-stop"),
            ("long_timeout", "timeout"),
            ("deaf_grippers", "left gripper did not"),
            ("no_cuffs", "cuff state is stale"),
            ("restamped_backlog", "fingers"),
        ],
    )
    def test_the_preparation_refuses_by_name(self, rig, fault, reason):
        rig.reset_and_prepare()
        assert run_cli("fault", fault, *get_namespace_options(rig)).returncode == 0
        time.sleep(0.3)
        assert reason in rig.call_service("prepare").message
        assert not rig.call_service("start").success

    def test_check_names_late_images_and_silent_safety_inputs(self, rig):
        rig.reset_and_prepare()
        for fault in ("late_images", "no_cuffs", "no_collisions"):
            rig.inject_fault(fault)
        lines = run_cli("check", *get_namespace_options(rig)).stdout.splitlines()
        problems = [line for line in lines if line.startswith("WRONG")]
        assert len(problems) == 7, problems
        assert "no collision_detection_state" in problems[0]
        for text in ("image arrives", "cuff/state: silent", "detection_state: silent"):
            assert sum(text in line for line in problems) == 2

    def test_the_robots_collision_avoidance_ends_the_episode_as_a_protective_stop(self, rig):
        rig.reset_and_prepare()
        reply = rig.start_episode()
        rig.inject_fault("avoidance")
        assert "from the other arm" in wait_until(reply.result).message
        assert read_results(rig)[1][-1]["ending"] == "protective_stop"

    def test_a_slow_arm_is_no_fault(self, rig):
        rig.reset_and_prepare()
        rig.inject_fault("slow")
        assert "assembled" in rig.call_service("start").message

    @pytest.mark.parametrize(
        "fault",
        [name for name in faults.REASONS if not name.startswith("kill") or "guard" in name],
    )
    def test_a_fault_stops_the_arms_for_good(self, rig, fault):
        trial = faults.run_trial(rig, fault, delay=0.2, observation_time=0.3)
        assert re.search(faults.REASONS[fault], trial.reason)
        assert trial.late_commands == 0
        assert trial.drift < faults.MAX_DRIFT
        assert not rig.call_service("start").success


def test_a_poor_bridge_and_a_clock_that_goes_back_and_freezes_change_nothing(tmp_path):
    with open_rig(tmp_path, seed=6) as rig:
        rig.spawn_node("simulator", quirks="no_camera_services best_effort_images")
        for node in faults.NODES[:-1]:
            rig.spawn_node(node, use_sim_time="true")
        rig.launch_nodes()
        clock = rig.node.create_publisher(Clock, "/clock", 1)
        rig.reset_and_prepare()
        reply = rig.start_episode()
        for seconds in (1000, 1001, 5):
            clock.publish(Clock(clock=convert_to_stamp(seconds * 10**9)))
            time.sleep(0.2)
        assert "assembled" in wait_until(reply.result).message


def test_check_recognises_a_defective_bridge_and_a_wrong_namespace(tmp_path):
    with open_rig(tmp_path) as rig:
        quirks = "no_collision_state no_gripper_position"
        rig.spawn_node("simulator", quirks=quirks)
        rig.inject_fault("stalls")
        output = run_cli("check", *get_namespace_options(rig)).stdout
        for remedy in ("topics.yaml", "fixed list", "never forwards it"):
            assert re.search(f"WRONG +bridge: .*{remedy}", output), output
        output = run_cli("check", "--namespace", "/sim/other").stdout
        assert f"add --namespace {rig.node.get_namespace()}" in output


def test_shadow_mode_awaits_a_late_stand_in_then_records_and_commands_nothing(tmp_path):
    with open_rig(tmp_path, shadow=True) as rig:
        for node in ("camera", "joint_buffer", "policy_server", "monitor", "recorder", "runner"):
            rig.spawn_node(node)
        wait_until(
            lambda: (p := rig.diagnostics.get("policy_server")) and p.values[0].value == "True"
        )
        assert "starting up" in wait_until(rig.call_async("prepare").result).message
        rig.launch_nodes()
        rig.call_checked("prepare")
        check = run_cli("check", *get_namespace_options(rig))
        assert (check.returncode, check.stdout.count("later ")) == (0, 4), check.stdout
        reply = rig.call_async("start")
        wait_until(lambda: (m := rig.diagnostics.get("monitor")) and int(m.values[0].value) > 5)
        rig.call_checked("stop")
        assert "operator_stop" in wait_until(reply.result).message
        assert not rig.speeds.get_entries(0)
        assert not rig.gripper_commands.get_entries(0)
    [bag] = tmp_path.glob("evaluations/*/bags/episode_0001")
    assert abs(next(read_ticks(Bag(bag))).action[:14]).max() > 0.01
