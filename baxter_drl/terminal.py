"""The user's terminal, read key by key. `ros2 launch` gives its nodes no standard input."""

import os
import re
import select
import subprocess
import termios
import tty

from baxter_drl.errors import UserError

# A shell outside the process waits for it to end in any way, even by SIGKILL.
_RESTORE_SCRIPT = (
    'trap "" INT TERM HUP QUIT TTOU; saved=$(stty -g <&2); echo; read _; stty "$saved" <&2'
)
_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:[\[O][^@-~]*[@-~]?|.)?", re.DOTALL)  # arrows, and so on


def open_terminal() -> int:
    """Return a file descriptor of the controlling terminal."""
    try:
        return os.open("/dev/tty", os.O_RDWR)
    except OSError:
        raise UserError("teleop needs a terminal: start it in one, or with ssh -t") from None


class Terminal:
    """The terminal in cbreak mode, until `close` or the end of the process."""

    def __init__(self) -> None:
        self._descriptor = open_terminal()
        self._restorer = subprocess.Popen(
            ["sh", "-c", _RESTORE_SCRIPT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._descriptor,
        )
        assert self._restorer.stdout
        self._restorer.stdout.readline()
        tty.setcbreak(self._descriptor)
        modes = termios.tcgetattr(self._descriptor)
        modes[tty.IFLAG] &= ~termios.IXON  # Ctrl-S would block the node
        modes[tty.CC][termios.VSUSP] = b"\0"
        termios.tcsetattr(self._descriptor, termios.TCSAFLUSH, modes)
        self._status = ""

    def read_keys(self) -> str:
        """Return all that has been typed since the last call, in lower case."""
        typed = b""
        while select.select([self._descriptor], [], [], 0)[0] and (
            chunk := os.read(self._descriptor, 4096)
        ):
            typed += chunk
        return _ESCAPE_SEQUENCE.sub("", typed.decode("ascii", "ignore")).lower()

    def print_line(self, text: str) -> None:
        """Print `text` in place of the status line."""
        os.write(self._descriptor, f"\r\x1b[K{text}\n".encode())
        self._status = ""

    def show_status(self, status: str) -> None:
        """Rewrite the last line, and leave the cursor at its start for other output."""
        if status != self._status:
            width = os.get_terminal_size(self._descriptor).columns or 100
            os.write(self._descriptor, f"\r\x1b[K{status[: width - 1]}\r".encode())
            self._status = status

    def close(self) -> None:
        """Restore the terminal's modes."""
        termios.tcflush(self._descriptor, termios.TCIFLUSH)
        self._restorer.communicate()
        os.close(self._descriptor)
