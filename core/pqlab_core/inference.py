"""One figure against another: the ratio, the difference, their 95% intervals and the verdict."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from statistics import fmean, geometric_mean
from typing import Literal

from pydantic import Field

from pqlab_core import stats
from pqlab_core.model import Record
from pqlab_core.stats import Interval
from pqlab_core.units import duration

EQUIVALENCE_MARGIN = 0.02
# Identical code, run minutes apart on a shared machine, can differ by about this much.
UNPAIRED_MARGIN = 0.25
MIN_RUNS = 3

Verdict = Literal["faster", "slower", "equivalent", "no_clear_difference", "not_enough_data"]
Basis = Literal["paired", "run_to_run", "margin", "imported"]
# How a figure follows from its repetitions. A `pooled` one, such as p95, is of all their samples.
Average = Literal["geometric", "arithmetic", "pooled"]
AVERAGE_OF: dict[str, Average] = {"median": "geometric", "mean": "arithmetic", "p95": "pooled"}

VERDICT_WORDS: dict[Verdict, str] = {
    "faster": "faster",
    "slower": "slower",
    "equivalent": "equivalent",
    "no_clear_difference": "no clear difference",
    "not_enough_data": "not enough data",
}
# By whether the figure is a rate.
_DIFFERENCE_FIELDS = {
    False: ("difference_ns", "difference_ci95_ns"),
    True: ("difference_per_second", "difference_ci95_per_second"),
}


@dataclass(frozen=True)
class Estimate:
    """A positive figure, with all that is known of its error."""

    value: float
    interval: Interval | None = None
    # Two estimates with the same one were alternated, so repetitions of equal number are pairs.
    alternation: Hashable | None = None
    repetitions: Mapping[int, float] = field(default_factory=dict)
    average: Average = "geometric"
    # Its values in recent jobs on the same build, which show the variance between jobs.
    runs: Sequence[float] = ()
    # What stands in for that variance when there are too few of them.
    margin: float = UNPAIRED_MARGIN
    # Why its interval cannot support a verdict.
    doubt: str | None = None
    # Another tool's mean, which has no interval.
    imported: bool = False
    is_rate: bool = False

    @property
    def log_half_width(self) -> float | None:
        return max(reach) if (reach := _log_reach(self)) else None


class Ratio(Record):
    ratio: float = Field(description="The contender's figure over the baseline's.")
    ci95: Interval | None
    difference_ns: float | None = Field(
        default=None, description="The contender's time less the baseline's. Null for a rate."
    )
    difference_ci95_ns: Interval | None = None
    difference_per_second: float | None = Field(default=None, description="For a rate.")
    difference_ci95_per_second: Interval | None = None
    verdict: Verdict = Field(description="A longer time and a lower rate are both `slower`.")
    basis: Basis
    explanation: str


class RowComparison(Ratio):
    """One row of a result document against another."""

    row: int = Field(description="A position in `measurements`.")
    baseline: int
    measure: str
    statistic: Literal["median", "mean"]
    mean: Ratio | None = Field(default=None, description="Of a handshake's time, by its mean.")
    p95: Ratio | None = None


def ratio(contender: Estimate, baseline: Estimate) -> Ratio:
    """Paired if the two were alternated, and otherwise widened for what drifts between jobs."""
    value, pairs = contender.value / baseline.value, _pairs(contender, baseline)
    basis: Basis
    if contender.imported or baseline.imported:
        basis, reach = "imported", None
        explanation = "A ratio of means. An imported mean has no interval, so there is no verdict."
    elif pairs:
        basis, reach = "paired", _paired_reach(contender, baseline, pairs)
        explanation = f"Paired: alternated in one job, over {len(pairs)} repetition"
        explanation += "." if len(pairs) == 1 else "s."
        if reach is None and len(pairs) >= stats.MIN_REPETITIONS:
            explanation = "There are too few samples for an interval of this percentile."
    else:
        basis, reach, explanation = _unpaired(contender, baseline)
    interval = reach and (value / math.exp(reach[0]), value * math.exp(reach[1]))
    doubt = contender.doubt or baseline.doubt
    verdict = "not_enough_data" if doubt else verdict_of(interval, contender.is_rate)
    difference, of_difference = _DIFFERENCE_FIELDS[contender.is_rate]
    fields = {
        "ratio": value,
        "ci95": interval,
        difference: contender.value - baseline.value,
        of_difference: interval and _difference(contender, baseline, pairs, interval),
        "verdict": verdict,
        "basis": basis,
        "explanation": doubt or explanation,
    }
    return Ratio.model_validate(fields)


def ratio_of_pairs(pairs: Sequence[tuple[float, float]], average: Average) -> Ratio:
    """Of bare values, each pair a contender's and then a baseline's."""
    mean = geometric_mean if average == "geometric" else fmean
    contender, baseline = (
        Estimate(mean(side), alternation=0, repetitions=dict(enumerate(side)), average=average)
        for side in zip(*pairs, strict=True)
    )
    return ratio(contender, baseline)


def difference_of_shares(contender: tuple[int, int], baseline: tuple[int, int]) -> Interval:
    """Each is a count and its trials. This is Newcombe's (1998) interval, from two of Wilson's."""
    top, bottom = contender[0] / contender[1], baseline[0] / baseline[1]
    (top_low, top_high), (bottom_low, bottom_high) = (
        stats.wilson_interval(share, trials)
        for share, trials in ((top, contender[1]), (bottom, baseline[1]))
    )
    return (
        top - bottom - math.hypot(top - top_low, bottom_high - bottom),
        top - bottom + math.hypot(top_high - top, bottom - bottom_low),
    )


def verdict_of(interval: Interval | None, is_rate: bool = False) -> Verdict:
    if interval is None:
        return "not_enough_data"
    low, high = (1 / interval[1], 1 / interval[0]) if is_rate else interval
    if low >= 1 / (1 + EQUIVALENCE_MARGIN) and high <= 1 + EQUIVALENCE_MARGIN:
        return "equivalent"
    if high < 1:
        return "faster"
    return "slower" if low > 1 else "no_clear_difference"


def added_time(found: Ratio) -> str | None:
    """Such as "adds 4 ms". With no direction it is the bound, and with no verdict null."""
    if found.verdict == "not_enough_data" or not found.difference_ci95_ns:
        return None
    if found.verdict in ("slower", "faster"):
        verb = "adds" if found.verdict == "slower" else "saves"
        return f"{verb} {duration(abs(found.difference_ns or 0))}"
    most = found.difference_ci95_ns[1]
    return f"adds at most {duration(most)}" if most > 0 else "adds nothing"


def _pairs(contender: Estimate, baseline: Estimate) -> list[tuple[float, float]]:
    if contender.alternation is None or contender.alternation != baseline.alternation:
        return []
    others = baseline.repetitions
    return [(own, others[index]) for index, own in contender.repetitions.items() if index in others]


# A reach is how far an interval goes below and above its value, on the log scale.
def _log_reach(side: Estimate) -> Interval | None:
    if side.interval is None or side.interval[0] <= 0:
        return None
    return math.log(side.value / side.interval[0]), math.log(side.interval[1] / side.value)


def _independent_reach(contender: Estimate, baseline: Estimate) -> Interval | None:
    """Zou and Donner's (2008) recovery of variance, which keeps each side's skew."""
    top, bottom = _log_reach(contender), _log_reach(baseline)
    return top and bottom and (math.hypot(top[0], bottom[1]), math.hypot(top[1], bottom[0]))


def _paired_reach(
    contender: Estimate, baseline: Estimate, pairs: list[tuple[float, float]]
) -> Interval | None:
    """Drift that slows both sides of a repetition cancels in that repetition's ratio."""
    if contender.average == "arithmetic":
        # By the delta method, since averaging logs would discount the tail that a mean is for.
        tops, bottoms = (fmean(side) for side in zip(*pairs, strict=True))
        width = stats.half_width([top / tops - bottom / bottoms for top, bottom in pairs])
    else:
        width = stats.half_width([math.log(top / bottom) for top, bottom in pairs])
    if width is None:
        return None
    if contender.average != "pooled":
        return width, width
    # Loss splits times into steps, and a pooled percentile can leap where no repetition's does.
    own = _independent_reach(contender, baseline)
    return own and (max(width, own[0]), max(width, own[1]))


def _unpaired(contender: Estimate, baseline: Estimate) -> tuple[Basis, Interval | None, str]:
    own = _independent_reach(contender, baseline)
    if own is None:
        return "margin", None, "Measured apart, and one side has too few repetitions."
    counts = len(contender.runs), len(baseline.runs)
    if min(counts) >= MIN_RUNS:
        width = _run_to_run_half_width(contender.runs, baseline.runs)
        explanation = "Measured apart: allows for the variance seen over {} and {} runs."
        return "run_to_run", (max(width, own[0]), max(width, own[1])), explanation.format(*counts)
    margin = max(contender.margin, baseline.margin)
    explanation = (
        f"Measured apart, with fewer than {MIN_RUNS} runs a side: the interval is widened by "
        f"{round(100 * margin, 1):g}% for run-to-run variance."
    )
    return "margin", (own[0] + math.log1p(margin), own[1] + math.log1p(margin)), explanation


def _run_to_run_half_width(first: Sequence[float], second: Sequence[float]) -> float:
    """For the log-ratio of one run of each side, given each side's values over several runs."""
    one, other = _log_variance(tuple(first)), _log_variance(tuple(second))
    total = one + other
    if total == 0:
        return 0.0
    # Welch-Satterthwaite degrees of freedom.
    spread = one**2 / (len(first) - 1) + other**2 / (len(second) - 1)
    return stats.t_quantile(round(total**2 / spread, 1)) * math.sqrt(total)


@lru_cache(maxsize=256)
def _log_variance(values: tuple[float, ...]) -> float:
    """Cached, since a comparison sets one baseline's runs against every contender's."""
    return stats.stdev(list(map(math.log, values))) ** 2


def _difference(
    contender: Estimate, baseline: Estimate, pairs: list[tuple[float, float]], ratios: Interval
) -> Interval:
    """It excludes 0 exactly when `ratios` excludes 1, so that one verdict serves both."""
    top, bottom = contender.value, baseline.value
    # What the ratio's bounds mean, whichever side the error lies in.
    low = min(bottom * (ratios[0] - 1), top * (1 - 1 / ratios[0]))
    high = max(bottom * (ratios[1] - 1), top * (1 - 1 / ratios[1]))
    if contender.average == "pooled" or not pairs:
        return low, high
    width = stats.half_width([first - second for first, second in pairs]) or 0
    least, most = top - bottom - width, top - bottom + width
    return least if least * low > 0 else low, most if most * high > 0 else high
