"""Starting, repeating, describing, stopping and resuming runs."""

from collections.abc import Sequence

from pydantic import ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from pqlab_backend import audit
from pqlab_backend.accounts.access import Caller
from pqlab_backend.agents import own_algorithms
from pqlab_backend.audit import Actor, AuditEvent
from pqlab_backend.jobs.models import MAX_ATTEMPTS, Job
from pqlab_backend.kit.db import locked
from pqlab_backend.kit.errors import ConflictError, ForbiddenError
from pqlab_backend.kit.versions import check_version, version_needed
from pqlab_backend.runs import search_index
from pqlab_backend.runs.agent_selection import choose_agents
from pqlab_backend.runs.models import Run
from pqlab_backend.runs.schemas import RerunRequest, ResumeRequest, RunChanges, RunRequest
from pqlab_backend.runs.views import jobs_to_resume, require_run
from pqlab_backend.scheduler import transitions
from pqlab_core.errors import InputError, explain_problem


def submit(session: Session, caller: Caller, request: RunRequest) -> Run:
    run = add(session, caller, request)
    session.commit()
    return run


def add(session: Session, caller: Caller, request: RunRequest) -> Run:
    """The commit is the caller's, so that runs which belong together are all stored or none."""
    request.spec.check_measurable()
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
    search_index.index_run(session, run)
    audit.record(session, caller, "run.submit", f"{run.id}: {run.title}")
    return run


def rerun(session: Session, caller: Caller, run_id: int, request: RerunRequest) -> Run:
    run = require_run(session, run_id)
    placed = [(job.role, job.agent.name) for job in run.jobs if job.agent]
    agents = request.agents or [name for role, name in placed if role != "server"]
    if not agents:
        raise InputError(f"run {run.id} is an import, so name the agents to run on", "agents")
    spec = own_algorithms.described(session, run.spec, agents)
    again = {
        # By default a repeat does not inherit one order of contenders, or one pattern of loss.
        "spec": spec if request.same_seed else spec | {"seed": None},
        "agents": agents,
        "server_agent": next((name for role, name in placed if role == "server"), None),
    }
    try:
        repeated = RunRequest.model_validate(again)
    except ValidationError as error:
        _, cause = explain_problem(error.errors()[0])
        raise InputError(f"run {run.id} cannot be repeated: {cause}") from None
    return submit(session, caller, repeated.model_copy(update={"title": run.title}))


def edit(session: Session, caller: Caller, run_id: int, changes: RunChanges) -> None:
    run = own_run(session, caller, run_id)
    old = {
        "title": run.title,
        "notes": run.notes,
        "tags": search_index.tags_of(session, [run.id])[run.id],
    }
    check_version(changes.version, f"run {run.id}", old)
    new = old | changes.model_dump(exclude_none=True)
    if changed := [name for name in old if new[name] != old[name]]:
        for name in changed if changes.version is None else ():
            if _loses(old[name], new[name]) and _edited_by_another(session, caller, run, name):
                raise version_needed(f"the {name} of run {run.id}", old)
        run.title, run.notes, tags = str(new["title"]), str(new["notes"]), list(new["tags"])
        run.search_text = "\n".join([run.title, run.notes, *tags]).casefold()
        search_index.set_tags(session, run.id, tags)
        commit(session, caller, "run.edit", run, f"{run.title} ({', '.join(changed)})")


def _loses(old: Sequence[str], new: Sequence[str]) -> bool:
    """Text that is only extended, or tags that are only added to, lose nothing."""
    return old not in new if isinstance(old, str) else not set(old) <= set(new)


def _edited_by_another(session: Session, caller: Caller, run: Run, field: str) -> bool:
    # The subject that `edit` records ends with the fields that changed.
    of_field = AuditEvent.subject.regexp_match(rf"^{run.id}: .*\([a-z, ]*{field}[a-z, ]*\)$")
    editors = select(AuditEvent.actor).where(AuditEvent.action == "run.edit", of_field)
    authors = {*session.scalars(editors), run.created_by if field == "title" else None}
    return bool(authors - {None, caller.name})


def cancel(session: Session, caller: Caller, run_id: int) -> None:
    run = own_run(session, caller, run_id)
    transitions.cancel_run(session, run.id)
    commit(session, caller, "run.cancel", run)


def resume(session: Session, caller: Caller, run_id: int, request: ResumeRequest) -> list[Job]:
    run = own_run(session, caller, run_id)
    locked(session, Job, Job.run_id == run.id)
    if not (jobs := jobs_to_resume(session, run)):
        raise ConflictError(f"run {run.id} has not ended, or has nothing that can be resumed")
    if request.max_seconds is not None:
        if "max_seconds" not in run.spec:
            raise InputError(
                f"run {run.id} is a {run.workload}, which has no time budget", "max_seconds"
            )
        run.spec = run.spec | {"max_seconds": request.max_seconds}
    for job in jobs:
        transitions.requeue(session, job, "Waiting to go on from its finished cells.")
        job.attempt_limit, job.cancel_requested = job.attempt + MAX_ATTEMPTS, False
        job.lease_expires_at = None
    commit(session, caller, "run.resume", run)
    return jobs


def own_run(session: Session, caller: Caller, run_id: int, deleted_too: bool = False) -> Run:
    """Locked until the commit, so that two changes to one run take turns."""
    locked(session, Run, Run.id == run_id)
    run = require_run(session, run_id, deleted_too)
    if run.created_by != caller.name and caller.role != "admin":
        raise ForbiddenError(f"only an admin or whoever submitted run {run.id} may do that")
    return run


def commit(session: Session, actor: Actor, action: str, run: Run, about: str = "") -> None:
    audit.record(session, actor, action, f"{run.id}: {about or run.title}")
    session.commit()
