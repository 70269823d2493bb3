"""Runs a primitives spec: timing, then memory and energy."""

import random
from collections.abc import Callable, Iterable, Sequence
from itertools import count

from pqlab_core.catalog import ALGORITHMS
from pqlab_core.measurement import StopReason
from pqlab_core.noise import FULL_REPETITIONS
from pqlab_core.primitives.spec import PrimitivesSpec
from pqlab_workers.context import JobContext
from pqlab_workers.libraries.probe import Offer, Prober
from pqlab_workers.machine.cores import LoadWatch
from pqlab_workers.machine.suspend import SuspendWatch
from pqlab_workers.primitives import resource_passes
from pqlab_workers.primitives.contenders import resolve
from pqlab_workers.primitives.repetition import Repetitions, has_slow_keys
from pqlab_workers.primitives.rows import GrowingRow
from pqlab_workers.sampling.loop import VoidRepetitionError, sample
from pqlab_workers.sampling.schedule import share
from pqlab_workers.sampling.stopping import FixedRepetitions, StoppingRule, UntilPrecise

PRECISION = 0.02
# A job with more contenders than this shortens its first repetition, to show its rows sooner.
_MANY_CONTENDERS, _FIRST_STEADY_SHARE = 8, 1 / 3
# Of the progress bar, where an energy pass follows the timing and where none does.
_TIMING_SHARE_BEFORE_ENERGY, _TIMING_SHARE = 0.5, 0.98


def run_primitives(spec: PrimitivesSpec, context: JobContext) -> None:
    context.report(0, "Loading the libraries")
    with Prober(context.settings, context.cancel) as prober:
        offers, refusals = resolve(spec.measured, spec.implementations, prober)
    context.on_rows(refusals)
    experiment = _Experiment(spec, context, offers)
    sample(experiment, experiment.rule, experiment.report, context.monitor.cool_down)
    experiment.measure_memory()
    if context.monitor.energy_seconds:
        experiment.measure_energy()


class _Experiment:
    def __init__(self, spec: PrimitivesSpec, context: JobContext, offers: list[Offer]) -> None:
        self._context = context
        self._live = {
            offer: {name: GrowingRow(offer, name) for name in offer.algorithm.operations}
            for offer in offers
        }
        self._iterations = spec.iterations
        self._fixed = min(FULL_REPETITIONS, spec.iterations or FULL_REPETITIONS)
        self.rule: StoppingRule = (
            FixedRepetitions(self._fixed)
            if spec.iterations
            else UntilPrecise(spec.time_cap(len(offers)), f"medians are within {PRECISION:.0%}")
        )
        self._repetitions = Repetitions(context, random.Random(spec.seed))
        self._went_ahead: list[Offer] = []
        self._stop_reason: StopReason | None = None
        has_sensor = context.monitor.energy_seconds
        self._timing_share = _TIMING_SHARE_BEFORE_ENERGY if has_sensor else _TIMING_SHARE

    @property
    def contenders(self) -> list[Offer]:
        return list(self._live)

    def report(self, fraction: float, message: str) -> None:
        self._context.report(self._timing_share * fraction, message)

    def repeat(self, index: int, report: Callable[[float], None]) -> None:
        # After a void repetition, those that went ahead have this one already.
        waiting = [offer for offer in self._live if index > 0 or offer not in self._went_ahead]
        quick = [offer for offer in waiting if not has_slow_keys(offer)]
        if index == 0 and len(waiting) > max(len(quick), _MANY_CONTENDERS) and quick:
            # A large job shows its first rows before it waits for RSA's primes.
            self._alternate(quick, index, lambda _: report(0), _FIRST_STEADY_SHARE)
            self._went_ahead = quick
            self._deliver(quick)
            waiting = list(filter(has_slow_keys, waiting))
        if waiting:
            self._alternate(waiting, index, report)

    def _alternate(
        self,
        offers: list[Offer],
        index: int,
        report: Callable[[float], None],
        steady_share: float = 1,
    ) -> None:
        load, samples = (
            LoadWatch(),
            self._iterations and share(self._iterations, self._fixed, index),
        )
        with self._context.monitor.window(f"Repetition {index + 1}") as window:
            timings = self._repetitions.run(offers, samples, report, steady_share)
            other_load = load.other_cores_busy()
        for offer in offers:
            rows = self._live[offer]
            for name, row in rows.items():
                row.add(index, timings[offer][name], other_load, window)
                if "sign" in rows and offer.algorithm.name not in ALGORITHMS:
                    row.note_signatures(timings[offer]["sign"])

    def drop(self, culprits: Sequence[Offer], reason: str) -> None:
        """All of a culprit's operations fail, since each one is what proves the others right."""
        rows = [row for offer in culprits for row in self._live.pop(offer).values()]
        self._context.on_rows([row.failure(reason) for row in rows])

    def is_precise(self) -> bool:
        return all(row.is_within(PRECISION) for row in self._rows(self._live))

    def deliver(self, stop_reason: StopReason | None) -> None:
        self._stop_reason = stop_reason
        self._deliver(self._live)

    def measure_memory(self) -> None:
        if not self._live:
            return
        self._context.report(self._timing_share, "Measuring memory")
        costs = {offer: self._repetitions.costs[offer] for offer in self._live}
        with self._context.monitor.window("Peak stack and heap", "memory"):
            for offer, peaks in resource_passes.peak_memory(costs, self._context).items():
                for name, row in self._live[offer].items():
                    row.memory = peaks[name]
        self._deliver(self._live)

    def measure_energy(self) -> None:
        context, total, begun = self._context, len(self._rows(self._live)), count()

        def report(label: str) -> None:
            fraction = self._timing_share + (1 - self._timing_share) * next(begun) / total
            context.report(fraction, f"Measuring energy, {label}")

        if self._live:
            context.monitor.measure_idle()
        for offer, rows in list(self._live.items()):
            suspend = SuspendWatch()
            try:
                loops = resource_passes.energy_loops(
                    offer, self._repetitions.costs[offer], context, report
                )
            except VoidRepetitionError as error:
                self.drop([offer], str(error))
                continue
            slept = suspend.reason_to_fail()
            for name, row in rows.items():
                row.looped = loops[name]
                if slept:
                    loops[name][0].power, loops[name][0].why_no_power = (
                        None,
                        f"{slept.capitalize()}.",
                    )
            self._deliver([offer])

    def _rows(self, offers: Iterable[Offer]) -> list[GrowingRow]:
        return [row for offer in offers for row in self._live[offer].values()]

    def _deliver(self, offers: Iterable[Offer]) -> None:
        updates = [row.update(self._context, self._stop_reason) for row in self._rows(offers)]
        self._context.on_rows(updates)
