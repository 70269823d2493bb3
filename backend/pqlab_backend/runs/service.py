"""Starting, stopping and resuming runs."""

from sqlalchemy.orm import Session

from pqlab_backend.accounts.access import Caller
from pqlab_backend.audit import service as audit
from pqlab_backend.jobs import endings
from pqlab_backend.jobs.models import MAX_ATTEMPTS, Job
from pqlab_backend.kit.db import locked
from pqlab_backend.kit.errors import ConflictError, ForbiddenError
from pqlab_backend.runs.models import Run
from pqlab_backend.runs.schemas import RunRequest
from pqlab_backend.runs.targets import choose_agents
from pqlab_backend.runs.views import jobs_to_resume, require_run
from pqlab_core.errors import InputError
from pqlab_core.primitives.spec import PrimitivesSpec


def submit(session: Session, caller: Caller, request: RunRequest) -> Run:
    if isinstance(request.spec, PrimitivesSpec) and not request.spec.algorithms:
        raise InputError("none of these algorithms is in the catalog, so none can be measured")
    agents, server = choose_agents(session, request)
    jobs = []
    for number, agent in enumerate(agents):
        if server is None:
            jobs.append(Job(agent=agent))
        else:
            jobs.append(Job(agent=agent, role="client", group=number))
            jobs.append(Job(agent=server, role="server", group=number))
    spec = request.spec.with_seed()
    run = Run(
        title=request.title or spec.title,
        workload=spec.workload,
        spec=spec.model_dump(mode="json"),
        created_by=caller.name,
        jobs=jobs,
    )
    session.add(run)
    session.flush()
    _commit(session, caller, "run.submit", run)
    return run


def cancel(session: Session, caller: Caller, run_id: int) -> None:
    run = _own_run(session, caller, run_id)
    endings.cancel_run(session, run.id)
    _commit(session, caller, "run.cancel", run)


def resume(session: Session, caller: Caller, run_id: int) -> list[Job]:
    run = _own_run(session, caller, run_id)
    locked(session, Job, Job.run_id == run.id)
    if not (jobs := jobs_to_resume(session, run)):
        raise ConflictError(f"run {run.id} has not ended, or has nothing that can be resumed")
    for job in jobs:
        endings.requeue(session, job, "Waiting to go on from its finished cells.")
        job.attempt_limit, job.cancel_requested = job.attempt + MAX_ATTEMPTS, False
        job.lease_expires_at = None
    _commit(session, caller, "run.resume", run)
    return jobs


def _own_run(session: Session, caller: Caller, run_id: int) -> Run:
    run = require_run(session, run_id)
    if run.created_by != caller.name and caller.role != "admin":
        raise ForbiddenError(f"only an admin or whoever submitted run {run.id} may do that")
    return run


def _commit(session: Session, caller: Caller, action: str, run: Run) -> None:
    audit.record(session, caller, action, f"{run.id}: {run.title}")
    session.commit()
