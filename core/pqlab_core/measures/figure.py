"""One of our figures, with what is known of its error, and the ratio of two."""

from dataclasses import dataclass, field, replace
from typing import Literal

from pqlab_core import inference
from pqlab_core.inference import Estimate
from pqlab_core.measurement import Evidence
from pqlab_core.stats import Interval

# `unmeasurable` is the machine's doing. `not_measured` is the size's, the budget's or a fault's.
Gap = Literal["unmeasurable", "not_measured", "pending"]
NO_INTERVAL = "It has no confidence interval, so it cannot decide the claim."


class NoFigureError(Exception):
    def __init__(self, gap: Gap, reason: str) -> None:
        super().__init__(reason)
        self.gap = gap


@dataclass(frozen=True)
class StudyFigure:
    value: float | None
    interval: Interval | None = None
    evidence: Evidence = "measured"
    whole: bool = False
    # Why its interval, if it has one, cannot decide a claim.
    doubt: str | None = None
    notes: tuple[str, ...] = ()
    # The lower whisker, the three quartiles and the upper whisker.
    box: tuple[float, ...] | None = None
    # For a time, which may be paired with another.
    estimate: Estimate | None = field(default=None, repr=False)

    @property
    def is_exact(self) -> bool:
        return self.interval == (self.value, self.value)


def exact(value: float, evidence: Evidence = "measured") -> StudyFigure:
    return StudyFigure(value, (value, value), evidence, whole=True)


def ratio(top: StudyFigure, bottom: StudyFigure) -> StudyFigure:
    if top.value is None or not bottom.value:
        raise NoFigureError("not_measured", "The figure to divide by is zero.")
    value = top.value / bottom.value
    result = StudyFigure(
        value,
        evidence=bottom.evidence if top.evidence == "measured" else top.evidence,
        doubt=top.doubt or bottom.doubt,
        notes=tuple(dict.fromkeys((*top.notes, *bottom.notes))),
    )
    if top.is_exact and bottom.is_exact:
        return replace(result, interval=(value, value))
    if value <= 0:
        return result
    found = inference.ratio(
        top.estimate or Estimate(top.value, top.interval),
        bottom.estimate or Estimate(bottom.value, bottom.interval),
    )
    unsupported = found.ci95 and found.verdict == "not_enough_data"
    doubt = found.explanation if unsupported else result.doubt
    return replace(result, interval=found.ci95, doubt=doubt)


def timed(estimate: Estimate, notes: tuple[str, ...]) -> StudyFigure:
    return StudyFigure(estimate.value, estimate.interval, notes=notes, estimate=estimate)
