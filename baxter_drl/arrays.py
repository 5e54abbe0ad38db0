"""The array type, and dataclasses of arrays that share a leading batch axis."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
T = TypeVar("T")


def select_by_prefix(values: Mapping[str, T], prefix: str) -> dict[str, T]:
    """Return the `values` whose names start with `prefix`, with it removed from their names."""
    return {name.removeprefix(prefix): values[name] for name in values if name.startswith(prefix)}


@dataclasses.dataclass(frozen=True)
class ArrayBatch:
    """Base class of a dataclass in which every field has one row for each environment."""

    @classmethod
    def stack_rows(cls, rows: Sequence[Self]) -> Self:
        """Return the batch of `rows`, which have no batch axis."""
        return cls(
            **{name: np.array([getattr(row, name) for row in rows]) for name in vars(rows[0])}
        )

    def __getitem__(self, indices: int | Array) -> Self:
        """Return the rows at `indices`. An integer index removes the batch axis."""
        return type(self)(**{name: values[indices] for name, values in vars(self).items()})

    def set_rows(self, indices: Array, source: Self) -> None:
        """Overwrite the rows at `indices` with the rows of `source`, in place."""
        for name, values in vars(self).items():
            values[indices] = getattr(source, name)
