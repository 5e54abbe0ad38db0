"""What a simulator must do. It runs N environments, of which `indices` select n."""

from dataclasses import dataclass
from typing import Protocol

from baxter_drl.arrays import Array
from baxter_drl.sim.randomization.appearance import Appearance
from baxter_drl.sim.randomization.parameters import EpisodeParameters
from baxter_drl.task.situation import State

PHYSICS_STEP = 0.005  # s
COMMAND_PERIOD = 0.01  # s
STEPS_PER_COMMAND = 2
COMMANDS_PER_TICK = 10
GRIP_FORCE = 20.0  # N
# N m s/rad beside each spring of an arm. An assumption, for a damping ratio of about 0.7.
JOINT_DAMPING = (40.0, 40.0, 20.0, 20.0, 4.0, 4.0, 2.0)


@dataclass(frozen=True)
class Views:
    """What a simulator must be able to show."""

    cameras: bool = True  # both hand cameras
    overview: bool = False  # a fixed camera that sees the whole workcell
    window: bool = False  # the simulator's own window, on the first environment

    @property
    def is_rendered(self) -> bool:
        """Whether the appearance matters."""
        return self.cameras or self.overview or self.window


class Simulator(Protocol):
    """MuJoCo or Gazebo. Arguments have n rows."""

    def reset(self, indices: Array, parameters: EpisodeParameters, appearance: Appearance) -> None:
        """Put everything at its start pose, at rest."""

    def apply_appearance(self, indices: Array, appearance: Appearance) -> None:
        """Change the appearance and the camera mounts, by the end of the next `step`."""

    def move_part(self, index: int, part_index: int, pose: Array) -> None:
        """Set the (4, 4) pose of one of `AssemblyGeometry.bodies`, as the next `step` begins."""

    def step(self, indices: Array, commands: Array) -> Array:
        """Run (n, K, 16) commands for 10 ms each: 14 velocities in rad/s, 2 gap rates in m/s.

        With the onboard controller, the velocities move the references of the joints' springs.
        Return (n, K, 2, 3): the net contact force on each hand at the end of each command, in N
        along the base frame's axes.
        """

    def get_state(self) -> State:
        """Return a copy of the state of all N environments."""

    def render_images(self, index: int) -> Array:
        """Return the hand cameras' (2, H, W, 3) uint8 images. They are current at whole ticks."""

    def render_overview(self, index: int) -> Array:
        """Return the overview camera's (H, W, 3) uint8 image."""

    def get_hand_poses(self, index: int) -> Array:
        """Return the (2, 4, 4) hand poses, by the simulator's own kinematics."""

    def close(self) -> None:
        """Release processes and graphics memory. A second call does nothing."""
