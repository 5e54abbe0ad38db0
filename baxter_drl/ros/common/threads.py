"""Runs a node's callbacks in a thread, so that the process's main node cannot delay them."""

import contextlib
import threading
from collections.abc import Iterator

from rclpy.executors import Executor
from rclpy.node import Node


def create_side_node(main_node: Node, purpose: str) -> Node:
    """Return a node beside `main_node`, without parameter services."""
    return Node(
        f"{main_node.get_name()}_{purpose}",
        namespace=main_node.get_namespace(),
        start_parameter_services=False,
        enable_rosout=False,
    )


@contextlib.contextmanager
def spin_in_thread(node: Node, executor: Executor) -> Iterator[None]:
    """Run the callbacks of `node` until the context ends."""
    is_finished = threading.Event()
    executor.add_node(node)

    def spin_executor() -> None:
        while not is_finished.is_set():
            executor.spin_once(0.1)

    thread = threading.Thread(target=spin_executor, daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_finished.set()
        thread.join()
