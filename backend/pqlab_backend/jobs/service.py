"""Every change to a job's state. Each locks the job first, and leaves the commit to its caller."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session

from pqlab_backend.agents.models import Agent
from pqlab_backend.agents.service import record_host
from pqlab_backend.jobs.models import Job, JobStatus
from pqlab_backend.kit.db import now
from pqlab_backend.kit.errors import ConflictError, NotFoundError
from pqlab_backend.measurements import store
from pqlab_backend.runs.models import Run
from pqlab_core.protocol import Claim, ClaimRequest, Finish, Heartbeat, Orders, Upload

MAX_ATTEMPTS = 3


def claim(
    session: Session, agent: Agent, job_id: int, request: ClaimRequest, lease: timedelta
) -> Claim:
    job = _own_job(session, agent, job_id)
    if job.status != "queued":
        raise ConflictError(f"job {job_id} is {job.status}, not waiting")
    if session.scalar(select(Job.id).where(Job.agent_id == agent.id, Job.status == "running")):
        raise ConflictError(f"agent {agent.name} is already running a job")
    record_host(session, agent, request.host)
    job.status, job.attempt = "running", job.attempt + 1
    job.progress, job.message, job.error = 0, "Starting", None
    job.machine_id, job.host = agent.machine_id, agent.machine.host
    job.woken_by, job.started_at, job.lease_expires_at = request.woken_by, now(), now() + lease
    return Claim(job_id=job.id, attempt=job.attempt, spec=session.get_one(Run, job.run_id).spec)


def heartbeat(session: Session, agent: Agent, beat: Heartbeat, lease: timedelta) -> Orders:
    stop = False
    if beat.running is not None:
        job = _own_job(session, agent, beat.running.job_id)
        current = job.attempt == beat.running.attempt
        if current and _lease_lapsed(job):
            job.status, job.error, job.finished_at = "running", None, None
        if current and job.status == "running":
            job.lease_expires_at = now() + lease
            if beat.progress is not None:
                job.progress, job.message = beat.progress.fraction, beat.progress.message
        stop = not current or job.cancel_requested
    agent.last_seen_at = now()
    waiting = select(Job.id).where(Job.agent_id == agent.id, Job.status == "queued")
    return Orders(stop=stop, waiting=list(session.scalars(waiting.order_by(Job.id).limit(100))))


def upload(session: Session, agent: Agent, job_id: int, batch: Upload) -> None:
    """An older attempt's rows are kept apart, and never shown or accepted."""
    job = _own_job(session, agent, job_id)
    if batch.attempt > job.attempt:
        raise ConflictError(f"job {job_id} has no attempt {batch.attempt}")
    store.apply_updates(session, job, batch)


def finish(session: Session, agent: Agent, job_id: int, report: Finish) -> None:
    """Late work counts, as long as no newer attempt has been claimed."""
    job = _own_job(session, agent, job_id)
    if report.attempt != job.attempt or job.lease_expires_at is None:
        return
    job.lease_expires_at = None
    if report.outcome == "interrupted":
        _retry_or_fail(session, job, report.error or "the agent was stopped")
    else:
        _end(session, job, report.outcome, report.error)


def cancel_run(session: Session, run_id: int) -> None:
    for job in _locked(session, Job.run_id == run_id, Job.status.in_(["queued", "running"])):
        job.cancel_requested = True
        if job.status == "queued":
            _end(session, job, "cancelled")


def release_jobs_of(session: Session, agent: Agent) -> None:
    for job in _locked(session, Job.agent_id == agent.id, Job.status == "running"):
        _retry_or_fail(session, job, "the agent restarted during this job")


def expire_leases(session: Session) -> None:
    for job in _locked(session, Job.status == "running", Job.lease_expires_at < now()):
        _retry_or_fail(session, job, "the agent stopped answering during this job")


def renew_all_leases(session: Session, lease: timedelta) -> None:
    """No agent could renew while the server was down, so that time does not count."""
    for job in _locked(session, Job.status == "running"):
        job.lease_expires_at = now() + lease


def _lease_lapsed(job: Job) -> bool:
    """The server gave up on the latest attempt, but its agent has not reported an end."""
    return job.status in ("queued", "failed") and job.lease_expires_at is not None


def _retry_or_fail(session: Session, job: Job, cause: str) -> None:
    if job.cancel_requested:
        _end(session, job, "cancelled")
    elif job.attempt >= MAX_ATTEMPTS:
        _end(session, job, "failed", f"Given up after {MAX_ATTEMPTS} tries: {cause}.")
    else:
        job.status, job.progress = "queued", 0
        job.message = f"Waiting for try {job.attempt + 1} of {MAX_ATTEMPTS}: {cause}."


def _end(session: Session, job: Job, status: JobStatus, error: str | None = None) -> None:
    job.status, job.error, job.message, job.finished_at = status, error, None, now()
    if status == "finished":
        job.progress = 1
    # Rows hold whole repetitions only, so what a cancelled job measured is sound.
    if status != "failed":
        store.accept(session, job)


def _own_job(session: Session, agent: Agent, job_id: int) -> Job:
    jobs = _locked(session, Job.id == job_id, Job.agent_id == agent.id)
    if not jobs:
        raise NotFoundError(f"agent {agent.name} has no job {job_id}")
    return jobs[0]


def _locked(session: Session, *conditions: ColumnElement[bool]) -> Sequence[Job]:
    """A conditional update that changes nothing: the lock that both databases have."""
    lock = update(Job).where(*conditions).values(attempt=Job.attempt).returning(Job)
    return session.scalars(lock, execution_options={"populate_existing": True}).all()
