"""Workers that die, on this machine and on a real Ray cluster in a private network namespace."""

import contextlib
import os
import re
import secrets
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import psutil
import pytest

from baxter_drl.policy.runtime import Policy
from support import COMMAND, TINY_TRAINING, run_cli

# Ray would swap 127.0.0.1 for the machine's outer address.
HEAD, SECOND = "127.0.0.2", "127.0.0.3"
PORT = 6379
# Brings the loopback interface up (SIOCSIFFLAGS, IFF_UP), and keeps the namespace until EOF.
NAMESPACE_HOLDER = """
import fcntl, socket, struct, sys
with socket.socket() as control:
    fcntl.ioctl(control, 0x8914, struct.pack("16sH22x", b"lo", 1))
print("ready", flush=True)
sys.stdin.read()
"""


def compute_action(run):
    observation = dict.fromkeys(("left_image", "right_image"), np.full((32, 32, 3), 90, np.uint8))
    return Policy(run)(observation | {"joints": np.ones((5, 16), np.float32)})[0]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    config = tmp_path_factory.mktemp("undisturbed") / "tiny.yaml"
    config.write_text(TINY_TRAINING)
    assert run_cli("train", "--config", config, "--out", config.parent / "run").returncode == 0
    return compute_action(config.parent / "run")


@pytest.fixture
def namespace_prefix():
    """A command prefix that enters a new network namespace. Ray binds to every interface."""
    command = ["unshare", "--map-root-user", "--net", sys.executable, "-c", NAMESPACE_HOLDER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"ready\n", "this test needs user namespaces"
        yield ["nsenter", f"--target={holder.pid}", "--user", "--net", "--preserve-credentials"]


@pytest.fixture
def cluster(monkeypatch, namespace_prefix):
    """The head's address, and the process that each node runs under."""
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
    common = ["--block", "--num-cpus=1", "--object-store-memory=100000000"]
    nodes = []
    with tempfile.TemporaryDirectory() as directory:
        head = ["--head", f"--port={PORT}", "--include-dashboard=false", f"--temp-dir={directory}"]
        try:
            for ip, role in ((HEAD, head), (SECOND, [f"--address={HEAD}:{PORT}"])):
                command = ["ray", "start", *role, f"--node-ip-address={ip}", *common]
                command = [*namespace_prefix, *command]
                nodes.append(psutil.Popen(command, stdout=subprocess.PIPE, text=True))
                assert any("Ray runtime started" in line for line in nodes[-1].stdout)
            yield f"{HEAD}:{PORT}", nodes
        finally:
            for process in [p for node in nodes for p in (*node.children(recursive=True), node)]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()


def find_workers(parent, word):
    found = []
    for process in parent.children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            found += [process] * (word in " ".join(process.cmdline()))
    return found


def train_and_kill(choose_worker, settings="", prefix=()):
    Path("tiny.yaml").write_text(TINY_TRAINING + settings)
    command = [*prefix, *COMMAND, "train", "--config", "tiny.yaml", "--out", "run"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as training:
        assert any("left  imitation" in line for line in training.stderr)
        os.kill(choose_worker(training).pid, signal.SIGKILL)
        messages = training.stderr.read()
        assert training.wait() == 0, messages
    assert messages.count("Replacing a worker") == 1


def test_a_dead_worker_is_replaced_and_changes_nothing(undisturbed):
    train_and_kill(lambda training: find_workers(training, "RolloutWorker")[0])
    assert (compute_action("run") == undisturbed).all()


def assert_loopback_only(root_process):
    """The process and its descendants are in a namespace whose only addresses are loopback."""
    for process in (root_process, *root_process.children(recursive=True)):
        directory = Path(f"/proc/{process.pid}")
        try:
            namespace = (directory / "ns/net").readlink()
            routing_table = (directory / "net/fib_trie").read_text()
        except (FileNotFoundError, ProcessLookupError):
            assert process is not root_process
            continue
        assert namespace != Path("/proc/self/ns/net").readlink()
        assert set(re.findall(r"\|-- (\d+)\.", routing_table)) == {"127"}


def test_a_dead_worker_is_replaced_on_a_ray_cluster(undisturbed, cluster, namespace_prefix):
    address, nodes = cluster

    def choose_worker(training):
        for process in (training, *nodes):
            assert_loopback_only(process)
        [_], [on_the_second_node] = (find_workers(node, "ray::ObjectHost") for node in nodes)
        return on_the_second_node

    train_and_kill(choose_worker, f"  ray: '{address}'\n", namespace_prefix)
    assert (compute_action("run") == undisturbed).all()
