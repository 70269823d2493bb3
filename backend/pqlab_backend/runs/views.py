"""Reads runs for display."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session, joinedload, selectinload

from pqlab_backend.jobs.models import Job, JobStatus
from pqlab_backend.kit.errors import NotFoundError
from pqlab_backend.measurements.models import OF_LATEST_ATTEMPT, Measurement
from pqlab_backend.runs.models import Run
from pqlab_backend.runs.schemas import JobView, RunPage, RunView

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


def _views(session: Session, runs: Sequence[Run]) -> list[RunView]:
    counts: dict[int, dict[str, int]] = defaultdict(dict)
    for job_id, status, number in session.execute(
        select(Job.id, Measurement.status, func.count())
        .join(Measurement, OF_LATEST_ATTEMPT)
        .where(Job.run_id.in_([run.id for run in runs]))
        .group_by(Job.id, Measurement.status)
    ):
        counts[job_id][status] = number
    return [
        RunView.model_validate(
            {
                "id": run.id,
                "title": run.title,
                "status": min((job.status for job in run.jobs), key=_STATUS_ORDER.index),
                "spec": run.spec,
                "created_at": run.created_at,
                "jobs": [_job_view(job, counts[job.id]) for job in run.jobs],
            }
        )
        for run in runs
    ]


def _job_view(job: Job, rows: dict[str, int]) -> JobView:
    derived = {
        "agent": job.agent.name,
        "agent_online": job.agent.online,
        "machine": job.machine and job.machine.name,
        "rows": rows,
    }
    stored = {name: getattr(job, name) for name in JobView.model_fields if name not in derived}
    return JobView.model_validate(stored | derived)
