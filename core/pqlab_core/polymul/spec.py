"""What a polynomial multiplication run asks for, and its limits."""

from itertools import product
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from pqlab_core.errors import InputError
from pqlab_core.polymul import methods as known
from pqlab_core.polymul.rules import RuleTable
from pqlab_core.spec import RowKey, WorkloadSpec, within

MAX_ROWS = 2_000
MAX_REPETITIONS = 50
MAX_ROW_REPETITIONS = 20_000
MAX_ITERATIONS = 100_000
MAX_SAMPLES = 10_000_000


def _sorted_set(name: str) -> AfterValidator:
    def check(values: list[int]) -> list[int]:
        if not values:
            raise InputError(f"choose at least one {name}")
        return sorted(set(values))

    return AfterValidator(check)


def _spelt_our_way(name: Any) -> Any:
    return known.find_method(name) if isinstance(name, str) else name


def _in_our_order(chosen: list[known.Method]) -> list[known.Method]:
    if not chosen:
        raise InputError("choose at least one method")
    return [method for method in known.METHODS if method in chosen]


Degree = Annotated[int, within("a degree", known.MAX_DEGREE, least=known.MIN_DEGREE)]
Load = Annotated[int, within("a load in percent", known.MAX_LOAD_PERCENT, least=0)]
Threads = Annotated[
    int, within("the threads of a pool", known.MAX_THREADS, least=known.MIN_THREADS)
]
Core = Annotated[int, within("a core's number", known.MAX_CORE, least=0)]
_FEW = Field(max_length=MAX_ROWS, fail_fast=True)


class PolymulSpec(WorkloadSpec):
    workload: Literal["polymul"] = "polymul"
    degrees: Annotated[list[Degree], _FEW, _sorted_set("degree")] = list(known.DEFAULT_DEGREES)
    methods: Annotated[
        list[Annotated[known.Method, BeforeValidator(_spelt_our_way)]],
        _FEW,
        AfterValidator(_in_our_order),
    ] = list(known.FIXED_METHODS)
    loads: Annotated[list[Load], _FEW, _sorted_set("load")] = [0]
    threads: Annotated[list[Threads], _FEW, _sorted_set("pool size")] | None = Field(
        default=None, description="Pool sizes, the caller included. Null: every core, up to 7."
    )
    load_cores: Annotated[list[Core], _FEW, _sorted_set("core to load")] | None = Field(
        default=None, description="Null: every core but the one that is kept free."
    )
    iterations: Annotated[int | None, within("iterations", MAX_ITERATIONS)] = Field(
        default=None, description="Samples per row. Null: as many as fit in short blocks."
    )
    repetitions: Annotated[int, within("repetitions", MAX_REPETITIONS, least=3)] = Field(
        default=known.DEFAULT_REPETITIONS,
        description="Fresh processes. More of them narrow the intervals.",
    )
    rules: RuleTable | None = Field(
        default=None, description="For `auto`. Null: fitted in a short pass before the run."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.rules and "auto" not in self.methods:
            raise InputError("only the method `auto` follows rules; add it to the methods")
        if self.row_count > MAX_ROWS:
            raise InputError(f"this run has {self.row_count:,} rows; the limit is {MAX_ROWS:,}")
        if self.repetitions > (most := MAX_ROW_REPETITIONS // self.row_count):
            raise InputError(f"with {self.row_count:,} rows, the limit is {most} repetitions")
        if (samples := self.row_count * (self.iterations or 0)) > MAX_SAMPLES:
            raise InputError(f"this run takes {samples:,} samples; the limit is {MAX_SAMPLES:,}")
        return self

    @property
    def row_count(self) -> int:
        pools = len(self.threads) if self.threads else 1
        contenders = sum(pools if uses_pool(method) else 1 for method in self.methods)
        return contenders * len(self.degrees) * len(self.loads)

    def row_keys(self) -> set[RowKey]:
        return {
            (method, degree, load, threads)
            for method, degree, load in product(self.methods, self.degrees, self.loads)
            for threads in (self.threads if self.threads and uses_pool(method) else [None])
        }

    def key_of(self, row: Any) -> RowKey:
        threads = row.threads if self.threads and uses_pool(row.method) else None
        return row.method, row.degree, row.load_percent, threads

    @property
    def title(self) -> str:
        first, last = self.degrees[0], self.degrees[-1]
        joiner = "and" if len(self.degrees) == 2 else "to"
        degrees = f"degree {first}" if first == last else f"degrees {first} {joiner} {last}"
        return f"Polynomial multiplication at {degrees}" + (" under load" * any(self.loads))

    def position_of(self, row: Any) -> tuple[int, ...]:
        return row.degree, row.load_percent, known.METHODS.index(row.method), row.threads


def uses_pool(method: known.Method) -> bool:
    return method == "auto" or known.is_parallel(method)
