"""A rig whose stand-in is behind a genuine ROS 1 master, and whose graph reaches it by `link`."""

import contextlib
import dataclasses
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from baxter_drl.config.loading import load_config
from baxter_drl.ros.launch.graph import create_graph_process
from baxter_drl.ros.launch.isolation import claim_namespace, get_simulation_variables
from baxter_drl.ros.launch.launches import LAUNCHES
from baxter_drl.ros.launch.plan import Process, Stage
from harness.rig import Rig, spin_client_node
from harness.ros1_master import MASTER_VARIABLE, Master, run_master


def _create_stand_in_process(namespace: str, master: Master, **parameters: object) -> Process:
    process = create_graph_process("simulator", namespace, {"stand_in": True, **parameters})
    return dataclasses.replace(
        process,
        program=[sys.executable, "-P", "-m", "harness.ros1_stand_in"],
        environment={**process.environment, MASTER_VARIABLE: master.uri},
    )


def write_nominal_measurement(path: Path) -> Path:
    """Write what `calibrate` would find on the default stand-in, within 0.1 mm."""
    table = {"height": load_config().task.table.height}
    mounts = {"left": {"shift": [0.0001, 0, 0]}}
    path.write_text(json.dumps({"version": 2, "task": {"table": table, "camera_mounts": mounts}}))
    return path


@contextlib.contextmanager
def open_ros1_rig(
    directory: Path,
    robot_config: Path | None = None,
    has_graph: bool = True,
    seed: int = 1_000_000,
    **arguments: object,
) -> Iterator[tuple[Rig, Master]]:
    """Yield a rig for the launch's `arguments`. Only the master runs yet.

    `robot_config` is the stand-in's own truth. Without `has_graph`, the stand-in is its only node.
    """
    with contextlib.ExitStack() as stack:
        master = stack.enter_context(run_master(load_config(robot_config).task))
        namespace = stack.enter_context(claim_namespace("/sim"))
        # No measurement of a stand-in may replace that of the user's robot.
        variables = get_simulation_variables() | {"XDG_CONFIG_HOME": str(directory)}
        stack.enter_context(mock.patch.dict(os.environ, variables))
        stage = Stage([], get_simulation_variables())
        if has_graph:
            given = {"master_uri": master.uri, "out": str(directory)}
            given |= {key: str(value) for key, value in arguments.items()}
            if "config" not in given:
                given["config"] = str(write_nominal_measurement(directory / "cell.yaml"))
            stages = LAUNCHES["real_robot_policy"].plan_stages(given)
            stage = next(stages)
            stack.callback(next, stages, None)
        stand_in = _create_stand_in_process(
            namespace, master, config=str(robot_config or ""), seed=seed
        )
        stage = dataclasses.replace(stage, processes=[stand_in, *stage.processes])
        rig = Rig(stack.enter_context(spin_client_node("rig", "/")), stage, directory, namespace)
        stack.callback(lambda: rig.end_nodes(*rig.processes))
        yield rig, master
