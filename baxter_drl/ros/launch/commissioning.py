"""The few nodes that `check`, `calibrate` and `robot untuck` start, if no launch runs."""

import contextlib
import signal
import sys
from collections.abc import Iterator
from pathlib import Path

from baxter_drl.ros.launch.graph import add_priorities, create_graph_process
from baxter_drl.ros.launch.isolation import (
    claim_robot,
    get_namespace_variables,
    is_isolated,
    is_robot_claimed,
)
from baxter_drl.ros.launch.plan import Stage
from baxter_drl.ros.launch.starter import start_process, stop_processes


class Commissioning:
    """With `is_launched`, a launch has the nodes already, and this starts none."""

    def __init__(self, namespace: str, is_launched: bool, is_linked: bool = False) -> None:
        self._is_linked = is_linked
        self.namespace = namespace
        self.is_launched = is_launched

    def start_runner(
        self, config: Path | None = None, guard: dict[str, object] | None = None
    ) -> contextlib.AbstractContextManager[None]:
        """Run `runner` and `camera`, and `guard` if it has parameters, until the context ends."""
        shared: dict[str, object] = {"config": str(config.absolute())} if config else {}
        nodes = {
            "camera": dict(shared),
            "runner": shared | {"has_policy": False, "linked": self._is_linked},
        }
        if guard is None:
            nodes["runner"]["shadow"] = True
        else:
            nodes["guard"] = shared | guard
        return self.start_nodes(nodes)

    @contextlib.contextmanager
    def start_nodes(self, nodes: dict[str, dict[str, object]]) -> Iterator[None]:
        """Run `nodes`, each with its parameters, until the context ends."""
        add_priorities(nodes)
        stage, children = Stage([], get_namespace_variables(self.namespace)), []
        try:
            for name in () if self.is_launched else nodes:
                process = create_graph_process(name, self.namespace, nodes[name])
                children.append(start_process(stage, process, sys.stderr.fileno()))
            yield
        finally:
            stop_processes(children)


@contextlib.contextmanager
def connect_to_robot(namespace: str, master_uri: str | None) -> Iterator[Commissioning]:
    """Claim the robot and run `link` for a `master_uri`, unless a launch has done so."""
    if (not master_uri and is_isolated(namespace)) or is_robot_claimed(namespace):
        yield Commissioning(namespace, is_launched=True)
        return
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with claim_robot(namespace, bool(master_uri)):
        commissioning = Commissioning(namespace, is_launched=False, is_linked=bool(master_uri))
        with commissioning.start_nodes({"link": {"master_uri": master_uri}} if master_uri else {}):
            yield commissioning
