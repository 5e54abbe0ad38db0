import math
import os

import pytest

from baxter_drl import processes
from baxter_drl.cgroups import read_cpu_quota

V1_QUOTA = {"cpu/cpu.cfs_quota_us": "150000", "cpu/cpu.cfs_period_us": "100000"}


@pytest.mark.parametrize(
    ("cgroups", "files", "expected_quota"),
    [
        ("0::/", {"cpu.max": "200000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, math.inf),
        ("0::/", {}, math.inf),
        ("0::/a/b", {"a/cpu.max": "50000 100000", "a/b/cpu.max": "400000 100000"}, 0.5),
        ("3:cpuset:/\n2:cpu,cpuacct:/docker/abc", V1_QUOTA, 1.5),
        ("2:cpu:/", V1_QUOTA | {"cpu/cpu.cfs_quota_us": "-1"}, math.inf),
    ],
)
def test_the_cpu_quota_is_the_least_in_the_hierarchy(tmp_path, cgroups, files, expected_quota):
    contents = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (contents | {"proc/self/cgroup": cgroups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert read_cpu_quota(tmp_path) == expected_quota


@pytest.mark.parametrize(("quota", "expected_count"), [(0.5, 1), (2.5, 2), (math.inf, 8)])
def test_the_core_count_follows_quota_and_affinity(monkeypatch, quota, expected_count):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)))
    monkeypatch.setattr(processes, "read_cpu_quota", lambda: quota)
    assert processes.count_cores() == expected_count
