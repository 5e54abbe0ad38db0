"""The stages of replay and monitor, which command nothing."""

import math
from collections.abc import Iterator
from pathlib import Path

from baxter_drl.bags import layout
from baxter_drl.bags.bag import Bag
from baxter_drl.bags.ticks import TickProjector, read_ticks
from baxter_drl.config.loading import load_config
from baxter_drl.errors import UserError
from baxter_drl.evaluation.run_directory import RUNS, create_timestamped_directory
from baxter_drl.files import write_atomically
from baxter_drl.policy.choice import PolicyChoice, find_recorded_policy
from baxter_drl.policy.runtime import PRETRAINED
from baxter_drl.ros.launch.graph import Graph, create_web_process
from baxter_drl.ros.launch.isolation import (
    claim_namespace,
    get_namespace_variables,
    normalize_namespace,
)
from baxter_drl.ros.launch.plan import Stage
from baxter_drl.ros.launch.rviz import check_windows, create_rviz_processes
from baxter_drl.task.camera import compute_mount_rotations


def plan_replay(
    bag: Path | None,
    policy: str | None,
    estimator: str,
    out: Path | None,
    rate: float,
    start: float,
    loop: bool,
    realtime: bool,
    rviz: bool,
    web: bool,
    config: Path | None,
) -> Iterator[Stage]:
    """Yield the stage of `replay`. The parameters are the launch's arguments."""
    for name, value in (("rate", rate), ("start", start)):
        if not 0 <= value < math.inf:
            raise UserError(f"{name}:={value} is not valid: choose 0 or more")
    if bag and realtime:
        raise UserError("realtime:=true is for ros2 bag play: leave it out, or leave out bag")
    check_windows(rviz, gui=False)
    source = Bag(bag) if bag else None
    stored_task = source.load_task() if source else None
    if source and source.about and not policy:
        loaded = find_recorded_policy(source.about, source.path)
    else:
        level = stored_task.level if stored_task else None
        loaded = PolicyChoice(policy or PRETRAINED, config, level)
    own_task = loaded.own_policy.task if loaded.own_policy else load_config().task
    resolved = load_config(config, base=loaded.replace_camera(stored_task or own_task))
    task = resolved.task
    loaded.check_camera(task)
    has_ground_truth = bool(source and source.has_role(layout.GROUND_TRUTH))
    network = None if has_ground_truth else loaded.load_estimator(estimator, task, is_robot=False)
    rotations = compute_mount_rotations(own_task, task)
    if source:
        # Our own bags hold images that are already rotated, and a simulator's need no rotation.
        if source.is_ours or has_ground_truth:
            rotations[:] = 0
        # Refuses unusable images before any node starts.
        TickProjector(source, task.camera, rotations).project_images(next(read_ticks(source)))
    directory = create_timestamped_directory((out or RUNS).expanduser().absolute() / "replays")
    write_atomically(directory / "config.yaml", resolved.format_yaml())

    graph = Graph(loaded.name, directory, on_robot=False)
    graph.set_estimator(network)
    path = str(source.path.absolute()) if source else ""
    graph.set_subject(bag=path, ground_truth=has_ground_truth, **loaded.describe_policy())
    graph.nodes["camera"]["turns"] = rotations.ravel().tolist()
    graph.nodes["player"] = graph.nodes.pop("runner")
    graph.nodes["player"] |= {"bag": path, "rate": rate, "start": start, "loop": loop}
    del graph.nodes["guard"], graph.nodes["player"]["operated"]
    if not realtime:  # the bag gives each tick's joint history
        del graph.nodes["joint_buffer"]
    with (
        claim_namespace(layout.NAMESPACE) as namespace,
        graph.create_stage(namespace, not realtime, rviz, web) as stage,
    ):
        yield stage


def plan_monitor(namespace: str, web: bool) -> Iterator[Stage]:
    """Yield the stage that shows `namespace` in rviz, or with `web` in a browser."""
    namespace = normalize_namespace(namespace)
    if web:
        yield Stage([create_web_process(namespace, True)], get_namespace_variables(namespace))
        return
    check_windows(rviz=True, gui=False)
    with create_rviz_processes(namespace, load_config().task, alone=True) as processes:
        yield Stage(processes, get_namespace_variables(namespace))
