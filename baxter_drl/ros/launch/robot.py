"""The stages of real_robot_policy and teleop."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from baxter_drl.calibration.robot_parameters import check_robot_identity
from baxter_drl.config.workcell import find_workcell_files
from baxter_drl.errors import UserError
from baxter_drl.evaluation.results import create_evaluation_directory, create_seed_range
from baxter_drl.policy.choice import PolicyChoice
from baxter_drl.policy.runtime import PRETRAINED
from baxter_drl.ros.launch.graph import Graph, add_priorities
from baxter_drl.ros.launch.isolation import claim_namespace, claim_robot, normalize_namespace
from baxter_drl.ros.launch.plan import Stage
from baxter_drl.ros.launch.rviz import check_windows
from baxter_drl.ros.launch.simulation import TELEOP_STEPS, plan_sim_policy
from baxter_drl.ros1.network import normalize_uri
from baxter_drl.task.camera import compute_mount_rotations
from baxter_drl.terminal import open_terminal


def plan_real_robot_policy(
    policy: str,
    level: str | None,
    out: Path | None,
    stand_in: bool,
    rough: bool,
    seed: int,
    record: str,
    rviz: bool,
    web: bool,
    gui: bool,
    config: Path | None,
    master_uri: str | None,
    namespace: str | None,
    estimator: str = PRETRAINED,
    speed: float = 1.0,
    shadow: bool = False,
    keyboard: bool = False,
) -> Iterator[Stage]:
    """Yield the stage of `real_robot_policy`. With `keyboard`, `teleop` gives the actions."""
    if not 0 < speed <= 1:
        raise UserError(f"speed:={speed} is not valid: choose above 0 and at most 1")
    if (rough or gui) and not stand_in:
        name = "rough" if rough else "gui"
        raise UserError(f"{name}:=true is for the stand-in: add stand_in:=true, or leave it out")
    if stand_in and (master_uri or namespace):
        name = "master_uri" if master_uri else "namespace"
        raise UserError(f"{name} is for a robot: leave it out, or leave out stand_in")
    master_uri = master_uri and normalize_uri(master_uri)
    namespace = normalize_namespace(namespace or "/")
    create_seed_range(seed, 1)
    check_windows(rviz, gui)
    files = find_workcell_files(config, not (stand_in or shadow), namespace)
    loaded = PolicyChoice(policy, files, level)
    # Shadow mode commands nothing, and must start in any workcell, as `calibrate` needs it.
    configure = loaded.create_config if shadow else loaded.configure_for_robot
    resolved = configure(files, level, TELEOP_STEPS if keyboard else None)
    network = loaded.load_estimator(estimator, resolved.task, is_robot=not shadow)
    if master_uri and not shadow:
        check_robot_identity(master_uri, resolved.task, files[0])
    sim = "stand_in" if stand_in else "robot"
    claim = claim_namespace("/sim") if stand_in else claim_robot(namespace, bool(master_uri))
    with claim as namespace:
        directory = create_evaluation_directory(out, loaded.path, resolved, sim)
        graph = Graph(loaded.name, directory, on_robot=True)
        graph.set_estimator(network)
        graph.set_subject(
            sim=sim,
            level=resolved.task.level,
            rough=rough,
            blind=False,
            graph=True,
            speed=speed,
            shadow=shadow,
            keyboard=keyboard,
            **loaded.describe_policy(),
        )
        graph.nodes["camera"]["turns"] = (
            compute_mount_rotations(network.task, resolved.task).ravel().tolist()
        )
        graph.nodes["guard"]["speed"] = speed
        graph.nodes["runner"]["shadow"] = shadow
        graph.add_recorder(record)
        if shadow:
            del graph.nodes["guard"]
            graph.nodes["policy_server"]["same_cell"] = False
        if keyboard:
            graph.add_teleop()
        if stand_in:
            graph.nodes["simulator"] = {"stand_in": True, "rough": rough, "seed": seed, "gui": gui}
        if master_uri:
            graph.nodes["link"] = {"master_uri": master_uri}
            graph.nodes["runner"]["linked"] = True
        add_priorities(graph.nodes)
        with graph.create_stage(namespace, False, rviz, web) as stage:
            yield stage


def plan_teleop(
    real: bool,
    stand_in: bool,
    sim: str | None,
    episodes: int,
    master_uri: str | None,
    namespace: str | None,
    **options: Any,
) -> Iterator[Stage]:
    """Yield the stage of `teleop`, on a robot or in a simulation."""
    if (master_uri or namespace) and not (real or stand_in):
        raise UserError("master_uri and namespace are for a robot: add real:=true")
    if (real or stand_in) and sim:
        raise UserError("sim is for a simulation: leave it out, or leave out real and stand_in")
    os.close(open_terminal())
    if real or stand_in:
        yield from plan_real_robot_policy(
            stand_in=stand_in, keyboard=True, master_uri=master_uri, namespace=namespace, **options
        )
    else:
        yield from plan_sim_policy(sim=sim or "gazebo", episodes=episodes, keyboard=True, **options)
