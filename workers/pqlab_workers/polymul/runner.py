"""Runs a polymul spec: repetition after repetition, going on without any culprit."""

import hashlib
import random
from collections.abc import Iterable
from dataclasses import replace

from pqlab_core import __version__
from pqlab_core.host import Build
from pqlab_core.measurement import StopReason
from pqlab_core.polymul.fitting import fit
from pqlab_core.polymul.methods import FIXED_METHODS, Method
from pqlab_core.polymul.row import blank_row
from pqlab_core.polymul.rules import RuleTable
from pqlab_core.polymul.spec import PolymulSpec, uses_pool
from pqlab_core.protocol import RowUpdate
from pqlab_workers.context import JobContext
from pqlab_workers.engine import engine_path
from pqlab_workers.machine.suspend import SuspendWatch
from pqlab_workers.polymul.placement import Placement, place
from pqlab_workers.polymul.repetition import CulpritError, Repetitions
from pqlab_workers.polymul.rows import GrowingRow
from pqlab_workers.primitives.schedule import share

FITTING_REPETITIONS = 3
_FITTED_HERE = "No rule table was given, so auto follows one fitted on these degrees and loads."


def run_polymul(spec: PolymulSpec, context: JobContext) -> None:
    placement = place(spec)
    live, refusals = _rows(spec, spec.methods, placement)
    context.on_rows(refusals)
    repetitions = Repetitions(context, placement, random.Random(spec.seed), spec.rules)
    if spec.rules is None and (autos := [each for each in live if each.row.method == "auto"]):
        repetitions = replace(repetitions, rules=_fitted(spec, repetitions))
        for growing in autos:
            growing.row.notes.append(_FITTED_HERE)
    total = min(spec.repetitions, spec.iterations or spec.repetitions)
    done, suspend = 0, SuspendWatch()
    last_reason: StopReason = "iterations" if spec.iterations else "repetition_cap"

    def report(within: float) -> None:
        context.report((done + within) / total, f"Repetition {done + 1} of {total}")

    while live and done < total:
        try:
            repetitions.run(live, spec.iterations and share(spec.iterations, total, done), report)
        except CulpritError as error:
            context.on_rows([each.without_time("failed", str(error)) for each in error.rows])
            live = [each for each in live if each not in error.rows]
            continue
        if slept := suspend.reason_to_fail():
            context.on_rows([each.without_time("failed", slept) for each in live])
            return
        done += 1
        stop_reason = last_reason if done == total else None
        context.on_rows([each.update(context.host, stop_reason) for each in live])


def _rows(
    spec: PolymulSpec, methods: Iterable[Method], placement: Placement
) -> tuple[list[GrowingRow], list[RowUpdate]]:
    """The rows that this machine can measure, and the refusals of the rest."""
    sha256 = hashlib.sha256(engine_path().read_bytes()).hexdigest()
    build = Build(library="pqlab-engine", version=__version__, sha256=sha256)
    contenders = [
        (method, threads)
        for method in methods
        for threads in (placement.pools if uses_pool(method) else [1])
    ]
    live, refusals = [], []
    for degree in spec.degrees:
        for load in spec.loads:
            for method, wanted in contenders:
                alone = method == "auto" and len(placement.cores) == 1 and not spec.threads
                threads = 1 if alone else wanted
                growing = GrowingRow(
                    blank_row(method, degree, threads, load, len(placement.loaded))
                )
                growing.row.build = build
                if obstacle := placement.obstacle(threads, load):
                    refusals.append(growing.without_time("unsupported", obstacle))
                else:
                    live.append(growing)
    return live, refusals


def _fitted(spec: PolymulSpec, repetitions: Repetitions) -> RuleTable | None:
    """From a pass of its own, so that `auto` is not judged on the samples that it learnt from."""
    context, done = repetitions.context, 0
    rows, _ = _rows(spec, FIXED_METHODS, repetitions.placement)
    while rows and done < FITTING_REPETITIONS:
        try:
            repetitions.run(rows, None, lambda _: context.report(0, "Fitting the rules for auto"))
            done += 1
        except CulpritError as error:
            rows = [each for each in rows if each not in error.rows]
    return fit(each.summarised(context.host) for each in rows)
