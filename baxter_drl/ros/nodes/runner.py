"""runner: owns the episodes. It activates the policy, starts each episode and keeps the score."""

from rclpy.executors import SingleThreadedExecutor

from baxter_drl.ros.common.base import BaseNode, Diagnostics, run_node
from baxter_drl.ros.runners.robot import RobotRunner
from baxter_drl.ros.runners.simulation import SimulationRunner


class RunnerNode(BaseNode):
    """Hosts the runner for a robot, or that for a simulation."""

    def __init__(self) -> None:
        super().__init__("runner")
        operated = self.read_parameter(
            "operated", True, "Wait for an operator's calls, as on a robot."
        )
        self._runner = RobotRunner(self) if operated else SimulationRunner(self)
        self.schedule_coroutine(self._runner.run)

    def get_diagnostics(self) -> Diagnostics:
        return None, {"episodes": len(self._runner.results)}

    def close(self) -> None:
        self._runner.close()


if __name__ == "__main__":
    # Only this executor lets a service wait while other callbacks run.
    run_node("runner", RunnerNode, SingleThreadedExecutor)
