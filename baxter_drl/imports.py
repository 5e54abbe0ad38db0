"""Imports what a user's own command or configuration names. Stored data never gets here."""

import importlib
import os
import sys


def import_attribute(path: str) -> object:
    """Return NAME from MODULE, for `path` as MODULE:NAME. It raises whatever the import does.

    The module is an installed one, or else one in the working directory.
    """
    module, name = path.split(":")
    working_directory = os.getcwd()
    sys.path.append(working_directory)
    try:
        return getattr(importlib.import_module(module), name)
    finally:
        # Removes the last occurrence, which is the one appended above.
        del sys.path[-1 - sys.path[::-1].index(working_directory)]
