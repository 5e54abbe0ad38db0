"""The keys of config/task.yaml, which explains each."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from baxter_drl.config.fingers import Fingers
from baxter_drl.config.parts import Fit, Part, Socket, check_fit
from baxter_drl.config.robot import ArmMounts, Dynamics, Protections
from baxter_drl.config.section import (
    Area,
    Colour,
    Length,
    Lower,
    NonNegative,
    Point,
    Positive,
    Section,
)

LevelName = Literal["loose", "standard", "tight"]
LEVELS: tuple[str, ...] = get_args(LevelName)
CONDITIONS = {  # switches of an evaluation, at any level
    "rough": "Draw an imperfect robot for each episode.",
    "nudge": "Move a part by 3 cm as its hand comes down.",
    "unfamiliar": "Draw table tops, clutter and lights of types that training never does.",
    "colours": "Draw both parts' colours for each episode.",
    "blind": "Show the policy another episode's images.",
}
# What a policy serves without new training.
TABLE_HEIGHT_TOLERANCE = 0.02  # m
WIDE_TURN_DEGREES = 60  # past it, a hand that grasps a part can face the robot or the room
MIN_COLOUR_DISTANCE = 0.25  # in RGB from the table's, of a part of any colour
_Shift = Annotated[float, Field(ge=-0.05, le=0.05)]
_StartShift = Annotated[float, Field(ge=-0.3, le=0.3)]
_Angle = Annotated[float, Field(ge=-3.2, le=3.2)]


class Level(Section):
    """A difficulty. Lengths are in metres."""

    clearance: Annotated[float, Field(gt=0, le=0.05)]
    chamfer: NonNegative
    turn_degrees: Annotated[float, Field(ge=0, le=180)]


class Levels(Section):
    loose: Level
    standard: Level
    tight: Level


class Table(Area):
    """The table top, in the base frame."""

    height: Annotated[float, Field(ge=-0.6, le=0.3)]
    colour: Colour


class Assembly(Section):
    """Where the parts meet, above the table, and how deep they join."""

    point: Point
    depth: Length
    fit: Fit | None


class Workspace(Section):
    """The box that the hands must stay in. Its z is measured from the table."""

    low: Point
    high: Point

    @model_validator(mode="after")
    def _check_volume(self) -> Self:
        if any(low >= high for low, high in zip(self.low, self.high, strict=True)):
            raise ValueError("make each number of 'low' smaller than that of 'high'")
        return self


class Limits(Section):
    """The limiter's caps, in m/s, rad/s² and s."""

    hand_speed: Annotated[float, Field(gt=0, le=1)]
    joint_acceleration: Annotated[float, Field(gt=0, le=20)]
    look_ahead: Annotated[float, Field(ge=0.2, le=2)]


class Pace(Section):
    """The expert's gains and distances."""

    reach: Positive
    descent: Positive
    turn: Positive
    carry: Positive
    damping: Annotated[float, Field(ge=0, le=0.9)]
    table: Positive
    closing_height: Length
    closing_offset: Positive
    clear: NonNegative
    waiting: Length
    stride: Length


class Camera(Section):
    """The policy's square pinhole camera."""

    pixels: Annotated[int, Field(ge=32, le=512, multiple_of=16)]
    view_degrees: Annotated[float, Field(ge=20, le=89)]


class Mount(Section):
    """A camera's offset from its nominal pose, in metres and radians."""

    shift: tuple[_Shift, _Shift, _Shift]
    rpy: tuple[_Angle, _Angle, _Angle]


class Mounts(Section):
    left: Mount
    right: Mount


class Reward(Section):
    """The weights of the built-in reward terms."""

    grasp_approach: NonNegative
    grasp: NonNegative
    assembly_approach: NonNegative
    hover: NonNegative
    finish: Positive
    workspace_penalty: Annotated[float, Field(le=0)]
    drop_penalty: Annotated[float, Field(le=0)]


class OwnReward(Section):
    """A user's reward term."""

    function: str
    weight: Annotated[float, Field(ge=-1e6, le=1e6)]

    @property
    def name(self) -> str:
        """Its key in the results."""
        return f"own_{self.function.rpartition(':')[2]}"

    @model_validator(mode="after")
    def _check_function_path(self) -> Self:
        module, _, name = self.function.partition(":")
        if not all(w.isidentifier() and w[:2] != "__" for w in (*module.split("."), name)):
            raise ValueError("write the function as package.module:name")
        return self


class Task(Section):
    """The workcell, the parts and the rewards. It is immutable and hashable."""

    level: Annotated[LevelName, Lower]
    levels: Levels
    controller: Annotated[Literal["onboard", "ideal"], Lower]
    arm_mounts: ArmMounts
    protections: Protections
    dynamics: Dynamics | None
    table: Table
    socket: Socket
    peg: Part
    assembly: Assembly
    start_pose: Annotated[tuple[float, ...], Field(min_length=7, max_length=7)] | None
    start_shift: tuple[_StartShift, _StartShift, _StartShift]
    workspace: Workspace
    max_steps: Annotated[int, Field(ge=1, le=6000)]
    limits: Limits
    pace: Pace
    camera: Camera
    camera_mounts: Mounts
    reward: Reward
    own_rewards: Annotated[tuple[OwnReward, ...], Field(max_length=32)]

    @property
    def parts(self) -> tuple[Part, Part]:
        """In the order of the arms."""
        return self.socket, self.peg

    @property
    def fingers(self) -> tuple[Fingers, Fingers]:
        """In the order of the arms."""
        left, right = (Fingers(part.grasp.fingers, part.grasp.slot) for part in self.parts)
        return left, right

    @property
    def has_onboard_controller(self) -> bool:
        """Whether the robot has Baxter's springs, deadband and protections."""
        return self.controller == "onboard"

    @property
    def difficulty(self) -> Level:
        """The values of `level`."""
        return getattr(self.levels, self.level)

    @property
    def has_wide_turns(self) -> bool:
        """Whether a part can start turned by more than `WIDE_TURN_DEGREES`."""
        return self.difficulty.turn_degrees > WIDE_TURN_DEGREES

    @property
    def weights(self) -> dict[str, float]:
        """Of every reward term, by its name."""
        return self.reward.model_dump() | {own.name: own.weight for own in self.own_rewards}

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if len({own.name for own in self.own_rewards}) < len(self.own_rewards):
            raise ValueError("two functions of own_rewards have the same name: rename one")
        self._check_fit()
        for name, part in zip(("socket", "peg"), self.parts, strict=True):
            for corner in part.start.corners:
                axes = zip(corner, self.table.centre, self.table.size, strict=True)
                if any(abs(position - centre) > size / 2 for position, centre, size in axes):
                    raise ValueError(
                        f"{name}.start has a corner off the table, at x = {corner[0]:.4g},"
                        f" y = {corner[1]:.4g}: move {name}.start onto the table"
                    )
        return self

    def _check_fit(self) -> None:
        fit = self.assembly.fit
        if not bool(fit) == bool(self.socket.shape) == bool(self.peg.shape):
            raise ValueError("set socket.shape, peg.shape and assembly.fit together, or none")
        if fit:
            if self.assembly.depth >= fit.depth:
                raise ValueError(
                    f"make assembly.depth smaller than assembly.fit.depth: they are"
                    f" {self.assembly.depth:.4g} and {fit.depth:.4g}"
                )
            return
        if self.assembly.depth >= self.socket.bore.depth:
            raise ValueError(
                f"make assembly.depth smaller than socket.bore.depth: they are"
                f" {self.assembly.depth:.4g} and {self.socket.bore.depth:.4g}"
            )
        if 2 * self.difficulty.chamfer > min(self.socket.bore.wall, self.socket.bore.depth):
            raise ValueError("make the level's chamfer at most half of socket.bore.wall and depth")
        check_fit(self.socket, self.peg, self.assembly.depth, self.difficulty.clearance)
