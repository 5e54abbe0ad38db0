"""simulator: Gazebo or MuJoCo behind Baxter's topics."""

from baxter_drl.config.task import CONDITIONS
from baxter_drl.envs.blind import record_substitute_episodes
from baxter_drl.ros.common.base import BaseNode, Diagnostics, run_node
from baxter_drl.ros.simulation.free_running import FreeSimulation
from baxter_drl.ros.simulation.stand_in import StandIn
from baxter_drl.ros.simulation.stepped import SteppedSimulation
from baxter_drl.sim.protocol import Views
from baxter_drl.sim.randomization.conditions import Conditions
from baxter_drl.sim.workcell import SimulatedWorkcell


class SimulatorNode(BaseNode):
    """Hosts the stepped simulation, the free-running one or the stand-in."""

    def __init__(self) -> None:
        super().__init__("simulator")
        task = self.load_configuration().task
        sim = self.read_parameter(
            "sim", "gazebo", "gazebo or mujoco. The stand-in always uses MuJoCo."
        )
        flags = {name: self.read_parameter(name, False, text) for name, text in CONDITIONS.items()}
        conditions = Conditions(**flags)
        gui = self.read_parameter("gui", False, "Open the simulator's own window.")
        paced = self.read_parameter("paced", False, "In step, run no faster than real time.")
        substitutes = record_substitute_episodes(task, sim, conditions)

        def open_workcell(has_overview: bool) -> SimulatedWorkcell:
            views = Views(overview=has_overview, window=gui)
            return SimulatedWorkcell(
                task, sim, 1, conditions, views, substitute_episodes=substitutes
            )

        self._simulation: SteppedSimulation | FreeSimulation | StandIn
        if self.read_parameter("stand_in", False, "Behave as the robot does behind a bridge."):
            self._simulation = StandIn(self, task, conditions.rough, gui)
        elif self.stepped:
            self._simulation = SteppedSimulation(self, task, open_workcell, paced)
        else:
            self._simulation = FreeSimulation(self, task, open_workcell(has_overview=False))

    def get_diagnostics(self) -> Diagnostics:
        return self._simulation.get_diagnostics()

    def close(self) -> None:
        self._simulation.close()


if __name__ == "__main__":
    run_node("simulator", SimulatorNode)
