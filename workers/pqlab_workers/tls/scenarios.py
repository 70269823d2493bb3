"""Runs a spec of handshakes scenario by scenario, within its time budget."""

import random
import time
from collections.abc import Callable
from contextlib import closing

from pqlab_core.protocol import RowUpdate
from pqlab_core.tls import estimate
from pqlab_core.tls.cell import Cell, Scenario
from pqlab_core.tls.handshake_spec import HandshakeSpec
from pqlab_core.units import span_text
from pqlab_workers.context import JobContext
from pqlab_workers.sampling.loop import sample
from pqlab_workers.sampling.stopping import FixedRepetitions, StoppingRule, UntilPrecise
from pqlab_workers.tls.blank_rows import blank_row
from pqlab_workers.tls.experiment import PRECISION, Lab, ScenarioExperiment
from pqlab_workers.tls.peer import RemoteServer
from pqlab_workers.tls.plans import Plans
from pqlab_workers.tls.repetition import Counterpart
from pqlab_workers.tls.rows import without_figures
from pqlab_workers.tls.telemetry import RunSensors


def announce(spec: HandshakeSpec, context: JobContext) -> None:
    plan = estimate.estimate(spec)
    size = f"{plan.cells} cell{'s' * (plan.cells > 1)} in about {span_text(plan.seconds)}"
    skipping = f" ({len(plan.over_budget)} over the time budget)" if plan.over_budget else ""
    context.report(0, f"Running {size}{skipping}")


def run_scenarios(
    spec: HandshakeSpec,
    context: JobContext,
    plans: Plans,
    counterpart: Counterpart,
    remote: RemoteServer | None,
) -> None:
    sensors = RunSensors(
        context.monitor, remote.sensors if remote else None, spec.network == "target"
    )
    lab = Lab(
        spec, context, plans, counterpart, sensors, random.Random(spec.seed), time.monotonic()
    )
    _run_within_budget(lab, estimate.estimate(spec).seconds)
    if remote:
        remote.dismiss()


def _run_within_budget(lab: Lab, expected_seconds: float) -> None:
    spec, context = lab.spec, lab.context
    scenarios = [[cell for cell in each if _is_due(cell, lab)] for each in spec.scenarios()]
    numbers = {cell: number for number, each in enumerate(scenarios, 1) for cell in each}
    # Progress goes by expected time, and what a resumed job has kept counts as done.
    ahead = sum(estimate.scenario_seconds(each, spec) for each in scenarios)
    total = max(expected_seconds, 1e-9)
    done = max(0.0, total - ahead)
    for measured, skipped in estimate.within_budget(scenarios, spec, lambda: lab.seconds_left):
        _skip(skipped, measured, lab)
        if not measured:
            continue
        seconds = estimate.scenario_seconds(measured, spec)
        ahead -= seconds
        # A log keeps what comes before the first comma.
        where = measured[0].scenario_label.replace(", ", " / ")
        title = f"Scenario {numbers[measured[0]]} of {len(scenarios)}: {where}"
        _measure(measured, lab, _reporter(context, title, done / total, seconds / total), ahead)
        done += seconds


def _measure(cells: Scenario, lab: Lab, report: Callable[[float, str], None], ahead: float) -> None:
    """`ahead` is the time that later scenarios need, which no extra precision may take."""
    report(0, "Trying its algorithms")
    experiment = ScenarioExperiment(lab, cells)
    rule: StoppingRule = FixedRepetitions(experiment.repetitions)
    if lab.spec.samples_until_precise(cells[0]):
        cap = max(1, min(estimate.precision_seconds(cells), lab.seconds_left - 2 * ahead))
        goal = f"ratios are within {PRECISION:.0%}"
        rule = UntilPrecise(cap, goal, experiment.repetitions, "repetition_cap")
    with closing(experiment):
        sample(experiment, rule, report, lab.sensors.cool_down)
    experiment.add_telemetry(lambda message: report(1, message))


def _reporter(
    context: JobContext, title: str, start: float, length: float
) -> Callable[[float, str], None]:
    def report(fraction: float, message: str) -> None:
        context.report(start + length * fraction, f"{title}, {message[0].lower()}{message[1:]}")

    return report


def _is_due(cell: Cell, lab: Lab) -> bool:
    """Refuses it, if its stack cannot carry it."""
    row = blank_row(cell, lab.spec, lab.context.host)
    if row.cell in lab.context.finished_cells:
        return False
    if reason := cell.why_impossible:
        refusal = without_figures(row, "unsupported", reason)
        lab.context.on_rows([RowUpdate(sequence=0, row=refusal)])
    return not reason


def _skip(cells: Scenario, measured: Scenario, lab: Lab) -> None:
    if not cells:
        return
    left = span_text(lab.seconds_left) if lab.seconds_left else "none"
    needed = span_text(estimate.scenario_seconds(cells + measured, lab.spec))
    reason = f"skipped for the time budget: its scenario needs about {needed}, with {left} left"
    rows = (blank_row(cell, lab.spec, lab.context.host) for cell in cells)
    skipped = (without_figures(row, "unsupported", reason, skipped=True) for row in rows)
    lab.context.on_rows([RowUpdate(sequence=0, row=row) for row in skipped])
