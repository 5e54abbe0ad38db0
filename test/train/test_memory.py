from pathlib import Path

import pytest

from baxter_drl.config.loading import load_config
from baxter_drl.files import get_resource_path
from baxter_drl.train.memory import estimate_required_bytes, read_available_bytes
from support import update_task


@pytest.mark.parametrize(
    ("cgroup", "limit_files", "expected_bytes"),
    [
        ("0::/", {}, 8_192_000),
        ("0::/", {"memory.max": "4000"}, 4000),
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": "3000"}, 3000),
        ("5:cpu:/\n4:memory:/docker/x", {"memory/memory.limit_in_bytes": "2000"}, 2000),
        ("4:memory:/", {"memory/memory.limit_in_bytes": str(2**63)}, 8_192_000),
    ],
)
def test_available_memory_respects_cgroup_limits(cgroup, limit_files, expected_bytes):
    files = {"proc/meminfo": "MemTotal: 9000 kB\nMemAvailable: 8000 kB", "proc/self/cgroup": cgroup}
    files |= {f"sys/fs/cgroup/{name}": limit for name, limit in limit_files.items()}
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content + "\n")
    assert read_available_bytes(Path()) == expected_bytes


def test_the_estimate_counts_only_the_images_that_are_stored(task):
    def estimate_gigabytes(file=None, **options):
        return estimate_required_bytes(load_config(file, **options)) / 1e9

    large = update_task(task, camera=task.camera.model_dump() | {"pixels": 512})
    assert estimate_gigabytes() == pytest.approx(4.6, abs=0.1)
    assert estimate_gigabytes(base=large) == pytest.approx(116.5, abs=0.2)
    assert estimate_gigabytes(base=large, steps=100) < 1
    assert estimate_gigabytes(get_resource_path("config/reinforcement.yaml"), base=large) == 0.5
    assert estimate_gigabytes(get_resource_path("config/paper.yaml")) == pytest.approx(2.1, abs=0.1)
