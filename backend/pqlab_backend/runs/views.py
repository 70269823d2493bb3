"""Reads runs for display."""

from collections import defaultdict
from collections.abc import Sequence

from pydantic import TypeAdapter
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session, joinedload, selectinload

from pqlab_backend.jobs.models import Job, JobStatus
from pqlab_backend.jobs.queue import Queues
from pqlab_backend.kit.errors import NotFoundError
from pqlab_backend.measurements.models import OF_LATEST_ATTEMPT, Measurement
from pqlab_backend.runs.models import Run
from pqlab_backend.runs.schemas import JobView, RunPage, RunView
from pqlab_core.workloads import Spec

_SPEC = TypeAdapter[Spec](Spec)
# A run takes the first of these that any of its jobs has.
_STATUS_ORDER: tuple[JobStatus, ...] = ("running", "queued", "failed", "cancelled", "finished")


def require_run(session: Session, run_id: int) -> Run:
    run = session.scalar(_with_jobs().where(Run.id == run_id))
    if run is None:
        raise NotFoundError(f"there is no run {run_id}")
    return run


def get_run(session: Session, run_id: int) -> RunView:
    return _views(session, [require_run(session, run_id)])[0]


def list_runs(session: Session, limit: int, before: int | None) -> RunPage:
    query = _with_jobs().order_by(Run.id.desc()).limit(limit + 1)
    runs = session.scalars(query.where(Run.id < before) if before else query).all()
    next_before = runs[limit - 1].id if len(runs) > limit else None
    return RunPage(runs=_views(session, runs[:limit]), next_before=next_before)


def _with_jobs() -> Select[Run]:
    jobs = selectinload(Run.jobs).options(joinedload(Job.agent), joinedload(Job.machine))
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


def _views(session: Session, runs: Sequence[Run]) -> list[RunView]:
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
        reasons = {job.id: queues.obstacle(job) for job in queued}
    return [
        RunView.model_validate(
            {
                "id": run.id,
                "title": run.title,
                "status": min((job.status for job in run.jobs), key=_STATUS_ORDER.index),
                "spec": run.spec,
                "created_by": run.created_by,
                "created_at": run.created_at,
                "resumable": bool(jobs_to_resume(session, run)),
                "jobs": [
                    _job_view(job, counts[job.id], reasons.get(job.id), job.id in expired)
                    for job in run.jobs
                ],
            }
        )
        for run in runs
    ]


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
