"""Writes an agent's rows. The caller holds the job's lock. Writing one twice changes nothing."""

from collections.abc import Sequence

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session, defer

from pqlab_backend.jobs.models import Job
from pqlab_backend.measurements.models import Measurement, SampleBlock, Series
from pqlab_backend.measurements.packing import pack, pack_named
from pqlab_backend.runs.terms import index_rows
from pqlab_core.measurement import Samples, stable_hash
from pqlab_core.protocol import Upload
from pqlab_core.workloads import Row


def apply_updates(session: Session, job: Job, batch: Upload) -> None:
    of_attempt = select(Measurement).where(
        Measurement.job_id == job.id, Measurement.attempt == batch.attempt
    )
    stored = {
        each.cell: each for each in session.scalars(of_attempt.options(defer(Measurement.row)))
    }
    index_rows(
        session, job.run_id, (each.row for each in batch.updates if each.row.cell not in stored)
    )
    for change in batch.updates:
        row, cell = change.row, change.row.cell
        if cell not in stored:
            stored[cell] = Measurement(
                job_id=job.id,
                attempt=batch.attempt,
                cell=cell,
                sequence=-1,
                series_id=_series_id(session, job, row),
            )
            session.add(stored[cell])
        measurement = stored[cell]
        if change.sequence > measurement.sequence:
            measurement.sequence, measurement.status = change.sequence, row.status
            measurement.fingerprint = _fingerprint(job, row)
            measurement.row, measurement.final = row.model_dump(mode="json"), row.is_final
            session.flush()
        if measurement.status != "ok":
            session.execute(delete(SampleBlock).where(SampleBlock.measurement_id == measurement.id))
        elif change.samples is not None:
            _add_samples(session, measurement, change.samples)


def add_finished(session: Session, job: Job, row: Row, samples: Sequence[Samples]) -> None:
    """A row of an import, dated as its job is."""
    measurement = Measurement(
        job_id=job.id,
        attempt=job.attempt,
        cell=row.cell,
        sequence=0,
        series_id=_series_id(session, job, row),
        fingerprint=_fingerprint(job, row),
        status=row.status,
        accepted=True,
        final=True,
        row=row.model_dump(mode="json", exclude={"samples"}),
        created_at=job.finished_at,
    )
    session.add(measurement)
    session.flush()
    for block in samples:
        _add_samples(session, measurement, block)


def accept(session: Session, job: Job, only_final: bool) -> None:
    rows = update(Measurement).where(
        Measurement.job_id == job.id, Measurement.attempt == job.attempt
    )
    session.execute((rows.where(Measurement.final) if only_final else rows).values(accepted=True))


def carry_over(session: Session, job: Job) -> list[str]:
    """Moves the final rows of earlier attempts into the latest, and names their cells."""
    of_job = select(Measurement).where(Measurement.job_id == job.id).order_by(Measurement.attempt)
    stored = session.scalars(of_job.options(defer(Measurement.row))).all()
    latest = {each.cell: each for each in stored if each.final}
    for each in stored:
        if latest.get(each.cell) is each:
            each.attempt = job.attempt
        else:
            each.accepted = False
    session.flush()
    return list(latest)


def _add_samples(session: Session, measurement: Measurement, samples: Samples) -> None:
    if session.get(SampleBlock, (measurement.id, samples.repetition)) is None:
        session.add(
            SampleBlock(
                measurement_id=measurement.id,
                repetition=samples.repetition,
                ns=pack(samples.ns),
                cycles=None if samples.cycles is None else pack(samples.cycles),
                others=pack_named(samples.others) if samples.others else None,
            )
        )


def _fingerprint(job: Job, row: Row) -> str:
    return stable_hash([_series_key(job, row), row.build_facts])


def _series_key(job: Job, row: Row) -> str:
    return stable_hash([job.machine_id, row.series_facts])


def _series_id(session: Session, job: Job, row: Row) -> int:
    key = _series_key(job, row)
    series = session.scalar(select(Series).where(Series.key == key))
    if series is None:
        series = Series(key=key, machine_id=job.machine_id, workload=row.workload, **row.subject)
        session.add(series)
        session.flush()
    return series.id
