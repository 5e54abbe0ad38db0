"""The modes of the `runner` node."""
