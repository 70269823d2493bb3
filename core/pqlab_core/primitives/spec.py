"""What a primitives run asks for, and its limits."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from pqlab_core import catalog
from pqlab_core.catalog.own import OwnAlgorithms
from pqlab_core.errors import InputError
from pqlab_core.model import Name
from pqlab_core.spec import RowKey, WorkloadSpec, find_in_spec, own_algorithms_field, within

MAX_ITERATIONS = 1_000_000
MAX_SAMPLES = 20_000_000
MAX_ROWS = 2_000
MAX_SECONDS = 86_400
MAX_IMPLEMENTATIONS = 20
MAX_NAMES = 500

DEFAULT_CAP_SECONDS = 19
DEFAULT_CAP_SECONDS_PER_CONTENDER = 0.8


def _known_names(names: list[str], spec: ValidationInfo) -> list[str]:
    return list(dict.fromkeys(find_in_spec(name, spec).name for name in names))


def _distinct(names: list[str]) -> list[str]:
    return list(dict.fromkeys(name.strip().lower() for name in names))


class PrimitivesSpec(WorkloadSpec):
    may_name_own = ("algorithms",)

    workload: Literal["primitives"] = "primitives"
    own_algorithms: OwnAlgorithms = own_algorithms_field()
    algorithms: Annotated[list[str], Field(max_length=MAX_NAMES), AfterValidator(_known_names)]
    other_algorithms: list[Name] = Field(
        default_factory=list,
        exclude_if=lambda names: not names,
        description="Those of an import that are outside the catalog. They are never measured.",
    )
    implementations: Annotated[
        list[Name], Field(max_length=MAX_IMPLEMENTATIONS), AfterValidator(_distinct)
    ] = Field(default=[], description="Empty: the first native library that offers each algorithm.")
    iterations: Annotated[int | None, within("iterations", MAX_ITERATIONS)] = Field(
        default=None, description="Samples per row. Null: sample until precise or out of time."
    )
    max_seconds: Annotated[float | None, within("the time cap in seconds", MAX_SECONDS)] = Field(
        default=None, description="The time cap when `iterations` is null."
    )

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if not self.algorithms and not self.other_algorithms:
            raise InputError("choose at least one algorithm", "algorithms")
        if self.iterations is not None and self.max_seconds is not None:
            raise InputError("give a fixed number of iterations or a time cap, not both")
        if (rows := self.row_count) > MAX_ROWS:
            raise InputError(f"this run has {rows:,} rows; the limit is {MAX_ROWS:,}")
        if (samples := rows * (self.iterations or 0)) > MAX_SAMPLES:
            raise InputError(
                f"{rows:,} rows of {self.iterations:,} iterations make {samples:,} "
                f"samples; the limit is {MAX_SAMPLES:,}"
            )
        return self

    @property
    def measured(self) -> list[catalog.Algorithm]:
        return [catalog.find(name, self.own_algorithms) for name in self.algorithms]

    @property
    def row_count(self) -> int:
        operations = sum(len(each.operations) for each in self.measured)
        return operations * max(1, len(self.implementations))

    def row_keys(self) -> set[RowKey]:
        return {
            (algorithm.name, operation, implementation)
            for algorithm in self.measured
            for operation in algorithm.operations
            for implementation in self.implementations or [""]
        }

    def key_of(self, row: Any) -> RowKey:
        return row.algorithm, row.operation, row.implementation if self.implementations else ""

    @property
    def title(self) -> str:
        names = self.algorithms + self.other_algorithms
        shown, others = names[:3], len(names) - 3
        return ", ".join(shown) + (f" and {others} more" if others > 0 else "")

    @property
    def needed_implementations(self) -> list[str]:
        return self.implementations

    def check_measurable(self) -> None:
        if not self.algorithms:
            raise InputError("none of these algorithms is in the catalog, so none can be measured")

    def position_of(self, row: Any) -> tuple[int, ...]:
        asked = self.implementations or [row.implementation]
        names = self.algorithms + self.other_algorithms
        return names.index(row.algorithm), asked.index(row.implementation)

    def time_cap(self, contenders: int) -> float:
        default = max(DEFAULT_CAP_SECONDS, DEFAULT_CAP_SECONDS_PER_CONTENDER * contenders)
        return self.max_seconds or default
