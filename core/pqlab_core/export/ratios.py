"""Each contender of one result document against its baseline, as a row of a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from pqlab_core.catalog import OPERATIONS
from pqlab_core.compare.build import compare
from pqlab_core.compare.contender import observations_of_one_job, operations_in
from pqlab_core.inference import VERDICT_WORDS, Ratio
from pqlab_core.primitives.row import PrimitiveRow
from pqlab_core.tls import comparisons as handshakes
from pqlab_core.tls.answers import MEASURE_NAMES
from pqlab_core.tls.cell import contender_label, with_stack
from pqlab_core.tls.row import HandshakeRow
from pqlab_core.tls.sweeps import clients_text
from pqlab_core.tls.timing import Statistic
from pqlab_core.units import size_text
from pqlab_core.workloads import ResultDocument

_HandshakeMeasures = list[tuple[handshakes.Measure, Statistic]]
_ALWAYS: _HandshakeMeasures = [("full_handshake", "median"), ("server_cpu", "mean")]
# Most handshakes lose no packet, so loss barely moves the median.
_UNDER_LOSS: _HandshakeMeasures = [("full_handshake", "mean"), ("full_handshake", "p95")]


@dataclass(frozen=True)
class RatioRow:
    algorithm: str
    implementation: str | None
    measure: str
    baseline: str
    time_ns: float
    n: int | None
    # Null for the baseline itself.
    found: Ratio | None
    has_warning: bool
    # The link, payload and clients of a handshake.
    scenario: str | None = None

    @property
    def verdict(self) -> str:
        return VERDICT_WORDS[self.found.verdict] if self.found else "baseline"


def ratio_rows(document: ResultDocument) -> list[RatioRow]:
    return [
        *_of_primitives(document.rows_of(PrimitiveRow)),
        *_of_handshakes(document.rows_of(HandshakeRow)),
    ]


def _of_primitives(rows: Sequence[PrimitiveRow]) -> Iterator[RatioRow]:
    warned = {(row.algorithm, row.implementation) for row in rows if row.warnings}
    observations = observations_of_one_job(row for row in rows if row.repetitions)
    for comparison in (compare(observations, kind) for kind in OPERATIONS):
        if len(comparison.entries) < 2:
            continue
        baseline = next(each for each in comparison.entries if each.key == comparison.baseline)
        for entry in comparison.entries:
            figure = entry.figure(comparison.measure)
            operations = operations_in(comparison.measure, comparison.kind)
            yield RatioRow(
                algorithm=entry.algorithm,
                implementation=entry.implementation,
                measure=f"{' + '.join(operations)} (medians)",
                baseline=f"{baseline.algorithm} ({baseline.implementation})",
                time_ns=figure.value_ns,
                n=figure.n,
                found=figure.versus_baseline,
                has_warning=(entry.algorithm, entry.implementation) in warned,
            )


def _of_handshakes(rows: Sequence[HandshakeRow]) -> Iterator[RatioRow]:
    """Rows of method 1 were not alternated, and have no ratios to print."""
    for scenario in handshakes.scenarios_of(r for r in rows if r.status == "ok" and r.alternation):
        baseline = handshakes.default_baseline(scenario)
        if baseline is None or len(scenario) < 2:
            continue
        measures = _ALWAYS + (_UNDER_LOSS if baseline.link.loss_percent else [])
        for (asked, statistic), row in product(measures, scenario):
            measure = handshakes.nearest_measure(baseline, asked)
            name = f"{statistic} " * handshakes.is_span(measure) + MEASURE_NAMES[measure]
            estimate = handshakes.estimate_of(row, measure, statistic)
            found = handshakes.ratio_of(row, baseline, measure, statistic)
            if estimate and found:
                yield RatioRow(
                    algorithm=contender_label(row.kex, row.sig, None),
                    implementation=row.implementation,
                    measure=name,
                    baseline=baseline.label,
                    time_ns=estimate.value,
                    n=row.completed,
                    found=None if row is baseline else found,
                    has_warning=bool(row.warnings),
                    scenario=_scenario_name(row),
                )


def _scenario_name(row: HandshakeRow) -> str:
    size = row.asked_payload_bytes
    what = row.server or ("SSH" if size is None else size_text(size))
    path = row.target or f"{what} over {row.link_name}"
    return with_stack(f"{path}, {clients_text(row.concurrency)}", row.stack_label)
