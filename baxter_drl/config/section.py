"""What every section of the configuration shares."""

import difflib
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

Lower = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Coordinate = Annotated[float, Field(ge=-3, le=3)]
Length = Annotated[float, Field(gt=0, le=3)]
Point = tuple[Coordinate, Coordinate, Coordinate]
Colour = tuple[Fraction, Fraction, Fraction]


class Section(BaseModel):
    """An immutable, hashable group of keys that refuses any key it does not know."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys_and_flags(cls, values: Any) -> Any:
        for key, value in values.items() if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                close = difflib.get_close_matches(str(key), cls.model_fields, n=1)
                remedy = (
                    f"did you mean '{close[0]}'?" if close else f"use {', '.join(cls.model_fields)}"
                )
                raise ValueError(f"unknown key '{key}': {remedy}")
            if isinstance(value, bool) and cls.model_fields[key].annotation is not bool:
                raise ValueError(
                    f"'{key}' is no boolean: replace {str(value).lower()} with a value"
                )
        return values


class Area(Section):
    """A rectangle along x and y, in metres."""

    centre: tuple[Coordinate, Coordinate]
    size: tuple[NonNegative, NonNegative]

    @property
    def corners(self) -> list[tuple[float, float]]:
        """The x and y of the four corners, in metres."""
        (x, y), (length, width) = self.centre, self.size
        return [(x + i * length / 2, y + j * width / 2) for i in (-1, 1) for j in (-1, 1)]
