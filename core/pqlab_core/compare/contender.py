"""One algorithm on one implementation and machine, as one job measured it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

from pqlab_core import stats
from pqlab_core.catalog import ALGORITHMS, OPERATIONS, Algorithm, Kind, Operation
from pqlab_core.compare.outline import Outline, outline_of
from pqlab_core.inference import AVERAGE_OF, Estimate, Ratio, ratio
from pqlab_core.primitives.row import PrimitiveRow

Statistic = Literal["median", "mean"]
PrimitiveMeasure = Operation | Literal["total", "without_keygen"]
_KINDS = {name: each.kinds for name, each in ALGORITHMS.items()}
_INDEX_AND_TIME = {name: attrgetter("index", f"{name}_ns") for name in ("median", "mean")}


def measures_of(kind: Kind) -> tuple[PrimitiveMeasure, ...]:
    return (*OPERATIONS[kind], "without_keygen", "total")


def default_measure(kind: Kind) -> PrimitiveMeasure:
    """A key exchange makes a key every time. A signing key is made once and kept."""
    return "total" if kind == "kem" else "without_keygen"


def operations_in(measure: PrimitiveMeasure, kind: Kind) -> tuple[Operation, ...]:
    if measure == "total":
        return OPERATIONS[kind]
    if measure == "without_keygen":
        return OPERATIONS[kind][1:]
    return (measure,)


def kinds_with(operations: Iterable[str]) -> list[Kind]:
    """For an algorithm outside the catalog. Key generation alone tells nothing."""
    present = set(operations)
    return [kind for kind, names in OPERATIONS.items() if present.intersection(names[1:])]


class Contender(NamedTuple):
    machine: str
    algorithm_name: str
    implementation: str

    @property
    def key(self) -> str:
        return f"{self.algorithm_name}:{self.implementation}:{self.machine}"

    @property
    def algorithm(self) -> Algorithm | None:
        """Null for an imported one that is outside the catalog."""
        return ALGORITHMS.get(self.algorithm_name)

    @property
    def is_classical(self) -> bool:
        return self.algorithm is not None and self.algorithm.generation == "classical"

    @property
    def strength_bits(self) -> int | None:
        return self.algorithm.strength_bits if self.algorithm else None

    @property
    def identity(self) -> dict[str, Any]:
        """The fields that name it in a result."""
        names = {"algorithm": self.algorithm_name, "implementation": self.implementation}
        return {"key": self.key, "machine": self.machine, **names}

    def on(self, machine: str) -> "Contender":
        return Contender(machine, self.algorithm_name, self.implementation)

    def is_like(self, other: "Contender") -> bool:
        """The same, but for the machine."""
        return self[1:] == other[1:]


@dataclass(slots=True)
class Observation:
    """Never changed once it is made. It is not frozen, since a request makes a thousand."""

    contender: Contender
    job_id: int
    rows: Mapping[Operation, PrimitiveRow]
    run_id: int | None = None
    measurement_ids: dict[Operation, int] | None = None
    provisional: bool = False
    # Its job was cancelled before these rows had all their samples.
    cut_short: bool = False
    # When its job began, in seconds since 1970.
    started: float = 0
    # With these, `rows` is looked into only if this observation is shown.
    given_outlines: Mapping[Operation, Outline] | None = None

    outlines: Mapping[Operation, Outline] = field(init=False)
    build: str = field(init=False)
    has_only_means: bool = field(init=False)
    # A job's number alone would not do, since an old file may be imported late.
    recency: tuple[float, int] = field(init=False)
    _timed: set[Operation] = field(init=False)
    # A comparison sets each figure against several others.
    _estimates: dict[tuple[tuple[Operation, ...], Statistic], Estimate] = field(
        init=False, compare=False, repr=False
    )

    def __post_init__(self) -> None:
        self.outlines = self.given_outlines or {n: outline_of(row) for n, row in self.rows.items()}
        first = next(iter(self.outlines.values()))
        self.build, self.has_only_means = first.build, first.other_tool
        self.recency = self.started, self.job_id
        self._timed = {name for name, each in self.outlines.items() if each.status == "ok"}
        self._estimates = {}

    @property
    def first_row(self) -> PrimitiveRow:
        return next(iter(self.rows.values()))

    def is_of(self, kind: Kind) -> bool:
        return kind in (_KINDS.get(self.contender.algorithm_name) or kinds_with(self.rows))

    def has(self, operations: tuple[Operation, ...]) -> bool:
        return self._timed.issuperset(operations)

    def is_complete(self, kind: Kind) -> bool:
        return self.has(OPERATIONS[kind])

    def value(self, operations: tuple[Operation, ...], statistic: Statistic) -> float:
        total = 0.0
        for name in operations:
            outline = self.outlines[name]
            time = outline.median_ns if statistic == "median" else outline.mean_ns
            assert time is not None
            total += time
        return total

    def estimate(self, operations: tuple[Operation, ...], statistic: Statistic) -> Estimate:
        if known := self._estimates.get((operations, statistic)):
            return known
        value, times = self.value(operations, statistic), _INDEX_AND_TIME[statistic]
        columns = [dict(map(times, self.rows[name].repetitions)) for name in operations]
        shared = sorted(set(columns[0]).intersection(*columns[1:]))
        aligned = [[column[index] for index in shared] for column in columns]
        sums = aligned[0] if len(aligned) == 1 else list(map(sum, zip(*aligned, strict=True)))
        found = self._estimates[operations, statistic] = Estimate(
            value,
            stats.across_repetitions(value, sums),
            alternation=self.job_id,
            repetitions=dict(zip(shared, sums, strict=True)),
            average=AVERAGE_OF[statistic],
            imported=self.has_only_means,
        )
        return found


class History:
    """Complete observations, which give the run-to-run variance of a ratio between two jobs."""

    def __init__(self, observations: Iterable[Observation], statistic: Statistic) -> None:
        self.of = by_contender(observations)
        self.statistic: Statistic = statistic
        self._estimates: dict[tuple[Contender, int, str, tuple[Operation, ...]], Estimate] = {}

    def ratio(
        self, contender: Observation, baseline: Observation, operations: tuple[Operation, ...]
    ) -> Ratio:
        if contender.job_id != baseline.job_id:
            return ratio(*(self._with_runs(each, operations) for each in (contender, baseline)))
        return ratio(*(each.estimate(operations, self.statistic) for each in (contender, baseline)))

    def _with_runs(self, side: Observation, operations: tuple[Operation, ...]) -> Estimate:
        """With the values of its contender's runs on the same build."""
        key = side.contender, side.job_id, side.build, operations
        if key not in self._estimates:
            alike = [run for run in self.of.get(side.contender, ()) if run.build == side.build]
            runs = tuple([run.value(operations, self.statistic) for run in alike])
            self._estimates[key] = replace(side.estimate(operations, self.statistic), runs=runs)
        return self._estimates[key]


def ratio_of(
    contender: Observation,
    baseline: Observation,
    history: Sequence[Observation],
    operations: tuple[Operation, ...],
    statistic: Statistic,
) -> Ratio:
    return History(history, statistic).ratio(contender, baseline, operations)


class _OfContender(Protocol):
    @property
    def contender(self) -> Contender: ...


_Observed = TypeVar("_Observed", bound=_OfContender)


def by_contender(observations: Iterable[_Observed]) -> dict[Contender, list[_Observed]]:
    grouped = defaultdict(list)
    for each in observations:
        grouped[each.contender].append(each)
    return grouped


def observations_of_one_job(rows: Iterable[PrimitiveRow], job_id: int = 0) -> list[Observation]:
    grouped: dict[Contender, dict[Operation, PrimitiveRow]] = defaultdict(dict)
    for row in rows:
        grouped[Contender("here", row.algorithm, row.implementation)][row.operation] = row
    return [Observation(contender, job_id, members) for contender, members in grouped.items()]
