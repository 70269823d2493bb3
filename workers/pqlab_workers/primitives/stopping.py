"""When a job has sampled enough."""

from dataclasses import dataclass

from pqlab_core.measurement import StopReason
from pqlab_core.noise import FULL_REPETITIONS
from pqlab_core.stats import MIN_REPETITIONS
from pqlab_workers.primitives.schedule import share

PRECISION = 0.02
MOST_REPETITIONS = 50


@dataclass(frozen=True)
class FixedIterations:
    iterations: int

    @property
    def _repetitions(self) -> int:
        return min(FULL_REPETITIONS, self.iterations)

    def samples(self, repetition: int) -> int | None:
        return share(self.iterations, self._repetitions, repetition)

    def stop_reason(self, done: int, seconds: float, precise: bool) -> StopReason | None:
        return "iterations" if done == self._repetitions else None

    def progress(self, done: float, seconds: float) -> tuple[float, str]:
        fraction = done / self._repetitions
        message = f"Repetition {int(done) + 1} of {self._repetitions}"
        if seconds > 2 and fraction > 0:
            left = seconds / fraction - seconds
            message += f", about {f'{left:.0f} s' if left < 120 else f'{left / 60:.0f} min'} left"
        return fraction, message


@dataclass(frozen=True)
class UntilPrecise:
    cap_seconds: float

    def samples(self, repetition: int) -> int | None:
        return None

    def stop_reason(self, done: int, seconds: float, precise: bool) -> StopReason | None:
        if done >= FULL_REPETITIONS and precise:
            return "precise"
        if done >= MOST_REPETITIONS:
            return "repetition_cap"
        another_would_overrun = seconds + seconds / done > self.cap_seconds
        return "time_cap" if done >= MIN_REPETITIONS and another_would_overrun else None

    def progress(self, done: float, seconds: float) -> tuple[float, str]:
        by_time = min(seconds / self.cap_seconds, done / MIN_REPETITIONS)
        return max(by_time, done / MOST_REPETITIONS), (
            f"Repetition {int(done) + 1}, until medians are within {PRECISION:.0%} "
            f"or {self.cap_seconds:.0f} s have passed"
        )
