"""The modes of the `simulator` node."""
