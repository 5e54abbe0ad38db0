"""The nodes that every launch shares, and what a launch may add to them."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from baxter_drl.config.loading import load_config
from baxter_drl.policy.runtime import Policy
from baxter_drl.processes import ONE_THREAD
from baxter_drl.ros.launch.isolation import (
    get_namespace_variables,
    get_transport_variables,
    has_own_profile,
)
from baxter_drl.ros.launch.plan import Process, Stage, create_node_process
from baxter_drl.ros.launch.rviz import create_rviz_processes

_NODE_VARIABLES = ONE_THREAD | {
    # Each camera image would otherwise get new pages from the kernel.
    "MALLOC_MMAP_THRESHOLD_": str(2**24),
    "MALLOC_TRIM_THRESHOLD_": str(2**26),
}
_LEADER_NODES = ("runner", "player", "teleop")
_IMAGE_PUBLISHERS = ("simulator", "player", "link")
_MAX_UDP_PIXELS = 128  # a larger pair of images overflows a socket's default buffer
# Each node whose delay would stop the arms. The nearer to the command, the higher.
_PRIORITIES = {"guard": 14, "policy_server": 13, "link": 13, "camera": 12}
_PRIORITIES |= dict.fromkeys(("joint_buffer", "monitor", "runner"), 11)


def create_graph_process(
    name: str,
    namespace: str,
    parameters: Mapping[str, object],
    receives_images: bool = False,
    **options: bool,
) -> Process:
    """Return the node `name`. `receives_images` is for large ones, which `camera` always gets."""
    environment = dict(_NODE_VARIABLES)
    if has_own_profile(get_namespace_variables(namespace)):
        receives_images |= name == "camera" or bool(parameters.get("full_size"))
        environment |= get_transport_variables(name in _IMAGE_PUBLISHERS, receives_images)
    return create_node_process(name, namespace, parameters, environment=environment, **options)


def add_priorities(nodes: dict[str, dict[str, object]]) -> None:
    """Add the real-time priorities of a robot's graph to the parameters in `nodes`."""
    for name in nodes.keys() & _PRIORITIES:
        nodes[name]["priority"] = _PRIORITIES[name]


def create_web_process(namespace: str, is_alone: bool, receives_images: bool = False) -> Process:
    """Return the node `web`. Its end ends the launch only if it `is_alone`."""
    return create_graph_process(
        "web", namespace, {}, receives_images, is_leader=is_alone, is_optional=not is_alone
    )


class Graph:
    """`nodes` has each node's parameters. `directory` has config.yaml, and gets the results."""

    def __init__(self, policy: str, directory: Path, on_robot: bool) -> None:
        self._directory = directory
        self._on_robot = on_robot
        self.nodes: dict[str, dict[str, object]] = {
            "camera": {},
            "joint_buffer": {},
            "monitor": {},
            "policy_server": {"policy": policy, "same_cell": on_robot},
            "guard": {"operated": on_robot},
            "runner": {"operated": on_robot, "folder": str(directory)},
        }
        self.set_estimator(None)

    def set_estimator(self, estimator: Policy | None) -> None:
        """Set the network that gives the parts' poses. With None, a simulator gives them."""
        for name in ("monitor", "policy_server"):
            self.nodes[name]["ground_truth"] = not estimator
        if estimator:
            self.nodes["policy_server"]["estimator"] = str(estimator.path.absolute())

    def set_subject(self, **subject: object) -> None:
        """Set what is scored, for result.json and the bags."""
        self.nodes["runner"]["subject"] = json.dumps(subject)

    def add_recorder(self, mode: str) -> None:
        """Add `recorder`, unless `mode` is "false". "full" adds the cameras' own images."""
        if mode != "false":
            bags = str(self._directory / "bags")
            self.nodes["recorder"] = {"folder": bags, "full_size": mode == "full"}
            self.nodes["runner"]["recorded"] = True

    def add_teleop(self) -> None:
        """Add `teleop`. The policy still estimates the parts' poses, for the monitor."""
        self.nodes["policy_server"]["drives"] = False
        self.nodes["teleop"] = {"operated": self._on_robot}

    @contextlib.contextmanager
    def create_stage(
        self,
        namespace: str,
        stepped: bool,
        rviz: bool,
        web: bool,
        main_process: Process | None = None,
    ) -> Iterator[Stage]:
        """Yield the stage. With a `main_process`, every node is optional and none ends it."""
        shared = {"config": str(self._directory / "config.yaml"), "stepped": stepped}
        task = load_config(self._directory / "config.yaml").task
        receives_images = stepped or task.camera.pixels > _MAX_UDP_PIXELS
        processes = [
            create_graph_process(
                name,
                namespace,
                shared | parameters,
                receives_images,
                is_leader=name in _LEADER_NODES and not main_process,
                is_optional=name == "recorder" or bool(main_process),
            )
            for name, parameters in self.nodes.items()
        ]
        if web:
            processes.append(create_web_process(namespace, False, receives_images))
        with contextlib.ExitStack() as stack:
            if rviz:
                processes += stack.enter_context(
                    create_rviz_processes(namespace, task, alone=False)
                )
            yield Stage(
                [*filter(None, [main_process]), *processes], get_namespace_variables(namespace)
            )
