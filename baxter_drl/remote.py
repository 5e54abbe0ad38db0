"""Objects that live in a child process, which never outlives its parent."""

import contextlib
import importlib
import os
import pickle
import socket
import subprocess
import sys
import threading
import traceback
from collections.abc import Mapping
from io import BufferedRWPair
from typing import Any

from baxter_drl.errors import UserError
from baxter_drl.processes import Variables, build_child_environment

_DISCONNECTION_ERRORS = (EOFError, ConnectionError, pickle.UnpicklingError)


class Remote:
    """Builds the `factory`, as in `module:Class`, in a child process and calls it there."""

    def __init__(self, factory: str, *arguments: object, environment: Variables) -> None:
        self._factory = factory
        own_socket, child_socket = socket.socketpair()
        # The child exits when this pipe closes. Unlike the kernel's parent-death signal, that does
        # not fire when only the thread that started the child ends.
        read_end, write_end = os.pipe()
        self._parent_pipe = open(write_end, "wb")  # noqa: SIM115
        descriptors = child_socket.fileno(), read_end
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, factory, *map(str, descriptors)],
            pass_fds=descriptors,
            env=build_child_environment(environment),
            stdin=subprocess.DEVNULL,
            stdout=2,
            process_group=0,
        )
        child_socket.close()
        os.close(read_end)
        self._stream = _open_stream(own_socket)
        _send_value(self._stream, arguments)

    def send_call(self, method: str, *arguments: object) -> None:
        """Start a call of `method`, without waiting for it."""
        with contextlib.suppress(ConnectionError):  # `receive_result` reports the child's end
            _send_value(self._stream, (method, arguments))

    def receive_result(self) -> Any:
        """Return the oldest call's result, or raise its error or `ChildProcessError`."""
        try:
            result = pickle.load(self._stream)
        except _DISCONNECTION_ERRORS:
            status = self._process.wait()
            raise ChildProcessError(f"{self._factory} ended with status {status}") from None
        if isinstance(result, Exception):
            raise result
        return result

    def call_method(self, method: str, *arguments: object) -> Any:
        """Call `method`, and return its result."""
        self.send_call(method, *arguments)
        return self.receive_result()

    def close(self) -> None:
        """Kill the child process."""
        self._process.kill()
        self._process.wait()
        self._parent_pipe.close()
        with contextlib.suppress(ConnectionError):
            self._stream.close()


class ObjectHost:
    """Builds `factory` at its first call, in the process that hosts it."""

    def __init__(
        self, factory: str, arguments: tuple[object, ...], environment: Mapping[str, str] = {}
    ) -> None:
        os.environ.update(environment)
        self._factory = factory
        self._arguments = arguments
        self._object: Any = None

    def call_method(self, method: str, arguments: tuple[object, ...]) -> Any:
        """Return the result of `method`, or the exception that it raised."""
        try:
            if not self._object:
                module, name = self._factory.split(":")
                self._object = getattr(importlib.import_module(module), name)(*self._arguments)
            return getattr(self._object, method)(*arguments)
        except (UserError, OSError) as error:
            return error
        except Exception:
            return RuntimeError(f"in {self._factory}:\n{traceback.format_exc()}")


def _open_stream(connection: socket.socket) -> BufferedRWPair:
    with connection:  # the stream keeps it open
        return connection.makefile("rwb")


def _send_value(stream: BufferedRWPair, value: object) -> None:
    """Protocol 5 streams arrays without a copy, unlike `multiprocessing.Connection`."""
    pickle.dump(value, stream, protocol=5)
    stream.flush()


def _serve_calls(factory: str, stream: BufferedRWPair, parent_pipe: int) -> None:
    def exit_with_parent() -> None:
        os.read(parent_pipe, 1)
        os._exit(0)

    threading.Thread(target=exit_with_parent, daemon=True).start()
    host = ObjectHost(factory, pickle.load(stream))
    while True:
        _send_value(stream, host.call_method(*pickle.load(stream)))


if __name__ == "__main__":
    _, factory_name, socket_descriptor, pipe_descriptor = sys.argv
    call_stream = _open_stream(socket.socket(fileno=int(socket_descriptor)))
    try:
        _serve_calls(factory_name, call_stream, int(pipe_descriptor))
    except _DISCONNECTION_ERRORS:
        os._exit(0)
