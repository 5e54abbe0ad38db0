"""What the guard tells the robot in one cycle. An empty field is not sent."""

from dataclasses import dataclass, field

from baxter_drl.arrays import Array
from baxter_drl.robot.conventions import convert_to_percent_open
from baxter_drl.robot.response import Response


@dataclass(frozen=True)
class GripperCommand:
    """The verb and the arguments of an `EndEffectorCommand`."""

    command: str
    arguments: dict[str, float] = field(default_factory=dict)

    @classmethod
    def move_to(cls, position: float) -> "GripperCommand":
        """Return the command to move to `position`, from 0 (open) to 255 (closed)."""
        return cls("go", {"position": convert_to_percent_open(float(position))})


@dataclass(frozen=True)
class RobotCommand:
    """The 14 `velocities` are in rad/s, and are shaped for `response` as they are sent."""

    velocities: Array | None = None
    grippers: tuple[GripperCommand | None, ...] = (None, None)
    enable: bool = False
    response: Response = field(default_factory=Response)
