"""Logs each turn in a job's life once it is committed, whichever code made it."""

import logging
from typing import Any

from sqlalchemy import event as orm_event
from sqlalchemy import inspect
from sqlalchemy.orm import Session

from pqlab_backend.jobs.models import Job
from pqlab_backend.kit.db import now
from pqlab_core.events import event

log = logging.getLogger(__name__)
_PENDING = "job events"
_Event = tuple[int, str, dict[str, Any]]


def log_job_events() -> None:
    for moment, listener in (
        ("after_flush", _collect),
        ("after_commit", _publish),
        ("after_rollback", _discard),
    ):
        if not orm_event.contains(Session, moment, listener):
            orm_event.listen(Session, moment, listener)


def _collect(session: Session, _flush: object) -> None:
    for job in session.dirty:
        if isinstance(job, Job):
            session.info.setdefault(_PENDING, []).extend(_events(job))


def _publish(session: Session) -> None:
    for level, message, fields in session.info.pop(_PENDING, ()):
        log.log(level, "%s", message, extra=fields)


def _discard(session: Session) -> None:
    session.info.pop(_PENDING, None)


def _events(job: Job) -> list[_Event]:
    changes = inspect(job).attrs
    if job.status == "running" and changes.started_at.history.added:
        return [_event(job, logging.INFO, "claimed", f"was claimed, attempt {job.attempt}")]
    before = changes.status.history.deleted
    if not before or job.status == "running":
        return []
    found = []
    if before[0] == "running" and job.lease_expires_at and job.lease_expires_at < now():
        found.append(_event(job, logging.WARNING, "lease_lapsed", "lost its lease"))
    if job.status == "failed":
        found.append(_event(job, logging.WARNING, "failed", f"failed: {job.error}"))
    elif job.status == "queued":
        found.append(_event(job, logging.INFO, "requeued", "is queued again"))
    else:
        found.append(_event(job, logging.INFO, job.status, f"is {job.status}"))
    return found


def _event(job: Job, level: int, name: str, what: str) -> _Event:
    fields = event(
        f"job.{name}", job_id=job.id, run_id=job.run_id, agent_id=job.agent_id, attempt=job.attempt
    )
    if name == "failed":
        fields["error"] = job.error
    if job.started_at and job.finished_at:
        fields["duration_s"] = round((job.finished_at - job.started_at).total_seconds(), 3)
    return level, f"Job {job.id} of run {job.run_id} {what}", fields
