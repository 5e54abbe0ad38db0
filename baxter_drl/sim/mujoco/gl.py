"""The OpenGL context that a process's MuJoCo simulators share."""

import contextlib
import ctypes
import functools
import importlib
import os
import sys
import threading
from collections.abc import Iterator
from typing import Any

from baxter_drl.errors import UserError
from baxter_drl.processes import set_variables
from baxter_drl.sim.variables import get_rendering_variables

_LOCK = threading.RLock()
os.register_at_fork(
    before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release
)


@contextlib.contextmanager
def use_gl_context() -> Iterator[None]:
    """Make the context current in this thread, and afterwards release it for other threads."""
    with _LOCK, _create_context().as_current():
        yield


@functools.cache
def _create_context() -> Any:
    variables = get_rendering_variables()
    inherited_variables = {name: os.environ.get(name) for name in variables}
    set_variables(variables)
    try:
        # Not mujoco.GLContext, which is fixed by whoever imports mujoco first. If that import
        # loaded OSMesa, PyOpenGL is bound to it for the life of the process.
        backend = sys.modules.get("mujoco.osmesa") or importlib.import_module("mujoco.egl")
        context = backend.GLContext(1, 1)
    except Exception as error:
        raise UserError(f"MuJoCo cannot render ({error}): install libegl1 and Mesa") from error
    finally:
        set_variables(inherited_variables)
    if hasattr(ctypes.CDLL(None), "LLVMContextCreate"):
        _load_triton_apart()
    return context


def _load_triton_apart() -> None:
    """Older releases of Mesa make their LLVM global. Triton, which torch's optimisers import, has
    an LLVM of its own, and crashes the process if it binds to Mesa's."""
    flags = sys.getdlopenflags()
    sys.setdlopenflags(flags | os.RTLD_DEEPBIND)
    try:
        with contextlib.suppress(ImportError):
            importlib.import_module("triton")
    finally:
        sys.setdlopenflags(flags)
