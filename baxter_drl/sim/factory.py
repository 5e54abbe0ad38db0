"""Opens a simulator by its name, and imports only that one."""

from baxter_drl.config.task import Task
from baxter_drl.config.training import SIMULATORS
from baxter_drl.errors import UserError
from baxter_drl.sim.protocol import Simulator, Views


def open_simulator(
    name: str,
    task: Task,
    batch_size: int,
    views: Views,
    thread_count: int = 1,
    is_coarse: bool = False,
) -> Simulator:
    """Return `batch_size` environments. Only MuJoCo uses `thread_count` and `is_coarse`."""
    if name == "mujoco":
        from baxter_drl.sim.mujoco.simulator import MujocoSimulator

        return MujocoSimulator(task, batch_size, views, thread_count, is_coarse=is_coarse)
    if name == "gazebo":
        from baxter_drl.sim.gazebo.simulator import GazeboSimulator

        return GazeboSimulator(task, batch_size, views)
    raise UserError(f"there is no simulator '{name}': use {' or '.join(SIMULATORS)}")
