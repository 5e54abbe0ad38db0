"""The CPU quota and the memory limit of this process's cgroups, version 1 or 2."""

import math
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

_UNLIMITED = ("max", "-1")


def read_cpu_quota(root: Path = Path("/")) -> float:
    """Return the smallest quota in cores, or infinity. `root` holds `proc` and `sys`."""
    limits = _read_limits(root, "cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"])
    return min((quota / period for quota, period in limits), default=math.inf)


def read_memory_limit(root: Path = Path("/")) -> float:
    """Return the smallest limit in bytes, or infinity. `root` holds `proc` and `sys`."""
    limits = _read_limits(root, "memory", ["memory.limit_in_bytes"])
    return min((limit for [limit] in limits), default=math.inf)


def _read_limits(root: Path, controller: str, v1_names: list[str]) -> Iterator[list[int]]:
    """Yield the numbers of each limit on the process's cgroup and on its ancestors."""
    membership = root / "proc/self/cgroup"
    if not membership.exists():  # a kernel without cgroups
        return
    for line in membership.read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers:
            mount, names = root / "sys/fs/cgroup", [f"{controller}.max"]
        elif controller in controllers.split(","):
            mount, names = root / "sys/fs/cgroup" / controller, v1_names
        else:
            continue
        cgroup = PurePosixPath(path.lstrip("/"))
        for ancestor in (cgroup, *cgroup.parents):
            # A container mounts only its own cgroup, as the root.
            if (mount / ancestor / names[0]).exists():
                words = " ".join((mount / ancestor / name).read_text() for name in names).split()
                if words[0] not in _UNLIMITED:
                    yield list(map(int, words))
