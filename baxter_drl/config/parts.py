"""The keys that describe the socket and the peg."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from baxter_drl.config import shapes as shape_files
from baxter_drl.config.fingers import ALL_FINGERS, SLOT_COUNT, FingerKind, Fingers
from baxter_drl.config.section import Area, Colour, Coordinate, Lower, Point, Section

_TOLERANCE = 1e-4  # m
_MAX_CONTACT_OFFSET = 0.025  # m
_Size = Annotated[float, Field(ge=0.0005, le=0.5)]


class Box(Section):
    """A box in its part's frame, in metres."""

    centre: Point
    size: tuple[_Size, _Size, _Size]

    def compute_reach(self, y: float, z: float, is_round: bool) -> float:
        """Return the half-width of the narrowest bore along x through (y, z) that takes it."""
        sides = (
            abs(self.centre[1] - y) + self.size[1] / 2,
            abs(self.centre[2] - z) + self.size[2] / 2,
        )
        return math.hypot(*sides) if is_round else max(sides)


class Cylinder(Section):
    """A cylinder in its part's frame, in metres."""

    centre: Point
    axis: Annotated[Literal["x", "y", "z"], Lower]
    diameter: _Size
    length: _Size

    @property
    def size(self) -> tuple[float, ...]:
        """The extents of its bounding box."""
        return tuple(self.length if axis == self.axis else self.diameter for axis in "xyz")

    def compute_reach(self, y: float, z: float, is_round: bool) -> float:
        """Return the half-width of the narrowest bore along x through (y, z) that takes it."""
        if is_round and self.axis == "x":
            return math.dist(self.centre[1:], (y, z)) + self.diameter / 2
        return Box.model_validate({"centre": self.centre, "size": self.size}).compute_reach(
            y, z, is_round
        )


class Bore(Section):
    """The socket's hole, before the level's clearance is added."""

    shape: Annotated[Literal["square", "round"], Lower]
    width: _Size
    depth: _Size
    wall: _Size

    @property
    def is_round(self) -> bool:
        return self.shape == "round"


class Grasp(Section):
    """Where the fingers close, on which width, and how far the hand leans from the mating end."""

    point: Point
    width: _Size
    lean_degrees: Annotated[float, Field(ge=0, le=50)]
    fingers: Annotated[FingerKind, Lower]
    slot: Annotated[int, Field(ge=1, le=SLOT_COUNT)]
    contacts: tuple[Coordinate, Coordinate] | None

    @property
    def gap_range(self) -> tuple[float, float]:
        """The gaps between the pads of the closed and of the open gripper."""
        return Fingers(self.fingers, self.slot).gap_range

    @model_validator(mode="after")
    def _check_width(self) -> Self:
        low, high = Fingers(self.fingers, self.slot).width_range
        if not low <= self.width <= high:
            remedies = [
                f", or set fingers: {fingers.kind} and slot: {fingers.slot}"
                for fingers in ALL_FINGERS
                if fingers.width_range[0] <= self.width <= fingers.width_range[1]
            ]
            raise ValueError(
                f"width is {self.width:.4g}, and {self.fingers} fingers in slot {self.slot} take"
                f" {low:g} to {high:g}: change the width{''.join(remedies[-1:])}"
            )
        if any(abs(x - self.point[0]) > _MAX_CONTACT_OFFSET for x in self.contacts or ()):
            raise ValueError(
                f"contacts must be under the pad: keep them within {_MAX_CONTACT_OFFSET} of point"
            )
        return self


class Fit(Section):
    """How two imported shapes join, in metres."""

    clearance: Annotated[float, Field(gt=0, le=0.05)]
    depth: _Size
    standoff: Annotated[float, Field(ge=0, le=1)]
    symmetry: Annotated[int, Field(ge=0, le=360)]


class Part(Section):
    """The peg, or what both parts have."""

    colour: Colour
    density: Annotated[float, Field(ge=10, le=20_000)]
    shape: Annotated[str, Field(pattern=f"^{shape_files.PREFIX}")] | None
    roll_degrees: Annotated[float, Field(ge=-360, le=360)]
    supports: Annotated[tuple[Coordinate, ...], Field(max_length=8)]
    boxes: Annotated[tuple[Box, ...], Field(max_length=32)]
    cylinders: Annotated[tuple[Cylinder, ...], Field(max_length=32)]
    mate: Point
    grasp: Grasp
    start: Area

    def list_shapes_beyond(self, x: float) -> list[Box | Cylinder]:
        """Return the shapes that extend past `x`."""
        shapes: list[Box | Cylinder] = [*self.boxes, *self.cylinders]
        return [shape for shape in shapes if shape.centre[0] + shape.size[0] / 2 > x]

    @property
    def handles(self) -> list[Box]:
        """The boxes that contain the grasp point and have the grasp's width."""

        def is_handle(box: Box) -> bool:
            sides = zip(self.grasp.point, box.centre, box.size, strict=True)
            inside = all(abs(point - centre) <= size / 2 for point, centre, size in sides)
            return inside and abs(box.size[1] - self.grasp.width) < 1e-3

        return list(filter(is_handle, self.boxes))

    @model_validator(mode="after")
    def _check_grasp(self) -> Self:
        if self.shape:
            return self
        if self.roll_degrees or self.supports:
            raise ValueError("roll_degrees and supports are for a part with a shape: remove them")
        if not self.handles:
            raise ValueError("grasp.point must lie in a box whose size along y is grasp.width")
        lowest = min(
            shape.centre[2] - shape.size[2] / 2 for shape in self.list_shapes_beyond(-math.inf)
        )
        if abs(lowest) > _TOLERANCE:
            raise ValueError(f"its underside is at z = {lowest:.4g}: put it on the table, at 0")
        return self


class Socket(Part):
    """The part with the bore."""

    bore: Bore

    @model_validator(mode="after")
    def _check_bore_is_open(self) -> Self:
        if self.shape:
            return self
        bottom, (_, y, z) = self.mate[0] - self.bore.depth, self.mate
        for shape in self.list_shapes_beyond(bottom + _TOLERANCE):
            gaps = (abs(shape.centre[n] - at) - shape.size[n] / 2 for n, at in ((1, y), (2, z)))
            if max(gaps) < self.bore.width / 2:
                raise ValueError(f"a shape blocks the bore: end it by x = {bottom:.4g}")
        return self


def check_fit(socket: Socket, peg: Part, depth: float, clearance: float) -> None:
    """Raise `ValueError` if the parts cannot be joined to `depth`."""
    (tip, y, z), bore = peg.mate, socket.bore
    if peg.list_shapes_beyond(tip + _TOLERANCE) or not peg.list_shapes_beyond(tip - _TOLERANCE):
        raise ValueError("put peg.mate on the peg's tip, where x is largest")
    tip_width = 2 * max(
        shape.compute_reach(y, z, bore.is_round)
        for shape in peg.list_shapes_beyond(tip - _TOLERANCE)
    )
    if tip_width > bore.width + _TOLERANCE:
        raise ValueError(
            f"the peg needs a {bore.shape} socket.bore.width of {tip_width:.4g} or more"
        )
    shoulders = [
        shape.centre[0] + shape.size[0] / 2
        for shape in peg.list_shapes_beyond(tip - depth)
        if 2 * shape.compute_reach(y, z, bore.is_round) > bore.width + _TOLERANCE
    ]
    if shoulders:
        raise ValueError(
            f"the peg is {tip - max(shoulders):.4g} m long from its tip to the first shape that is"
            f" wider than the bore, and assembly.depth is {depth:.4g}: lengthen the peg, or reduce"
            " assembly.depth"
        )
    if socket.mate[2] < (min_height := bore.width / 2 + clearance + bore.wall) - _TOLERANCE:
        raise ValueError(
            f"the bore reaches under the table: raise socket.mate to z = {min_height:.4g}"
        )
