"""Runs a primitives spec: repetition after repetition, going on without any culprit."""

import random
import time

from pqlab_core.catalog import Operation
from pqlab_core.primitives.spec import PrimitivesSpec
from pqlab_core.protocol import RowUpdate
from pqlab_workers.context import JobContext
from pqlab_workers.libraries.probe import Offer, Prober
from pqlab_workers.machine.load import LoadWatch
from pqlab_workers.machine.suspend import SuspendWatch
from pqlab_workers.primitives.contenders import resolve
from pqlab_workers.primitives.repetition import ContenderError, Repetitions
from pqlab_workers.primitives.rows import GrowingRow
from pqlab_workers.primitives.stopping import PRECISION, FixedIterations, UntilPrecise


def run_primitives(spec: PrimitivesSpec, context: JobContext) -> None:
    context.report(0, "Loading the libraries")
    with Prober(context.settings, context.cancel) as prober:
        offers, refusals = resolve(spec, prober)
    context.on_rows(refusals)
    live = {
        offer: {name: GrowingRow(offer, name) for name in offer.algorithm.operations}
        for offer in offers
    }
    rule = (
        FixedIterations(spec.iterations)
        if spec.iterations
        else UntilPrecise(spec.time_cap(len(offers)))
    )
    repetitions = Repetitions(context, random.Random(spec.seed))
    started, suspend, done, stop_reason = time.monotonic(), SuspendWatch(), 0, None

    def report(within: float) -> None:
        context.report(*rule.progress(done + within, time.monotonic() - started))

    while live and stop_reason is None:
        load = LoadWatch()
        try:
            outcome = repetitions.run(list(live), rule.samples(done), report)
        except ContenderError as error:
            context.on_rows(_failures(live, [error.offer], str(error)))
            continue
        if slept := suspend.reason_to_fail():
            context.on_rows(_failures(live, list(live), slept))
            return
        other_load = load.other_cores_busy()
        for offer, rows in live.items():
            for name, row in rows.items():
                row.add(done, outcome[offer][name], other_load)
        done += 1
        growing = [row for rows in live.values() for row in rows.values()]
        precise = all(row.is_within(PRECISION) for row in growing)
        stop_reason = rule.stop_reason(done, time.monotonic() - started, precise)
        context.on_rows([row.update(context.host, stop_reason) for row in growing])


def _failures(
    live: dict[Offer, dict[Operation, GrowingRow]], culprits: list[Offer], reason: str
) -> list[RowUpdate]:
    """All of a culprit's operations fail, since each one is what proves the others right."""
    return [row.failure(reason) for offer in culprits for row in live.pop(offer).values()]
