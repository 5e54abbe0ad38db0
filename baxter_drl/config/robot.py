"""The keys that describe one Baxter."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from baxter_drl.config.section import Point, Section

_Angle = Annotated[float, Field(ge=-3.2, le=3.2)]
_Radius = Annotated[float, Field(ge=0.05, le=0.5)]
JointValues = Annotated[  # one number stands for all 14
    tuple[float, ...],
    Field(min_length=14, max_length=14),
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value] * 14),
]
_MAX_SHIFT = 0.05  # m from the nominal mount
_MAX_ROTATION = 0.1  # rad


class ArmMount(Section):
    """The origin of a `SIDE_torso_arm_mount` joint, in metres and radians."""

    xyz: Point
    rpy: tuple[_Angle, _Angle, _Angle]


_NOMINAL = {
    side: ArmMount(xyz=(0.024645, sign * 0.219645, 0.118588), rpy=(0, 0, sign * 0.7854))
    for side, sign in (("left", 1), ("right", -1))
}


class ArmMounts(Section):
    left: ArmMount
    right: ArmMount

    @model_validator(mode="after")
    def _check_distance_from_nominal(self) -> Self:
        for side, nominal in _NOMINAL.items():
            for key, tolerance in (("xyz", _MAX_SHIFT), ("rpy", _MAX_ROTATION)):
                actual, expected = getattr(getattr(self, side), key), getattr(nominal, key)
                if any(abs(a - b) > tolerance for a, b in zip(actual, expected, strict=True)):
                    raise ValueError(
                        f"{side}.{key} is {list(actual)}, over {tolerance} from Baxter's nominal"
                        f" {list(expected)}: copy the origin of {side}_torso_arm_mount"
                    )
        return self


# The slowest robot that the guard's rules can serve.
DYNAMICS_RANGES = {
    "gains": (0.6, 1.25),
    "lags": (0.0, 0.5),
    "dead_times": (0.0, 0.25),
    "deadbands": (0.0, 0.08),
    "image_latency": (0.0, 0.2),
}


class Dynamics(Section):
    """How each joint follows a velocity command, and how late the images are. In s and rad/s."""

    gains: JointValues
    lags: JointValues
    dead_times: JointValues
    deadbands: JointValues
    image_latency: float

    @model_validator(mode="after")
    def _check_ranges(self) -> Self:
        for key, (low, high) in DYNAMICS_RANGES.items():
            values = getattr(self, key)
            for index, value in enumerate(values if isinstance(values, tuple) else [values]):
                if not low <= value <= high:
                    name = f"{key}[{index}]" if isinstance(values, tuple) else key
                    raise ValueError(f"{name} is {value:g}, and must be from {low:g} to {high:g}")
        return self


class Protections(Section):
    """The onboard controller's parameters, in N and m."""

    squish_force: Annotated[float, Field(ge=5, le=100)]
    block_radii: tuple[_Radius, _Radius, _Radius, _Radius]
    high_speed_radius: _Radius
    torso_radius: _Radius


NOMINAL_ARM_MOUNTS = ArmMounts(**_NOMINAL)  # those of urdf/
