"""Errors that users are meant to read."""

import contextlib
import errno
import sys
from collections.abc import Iterator


class UserError(ValueError):
    """A mistake that the user can fix. The message is one line: the cause, then the remedy."""


@contextlib.contextmanager
def exit_on_user_error(program: str) -> Iterator[None]:
    """End the program with one line, not a traceback, on a mistake, an I/O error or Ctrl-C."""
    try:
        yield
    except (UserError, OSError) as error:
        if isinstance(error, OSError) and error.filename:
            is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
            remedy = "free disk space" if is_full else "check the path and its permissions"
            sys.exit(f"{program}: {error.filename}: {error.strerror}: {remedy}")
        sys.exit(f"{program}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
