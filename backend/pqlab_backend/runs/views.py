"""Reads runs for display."""

from collections import defaultdict
from collections.abc import Sequence

from pydantic import TypeAdapter
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session, joinedload, selectinload

from pqlab_backend.agents.models import Agent, Machine
from pqlab_backend.jobs.models import Job, JobStatus
from pqlab_backend.jobs.queue import Queues
from pqlab_backend.kit.errors import NotFoundError
from pqlab_backend.measurements.models import OF_LATEST_ATTEMPT, Measurement
from pqlab_backend.runs.models import KEPT_AFTER_DELETION, Run
from pqlab_backend.runs.schemas import Deletion, JobView, RunView
from pqlab_backend.runs.terms import tags_of
from pqlab_core.workloads import Spec

_SPEC = TypeAdapter[Spec](Spec)
# A run takes the first of these that any of its jobs has.
_STATUS_ORDER: tuple[JobStatus, ...] = ("running", "queued", "failed", "cancelled", "finished")


class DeletedError(NotFoundError):
    name = "deleted"


def require_run(session: Session, run_id: int, deleted_too: bool = False) -> Run:
    run = session.scalar(with_jobs().where(Run.id == run_id))
    if run is None:
        raise NotFoundError(f"there is no run {run_id}")
    if run.purged_at:
        raise DeletedError(f"run {run_id} was deleted for good on {run.purged_at:%Y-%m-%d}")
    if not deleted_too and (deletion := _deletion(run)):
        raise DeletedError(
            f"run {run_id} was deleted; it can be restored until {deletion.purge_at:%Y-%m-%d}"
        )
    return run


def get_run(session: Session, run_id: int, deleted_too: bool = False) -> RunView:
    return views_of(session, [require_run(session, run_id, deleted_too)])[0]


def with_jobs() -> Select[Run]:
    agent = joinedload(Job.agent).load_only(Agent.name, Agent.last_seen_at, Agent.revoked_at)
    jobs = selectinload(Run.jobs).options(agent, joinedload(Job.machine).load_only(Machine.name))
    return select(Run).options(jobs)


def jobs_to_resume(session: Session, run: Run) -> list[Job]:
    """Those of an ended run that have cells left, with their servers."""
    spec = _SPEC.validate_python(run.spec)
    if not spec.resumes or any(job.status in ("queued", "running") for job in run.jobs):
        return []
    provisional = select(Job.id).join(Measurement, OF_LATEST_ATTEMPT)
    with_cells_left = set(
        session.scalars(provisional.where(Job.run_id == run.id, Measurement.final.is_(False)))
    )
    groups = defaultdict(list)
    for job in run.jobs:
        groups[job.id if job.group is None else job.group].append(job)
    return [
        job
        for group in groups.values()
        if any(each.status != "finished" or each.id in with_cells_left for each in group)
        and all(each.agent and each.agent.revoked_at is None for each in group)
        for job in group
    ]


def views_of(session: Session, runs: Sequence[Run]) -> list[RunView]:
    counts: dict[int, dict[str, int]] = defaultdict(dict)
    expired: set[int] = set()
    for job_id, status, number, without_samples in session.execute(
        select(Job.id, Measurement.status, func.count(), func.count(Measurement.samples_expired_at))
        .join(Measurement, OF_LATEST_ATTEMPT)
        .where(Job.run_id.in_([run.id for run in runs]))
        .group_by(Job.id, Measurement.status)
    ):
        counts[job_id][status] = number
        if without_samples:
            expired.add(job_id)
    queued = [job for run in runs for job in run.jobs if job.status == "queued"]
    reasons = {}
    if queued:
        queues = Queues(session, {job.worker.id for job in queued})
        reasons = {job.id: queues.obstacle(job.id) for job in queued}
    tags = tags_of(session, [run.id for run in runs])
    return [
        RunView.model_validate(
            {
                "id": run.id,
                "title": run.title,
                "status": min((job.status for job in run.jobs), key=_STATUS_ORDER.index),
                "spec": run.spec,
                "created_by": run.created_by,
                "created_at": run.created_at,
                "resumable": not run.deleted_at and bool(jobs_to_resume(session, run)),
                "notes": run.notes,
                "tags": tags[run.id],
                "deleted": _deletion(run),
                "jobs": [
                    _job_view(job, counts[job.id], reasons.get(job.id), job.id in expired)
                    for job in run.jobs
                ],
            }
        )
        for run in runs
    ]


def _deletion(run: Run) -> Deletion | None:
    if run.deleted_at is None:
        return None
    purge_at = run.deleted_at + KEPT_AFTER_DELETION
    return Deletion(at=run.deleted_at, by=run.deleted_by, purge_at=purge_at)


def _job_view(job: Job, rows: dict[str, int], waiting_reason: str | None, expired: bool) -> JobView:
    derived = {
        "agent": job.agent and job.agent.name,
        "agent_online": job.agent is not None and job.agent.online,
        "samples_expired": expired,
        "machine": job.machine and job.machine.name,
        "rows": rows,
        "waiting_reason": waiting_reason,
    }
    stored = {name: getattr(job, name) for name in JobView.model_fields if name not in derived}
    return JobView.model_validate(stored | derived)
