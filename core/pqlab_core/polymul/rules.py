"""The orchestrator's rule table: degree, free cores and load give a method."""

from itertools import pairwise
from typing import Annotated, Self

from pydantic import Field, model_validator

from pqlab_core.errors import InputError
from pqlab_core.model import Request
from pqlab_core.polymul.methods import MAX_DEGREE, MAX_THREADS, FixedMethod, is_parallel
from pqlab_core.spec import within

DEFAULT_HYSTERESIS = 5
MAX_HYSTERESIS = 25


class RuleStep(Request):
    from_load: Annotated[int, within("a load threshold", 100, least=0)]
    method: FixedMethod


class RuleBand(Request):
    """Holds from its degree up to the next band's, and likewise for its free cores."""

    free_cores: Annotated[int, within("free cores", MAX_THREADS)]
    from_degree: Annotated[int, within("a degree threshold", MAX_DEGREE)]
    steps: list[RuleStep] = Field(min_length=1, max_length=101)

    @model_validator(mode="after")
    def _check(self) -> Self:
        loads = [step.from_load for step in self.steps]
        if loads[0] != 0 or any(low >= high for low, high in pairwise(loads)):
            raise InputError(
                f"from degree {self.from_degree:,}, the load thresholds must start at 0 and rise"
            )
        if self.free_cores == 1 and any(is_parallel(step.method) for step in self.steps):
            raise InputError("a parallel method needs two free cores or more")
        return self

    def method_at(self, load: float) -> FixedMethod:
        return next(step.method for step in reversed(self.steps) if step.from_load <= load)


class RuleTable(Request):
    """The load is that of the helpers' cores, in percent. The caller's own core is kept free."""

    hysteresis_percent: Annotated[int, within("the hysteresis", MAX_HYSTERESIS, least=0)] = Field(
        default=DEFAULT_HYSTERESIS,
        description="A method in use stays until the load is this far past its threshold.",
    )
    bands: list[RuleBand] = Field(min_length=1, max_length=1000)

    @model_validator(mode="after")
    def _check(self) -> Self:
        keys = [(band.free_cores, band.from_degree) for band in self.bands]
        if any(low >= high for low, high in pairwise(keys)):
            raise InputError("the degree thresholds must rise, with bands in order of free cores")
        for cores in {1} | {cores for cores, _ in keys}:
            if (cores, 1) not in keys:
                raise InputError(f"the table needs a band from degree 1 for free_cores = {cores}")
        return self

    def band_for(self, degree: int, free_cores: int) -> RuleBand:
        cores = max(band.free_cores for band in self.bands if band.free_cores <= free_cores)
        own = (band for band in reversed(self.bands) if band.free_cores == cores)
        return next(band for band in own if band.from_degree <= degree)

    def choose(
        self, degree: int, free_cores: int, load: float, current: FixedMethod | None = None
    ) -> FixedMethod:
        band = self.band_for(degree, free_cores)
        ends = [step.from_load for step in band.steps[1:]] + [101]
        for step, end in zip(band.steps, ends, strict=True):
            # Otherwise a threshold near 0 or 100 could be crossed one way only.
            low = step.from_load - self.hysteresis_percent
            high = end + self.hysteresis_percent
            if step.method == current and low <= load < high and 0 < load < 100:
                return step.method
        return band.method_at(load)
