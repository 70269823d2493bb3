"""The ratio of two contenders' times, its interval and its verdict."""

import math
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from pqlab_core import stats
from pqlab_core.catalog import Operation
from pqlab_core.compare.contender import Observation, Statistic
from pqlab_core.model import Record

EQUIVALENCE_MARGIN = 0.02
# Identical code, run minutes apart on a shared machine, can differ by about this much.
UNPAIRED_MARGIN = 0.25
MIN_RUNS = 3

Verdict = Literal["faster", "slower", "equivalent", "no_clear_difference", "not_enough_data"]
Basis = Literal["paired", "run_to_run", "margin", "imported"]


class Ratio(Record):
    ratio: float = Field(description="Contender's time over the baseline's; under 1 is faster.")
    ci95: tuple[float, float] | None
    verdict: Verdict
    basis: Basis
    explanation: str


def ratio_of(
    contender: Observation,
    baseline: Observation,
    history: Sequence[Observation],
    operations: tuple[Operation, ...],
    statistic: Statistic,
) -> Ratio:
    """`history` holds complete observations, and gives the run-to-run variance."""
    ratio = contender.value(operations, statistic) / baseline.value(operations, statistic)
    if contender.has_only_means or baseline.has_only_means:
        explanation = "A ratio of means. An imported mean has no interval, so there is no verdict."
        return _judged(stats.Estimate(ratio, None), "imported", explanation)
    if contender.job_id == baseline.job_id:
        top, bottom = (side.by_repetition(operations, statistic) for side in (contender, baseline))
        if pairs := [(top[index], bottom[index]) for index in top if index in bottom]:
            paired = {"median": stats.paired_ratio_of_medians, "mean": stats.paired_ratio_of_means}
            explanation = f"Paired: alternated in one job, over {len(pairs)} repetition"
            estimate = stats.Estimate(ratio, paired[statistic](pairs).log_half_width)
            return _judged(estimate, "paired", explanation + _plural(len(pairs)))

    sides = [side.estimate(operations, statistic) for side in (contender, baseline)]
    if sides[0].log_half_width is None or sides[1].log_half_width is None:
        explanation = f"Separate jobs, one with fewer than {stats.MIN_REPETITIONS} repetitions."
        return _judged(stats.Estimate(ratio, None), "margin", explanation)

    within = math.hypot(sides[0].log_half_width, sides[1].log_half_width)
    first, second = (
        [run.value(operations, statistic) for run in _same_fingerprint(side, history)]
        for side in (contender, baseline)
    )
    if min(len(first), len(second)) >= MIN_RUNS:
        width = max(within, stats.run_to_run_half_width(first, second))
        explanation = (
            f"Separate jobs: allows for the variance seen over {len(first)} and {len(second)} runs."
        )
        return _judged(stats.Estimate(ratio, width), "run_to_run", explanation)
    explanation = (
        f"Separate jobs, with fewer than {MIN_RUNS} runs a side: the interval is widened by "
        f"{UNPAIRED_MARGIN:.0%} for run-to-run variance."
    )
    return _judged(
        stats.Estimate(ratio, within + math.log1p(UNPAIRED_MARGIN)), "margin", explanation
    )


def verdict_of(interval: tuple[float, float] | None) -> Verdict:
    if interval is None:
        return "not_enough_data"
    low, high = interval
    if low >= 1 / (1 + EQUIVALENCE_MARGIN) and high <= 1 + EQUIVALENCE_MARGIN:
        return "equivalent"
    if high < 1:
        return "faster"
    return "slower" if low > 1 else "no_clear_difference"


def _judged(estimate: stats.Estimate, basis: Basis, explanation: str) -> Ratio:
    return Ratio(
        ratio=estimate.value,
        ci95=estimate.interval,
        verdict=verdict_of(estimate.interval),
        basis=basis,
        explanation=explanation,
    )


def _same_fingerprint(side: Observation, history: Sequence[Observation]) -> list[Observation]:
    contender, build = side.contender, side.build
    return [run for run in history if run.contender == contender and run.build == build]


def _plural(count: int) -> str:
    return "." if count == 1 else "s."
