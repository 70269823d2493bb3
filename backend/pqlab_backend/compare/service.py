from collections import defaultdict
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, func, or_, select
from sqlalchemy.orm import Session

from pqlab_backend.agents.models import Machine
from pqlab_backend.compare.schemas import CompareQuery, MeasuredContender
from pqlab_backend.jobs.models import Job
from pqlab_backend.measurements.models import OF_LATEST_ATTEMPT, Measurement, Series
from pqlab_backend.runs.views import require_run
from pqlab_core import catalog
from pqlab_core.compare.build import compare
from pqlab_core.compare.contender import Contender, Observation, kinds_with
from pqlab_core.compare.imported import representative
from pqlab_core.compare.result import Comparison
from pqlab_core.primitives.row import PrimitiveRow

# How far back a series is read, to find a paired job and the run-to-run variance.
RECENT_JOBS = 10


def comparison(session: Session, query: CompareQuery) -> Comparison:
    return comparison_and_runs(session, query)[0]


def comparison_and_runs(session: Session, query: CompareQuery) -> tuple[Comparison, set[int]]:
    """With every run that was read for it."""
    names = [_stored_name(session, name) for name in query.algorithm]
    conditions = _scope(session, query.run)
    for column, wanted in (
        (Series.algorithm, names),
        (Series.implementation, query.implementation),
        (Machine.name, query.machine),
    ):
        if wanted:
            conditions.append(column.in_(wanted))
    kind = query.kind or _usual_kind(_measured(session, conditions))
    others = [each.name for each in catalog.ALGORITHMS.values() if kind not in each.kinds]
    conditions += [Series.algorithm.not_in(others), Series.operation.in_(catalog.OPERATIONS[kind])]
    observations = _observations(session, conditions, kind)
    runs = {each.run_id for each in observations if each.run_id}
    return compare(observations, kind, query.baseline, query.measure, query.statistic), runs


def measured_contenders(session: Session, run_id: int | None) -> list[MeasuredContender]:
    return _measured(session, _scope(session, run_id))


def _stored_name(session: Session, name: str) -> str:
    """An imported algorithm that is outside the catalog goes by its own name."""
    imported = select(Series.id).where(Series.workload == "primitives", Series.algorithm == name)
    return name if session.scalar(imported.limit(1)) else catalog.find(name).name


def _scope(session: Session, run_id: int | None) -> list[ColumnElement[bool]]:
    has_no_memory = Measurement.row["peak_memory_bytes"].as_float().is_(None)
    # Only an import has rows of memory alone, so no other row's JSON is read.
    primitives = and_(
        Series.workload == "primitives", or_(Job.agent_id.is_not(None), has_no_memory)
    )
    if run_id is None:
        return [primitives, Measurement.accepted.is_(True)]
    require_run(session, run_id)
    return [primitives, Job.run_id == run_id]


def _joined(*columns: Any) -> Select[*tuple[Any, ...]]:
    return (
        select(*columns)
        .select_from(Measurement)
        .join(Series, Measurement.series_id == Series.id)
        .join(Machine, Series.machine_id == Machine.id)
        .join(Job, OF_LATEST_ATTEMPT)
    )


def _measured(session: Session, conditions: list[ColumnElement[bool]]) -> list[MeasuredContender]:
    query = _joined(Series.algorithm, Series.implementation, Machine.name, Series.operation)
    found = defaultdict(list)
    for *contender, operation in session.execute(
        query.distinct().where(Measurement.status == "ok", *conditions)
    ):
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


def _observations(
    session: Session, conditions: list[ColumnElement[bool]], kind: catalog.Kind
) -> list[Observation]:
    # Counted for each status, so that a streak of failures does not push the last times out.
    age = func.dense_rank().over(
        partition_by=[Measurement.series_id, Measurement.status],
        order_by=[Job.started_at.desc(), Measurement.job_id.desc()],
    )
    recent = _joined(Measurement.id, age.label("age")).where(*conditions).subquery()
    query = _joined(Measurement, Job.run_id, Job.started_at, Machine.name).where(
        Measurement.id.in_(select(recent.c.id).where(recent.c.age <= RECENT_JOBS))
    )
    grouped = defaultdict(list)
    for stored, run_id, started_at, machine in session.execute(query.order_by(Measurement.id)):
        row = PrimitiveRow.model_validate(stored.row)
        contender = Contender(machine, row.algorithm, row.implementation)
        grouped[contender, stored.job_id, run_id, started_at].append((stored, row))
    return [_observation(*key, members, kind) for key, members in grouped.items()]


def _observation(
    contender: Contender,
    job_id: int,
    run_id: int,
    started_at: datetime | None,
    members: list[tuple[Measurement, PrimitiveRow]],
    kind: catalog.Kind,
) -> Observation:
    by_operation = defaultdict(list)
    for _, row in members:
        by_operation[row.operation].append(row)
    rows = {name: representative(each, kind) for name, each in by_operation.items()}
    return Observation(
        contender=contender,
        job_id=job_id,
        run_id=run_id,
        rows=rows,
        measurement_ids={
            row.operation: stored.id
            for stored, row in members
            if row.source == rows[row.operation].source
        },
        provisional=not all(stored.accepted for stored, _ in members),
        started=started_at.timestamp() if started_at else 0,
    )
