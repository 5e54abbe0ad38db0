"""Reads and validates an evaluation's result.json."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from baxter_drl.errors import UserError
from baxter_drl.evaluation import results

_Count = Annotated[int, Field(ge=0, le=10**9)]
_Seed = Annotated[int, Field(ge=0, le=results.MAX_SEED + results.MAX_EPISODES)]


class _Model(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False)


class _Version(_Model):
    format: int


class SeedRange(_Model):
    """Both ends are inclusive, and None on a robot."""

    first: _Seed | None
    last: _Seed | None


class Conditions(_Model):
    """How a series was run. A key has a default only if some launch omits it."""

    sim: str
    level: str
    rough: bool
    blind: bool
    nudge: bool = False
    unfamiliar: bool = False
    colours: bool = False
    keyboard: bool = False
    shadow: bool = False
    speed: Annotated[float, Field(gt=0, le=1)] = 1.0
    policy: Annotated[str, Field(pattern=r"^[^\x00]*$")]
    policy_sha256: str | None


class Result(Conditions):
    """The keys of result.json that a report uses."""

    episodes: Annotated[_Count, Field(ge=1)]
    successes: _Count
    median_seconds: float | None
    endings: dict[str, _Count]
    complete: bool
    planned_episodes: _Count | None = None
    unconfirmed_verdicts: _Count | None = None
    unconfirmed_successes: _Count = 0
    seeds: SeedRange

    @model_validator(mode="after")
    def _check_counts(self) -> Self:
        counts = sum(self.endings.values()), self.endings.get("assembled", 0)
        if counts != (self.episodes, self.successes):
            raise ValueError("'endings' does not add up to 'episodes' and 'successes'")
        return self


def read_result(path: Path) -> Result:
    """Raises UserError, with the key's name, if a key is missing or has the wrong type."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    try:
        if (version := _Version.model_validate_json(text).format) != results.FORMAT:
            raise UserError(f"{path} has format {version}: update baxter_drl")
        return Result.model_validate_json(text)
    except ValidationError as errors:
        error = errors.errors()[0]
        key = ".".join(map(str, error["loc"]))
        cause = f"key {key!r}: {error['msg']}" if key else error["msg"]
        raise UserError(
            f"{path} is damaged ({cause}): restore it, or move its directory away"
        ) from None
