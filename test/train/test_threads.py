import subprocess
import sys

import pytest

_LIST_RUNTIMES = r"""
import re, torch
torch.ones(64, 64) @ torch.ones(64, 64)
print(*set(re.findall(r"/\S*/libg?i?omp\S*", open("/proc/self/maps").read())))
"""


@pytest.mark.ros  # it is ./run that has two
def test_torch_loads_one_openmp_runtime():
    """With two, the learner takes twice as long on two cores as on one."""
    paths = subprocess.check_output([sys.executable, "-c", _LIST_RUNTIMES], text=True).split()
    assert len(paths) == 1, paths
