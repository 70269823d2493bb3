"""What a primitives run asks for, and its limits."""

import secrets
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from pqlab_core import catalog
from pqlab_core.errors import InputError
from pqlab_core.model import Name, Request
from pqlab_core.primitives.row import PrimitiveRow

MAX_ITERATIONS = 1_000_000
MAX_SAMPLES = 20_000_000
MAX_ROWS = 2_000
MAX_SECONDS = 86_400
MAX_IMPLEMENTATIONS = 20
MAX_NAMES = 500

DEFAULT_CAP_SECONDS = 20
DEFAULT_CAP_SECONDS_PER_CONTENDER = 1.5


def _catalog_names(names: list[str]) -> list[str]:
    if not names:
        raise InputError("choose at least one algorithm")
    return list(dict.fromkeys(catalog.find(name).name for name in names))


def _distinct(names: list[str]) -> list[str]:
    return list(dict.fromkeys(name.strip().lower() for name in names))


def _within(name: str, limit: int) -> AfterValidator:
    def check(value: float | None) -> float | None:
        if value is not None and not 1 <= value <= limit:
            raise InputError(f"{name} must be from 1 to the limit of {limit:,}")
        return value

    return AfterValidator(check)


class PrimitivesSpec(Request):
    workload: Literal["primitives"] = "primitives"
    algorithms: Annotated[list[str], Field(max_length=MAX_NAMES), AfterValidator(_catalog_names)]
    implementations: Annotated[
        list[Name], Field(max_length=MAX_IMPLEMENTATIONS), AfterValidator(_distinct)
    ] = Field(default=[], description="Empty: the first native library that offers each algorithm.")
    iterations: Annotated[int | None, _within("iterations", MAX_ITERATIONS)] = Field(
        default=None, description="Samples per row. Null: sample until precise or out of time."
    )
    max_seconds: Annotated[float | None, _within("the time cap in seconds", MAX_SECONDS)] = Field(
        default=None, description="The time cap when `iterations` is null."
    )
    seed: int | None = Field(
        default=None, ge=0, lt=2**31, description="Sets the order in which contenders alternate."
    )

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.iterations is not None and self.max_seconds is not None:
            raise InputError("give a fixed number of iterations or a time cap, not both")
        if self.row_count > MAX_ROWS:
            raise InputError(f"this run has {self.row_count:,} rows; the limit is {MAX_ROWS:,}")
        if (samples := self.row_count * (self.iterations or 0)) > MAX_SAMPLES:
            raise InputError(
                f"{self.row_count:,} rows of {self.iterations:,} iterations make {samples:,} "
                f"samples; the limit is {MAX_SAMPLES:,}"
            )
        return self

    @property
    def row_count(self) -> int:
        operations = sum(len(catalog.ALGORITHMS[name].operations) for name in self.algorithms)
        return operations * max(1, len(self.implementations))

    @property
    def title(self) -> str:
        shown, others = self.algorithms[:3], len(self.algorithms) - 3
        return ", ".join(shown) + (f" and {others} more" if others > 0 else "")

    def with_seed(self) -> Self:
        """A stored spec always has a seed, so that its run can be repeated in the same order."""
        return (
            self
            if self.seed is not None
            else self.model_copy(update={"seed": secrets.randbits(31)})
        )

    def position_of(self, row: PrimitiveRow) -> tuple[int, int]:
        """Sorts rows as they were asked for."""
        asked = self.implementations or [row.implementation]
        return self.algorithms.index(row.algorithm), asked.index(row.implementation)

    def time_cap(self, contenders: int) -> float:
        default = max(DEFAULT_CAP_SECONDS, DEFAULT_CAP_SECONDS_PER_CONTENDER * contenders)
        return self.max_seconds or default
