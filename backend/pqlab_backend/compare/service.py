from collections import defaultdict
from typing import Any

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import Session

from pqlab_backend.agents.models import Machine
from pqlab_backend.compare.schemas import CompareQuery, MeasuredContender
from pqlab_backend.jobs.models import Job
from pqlab_backend.measurements.models import OF_LATEST_ATTEMPT, Measurement, Series
from pqlab_backend.runs.views import require_run
from pqlab_core import catalog
from pqlab_core.compare.build import compare
from pqlab_core.compare.contender import Contender, Observation
from pqlab_core.compare.result import Comparison
from pqlab_core.primitives.row import PrimitiveRow

# How far back a series is read, to find a paired job and the run-to-run variance.
RECENT_JOBS = 10


def comparison(session: Session, query: CompareQuery) -> Comparison:
    names = [catalog.find(name).name for name in query.algorithm]
    conditions = _scope(session, query.run)
    for column, wanted in (
        (Series.algorithm, names),
        (Series.implementation, query.implementation),
        (Machine.name, query.machine),
    ):
        if wanted:
            conditions.append(column.in_(wanted))
    kind = query.kind or _usual_kind(_measured(session, conditions))
    of_kind = [each.name for each in catalog.ALGORITHMS.values() if kind in each.kinds]
    conditions += [Series.algorithm.in_(of_kind), Series.operation.in_(catalog.OPERATIONS[kind])]
    observations = _observations(session, conditions)
    return compare(observations, kind, query.baseline, query.measure, query.statistic)


def measured_contenders(session: Session, run_id: int | None) -> list[MeasuredContender]:
    return _measured(session, _scope(session, run_id))


def _scope(session: Session, run_id: int | None) -> list[ColumnElement[bool]]:
    primitives = Series.workload == "primitives"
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
    query = _joined(Series.algorithm, Series.implementation, Machine.name).distinct()
    found = sorted(session.execute(query.where(Measurement.status == "ok", *conditions)))
    return [
        MeasuredContender(
            algorithm=name, implementation=library, machine=machine, kinds=list(known.kinds)
        )
        for known in catalog.ALGORITHMS.values()
        for name, library, machine in found
        if name == known.name
    ]


def _usual_kind(contenders: list[MeasuredContender]) -> catalog.Kind:
    """RSA is both kinds, so it does not decide."""
    kinds = {each.kinds[0] for each in contenders if len(each.kinds) == 1}
    return "signature" if kinds == {"signature"} else "kem"


def _observations(session: Session, conditions: list[ColumnElement[bool]]) -> list[Observation]:
    # Counted for each status, so that a streak of failures does not push the last times out.
    age = func.row_number().over(
        partition_by=[Measurement.series_id, Measurement.status], order_by=Measurement.job_id.desc()
    )
    recent = _joined(Measurement.id, age.label("age")).where(*conditions).subquery()
    query = _joined(Measurement, Job.run_id, Machine.name).where(
        Measurement.id.in_(select(recent.c.id).where(recent.c.age <= RECENT_JOBS))
    )
    grouped = defaultdict(list)
    for stored, run_id, machine in session.execute(query.order_by(Measurement.id)):
        row = PrimitiveRow.model_validate(stored.row)
        contender = Contender(machine, row.algorithm, row.implementation)
        grouped[contender, stored.job_id, run_id].append((stored, row))
    return [
        Observation(
            contender=contender,
            job_id=job_id,
            run_id=run_id,
            rows={row.operation: row for _, row in members},
            measurement_ids={row.operation: stored.id for stored, row in members},
            provisional=not all(stored.accepted for stored, _ in members),
        )
        for (contender, job_id, run_id), members in grouped.items()
    ]
