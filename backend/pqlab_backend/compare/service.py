from collections import defaultdict
from typing import Any

from sqlalchemy import ColumnElement, Select, null, select
from sqlalchemy.orm import Session

from pqlab_backend.agents.models import Machine
from pqlab_backend.compare.observations import COLUMNS, OUTLINE_TEXT, observations_of
from pqlab_backend.compare.schemas import CompareQuery, MeasuredContender
from pqlab_backend.jobs.models import Job
from pqlab_backend.measurements.models import OF_LATEST_ATTEMPT, ROW_TEXT, Measurement, Series
from pqlab_backend.measurements.recent import has_timed_row, newest_rows
from pqlab_backend.runs.views import require_run
from pqlab_core import catalog
from pqlab_core.compare.build import compare
from pqlab_core.compare.contender import kinds_with
from pqlab_core.compare.result import Comparison

# How far back a series is read, to find a paired job and the run-to-run variance.
RECENT_JOBS = 10


def comparison(session: Session, query: CompareQuery) -> Comparison:
    return comparison_and_runs(session, query)[0]


def comparison_and_runs(session: Session, query: CompareQuery) -> tuple[Comparison, set[int]]:
    """With every run that was read for it."""
    names = [_stored_name(session, name) for name in query.algorithm]
    if query.run is not None:
        require_run(session, query.run)
    conditions = [Series.workload == "primitives"]
    for column, wanted in (
        (Series.algorithm, names),
        (Series.implementation, query.implementation),
        (Machine.name, query.machine),
    ):
        if wanted:
            conditions.append(column.in_(wanted))
    kind = query.kind or _usual_kind(_measured(session, query.run, conditions))
    others = [each.name for each in catalog.ALGORITHMS.values() if kind not in each.kinds]
    conditions += [Series.algorithm.not_in(others), Series.operation.in_(catalog.OPERATIONS[kind])]
    if query.run is None:
        columns = (*COLUMNS, OUTLINE_TEXT, null())
        rows = newest_rows(session, Measurement.compared_at, RECENT_JOBS, *columns)
        rows = rows.join(Machine, Series.machine_id == Machine.id)
    else:
        # Whole and in one reading, since a running job's rows change.
        rows = _of_run(query.run, *COLUMNS, null(), ROW_TEXT)
    observations = observations_of(session, rows.where(*conditions), kind, RECENT_JOBS)
    runs = {each.run_id for each in observations if each.run_id}
    return compare(observations, kind, query.baseline, query.measure, query.statistic), runs


def measured_contenders(session: Session, run_id: int | None) -> list[MeasuredContender]:
    if run_id is not None:
        require_run(session, run_id)
    return _measured(session, run_id, [Series.workload == "primitives"])


def _stored_name(session: Session, name: str) -> str:
    """An imported algorithm that is outside the catalog goes by its own name."""
    imported = select(Series.id).where(Series.workload == "primitives", Series.algorithm == name)
    return name if session.scalar(imported.limit(1)) else catalog.find(name).name


def _of_run(run_id: int, *columns: Any) -> Select[*tuple[Any, ...]]:
    return (
        select(*columns)
        .select_from(Measurement)
        .join(Series, Measurement.series_id == Series.id)
        .join(Machine, Series.machine_id == Machine.id)
        .join(Job, OF_LATEST_ATTEMPT)
        .where(Job.run_id == run_id, Measurement.compared_at.is_not(None))
    )


def _measured(
    session: Session, run_id: int | None, conditions: list[ColumnElement[bool]]
) -> list[MeasuredContender]:
    columns = (Series.algorithm, Series.implementation, Machine.name, Series.operation)
    query: Select[*tuple[Any, ...]]
    if run_id is None:
        query = select(*columns).join(Machine).where(has_timed_row(Measurement.compared_at))
    else:
        query = _of_run(run_id, *columns).where(Measurement.status == "ok")
    found = defaultdict(list)
    for *contender, operation in session.execute(query.where(*conditions)).all():
        found[tuple(contender)].append(operation)
    place = {name: index for index, name in enumerate(catalog.ALGORITHMS)}
    contenders = []
    for key in sorted(found, key=lambda each: (place.get(each[0], len(place)), each)):
        name, library, machine = key
        known = catalog.ALGORITHMS.get(name)
        kinds = list(known.kinds) if known else kinds_with(found[key])
        contenders.append(
            MeasuredContender(algorithm=name, implementation=library, machine=machine, kinds=kinds)
        )
    return contenders


def _usual_kind(contenders: list[MeasuredContender]) -> catalog.Kind:
    """RSA is both kinds, so it does not decide."""
    kinds = {each.kinds[0] for each in contenders if len(each.kinds) == 1}
    return "signature" if kinds == {"signature"} else "kem"
