"""Deletes raw samples past an age. Rows, with their summaries, stay."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy import Engine, Select, delete, exists, func, select, update
from sqlalchemy.orm import Session

from pqlab_backend.audit.service import Actor, record
from pqlab_backend.jobs.models import UNFINISHED, Job
from pqlab_backend.kit.db import now, open_session
from pqlab_backend.measurements.models import Measurement, SampleBlock
from pqlab_backend.runs.models import Run

log = logging.getLogger(__name__)
_EXPIRY = Actor("sample expiry", None)
_INTERVAL_SECONDS = 3600
# Each batch is a transaction, so that agents' uploads never wait long.
_ROWS_AT_ONCE = 200


def count_due(session: Session, days: int) -> int:
    return session.scalar(select(func.count()).select_from(_due(days).subquery())) or 0


def expire(session: Session, actor: Actor, days: int) -> int:
    """The number of rows that lost their samples."""
    total = 0
    while ids := session.scalars(_due(days).limit(_ROWS_AT_ONCE)).all():
        marked = update(Measurement).where(Measurement.id.in_(ids))
        session.execute(marked.values(samples_expired_at=now()))
        session.execute(delete(SampleBlock).where(SampleBlock.measurement_id.in_(ids)))
        session.commit()
        total += len(ids)
    if total:
        record(session, actor, "samples.expire", f"{total:,} rows older than {days:,} days")
        session.commit()
    return total


@contextmanager
def expiring(engine: Engine, days: int | None) -> Iterator[None]:
    """At the start, and then every hour."""
    stop = threading.Event()
    if days is not None:
        threading.Thread(
            target=_loop, args=(engine, days, stop), name="expiry", daemon=True
        ).start()
    try:
        yield
    finally:
        stop.set()


def _loop(engine: Engine, days: int, stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            with open_session(engine) as session:
                expire(session, _EXPIRY, days)
        except Exception as error:  # It must outlive any outage.
            log.warning("Old samples could not be deleted (%s)", type(error).__name__)
        stop.wait(_INTERVAL_SECONDS)


def _due(days: int) -> Select[int]:
    cutoff = now() - timedelta(days=days)
    return (
        select(Measurement.id)
        .join(Job, Measurement.job_id == Job.id)
        .join(Run, Job.run_id == Run.id)
        # An import's age counts from its arrival, however old its file is.
        .where(~UNFINISHED, Job.finished_at < cutoff, Run.created_at < cutoff)
        .where(exists().where(SampleBlock.measurement_id == Measurement.id))
    )
