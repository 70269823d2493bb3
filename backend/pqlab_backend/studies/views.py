"""Reads study runs, and makes each agent's report from the rows as they stand."""

from contextlib import suppress
from functools import lru_cache

from sqlalchemy import select
from sqlalchemy.orm import Session

from pqlab_backend.jobs.models import JobStatus
from pqlab_backend.kit.errors import NotFoundError
from pqlab_backend.measurements import service as measurements
from pqlab_backend.runs import views as runs
from pqlab_backend.runs.schemas import JobView, RunView
from pqlab_backend.studies.models import StudyRun
from pqlab_backend.studies.schemas import StudyRunSummary, StudyRunView
from pqlab_core.errors import unknown_name
from pqlab_core.studies.evaluate import evaluate, outline
from pqlab_core.studies.figure import Gap
from pqlab_core.studies.reader import read_study
from pqlab_core.studies.report import StudyOutline, StudyReport
from pqlab_core.studies.results import JobResult

# A study takes the first of these that any of its runs has.
_STATUS_ORDER: tuple[JobStatus, ...] = ("running", "queued", "failed", "cancelled", "finished")


@lru_cache(maxsize=32)
def outline_of(definition: str) -> StudyOutline:
    return outline(read_study(definition))


def recent(session: Session, limit: int, before: int | None) -> list[StudyRunSummary]:
    query = select(StudyRun).order_by(StudyRun.id.desc()).limit(limit)
    found = session.scalars(query.where(StudyRun.id < before) if before else query)
    return [_summary(record) for record in found]


def get(session: Session, study_run_id: int) -> StudyRunView:
    record = require(session, study_run_id)
    found = list(_runs(session, record).values())
    status = min((run.status for run in found), key=_STATUS_ORDER.index, default="cancelled")
    if status == "queued" and any(run.status != "queued" for run in found):
        status = "running"
    study = outline_of(record.definition)
    return StudyRunView(**dict(_summary(record)), study=study, status=status, runs=found)


def report(session: Session, study_run_id: int, agent: str | None) -> StudyReport:
    record = require(session, study_run_id)
    summary = _summary(record)
    if (agent := agent or summary.agents[0]) not in summary.agents:
        raise unknown_name("agent", agent, summary.agents, "agent")
    results = {
        int(position): JobResult(gap=("unmeasurable", reason))
        for position, reason in record.refusals[agent].items()
    }
    for position, run in _runs(session, record).items():
        for job in run.jobs:
            if job.agent == agent and job.role != "server":
                views = measurements.of_run(session, run.id)
                rows = [v.row for v in views if v.job_id == job.id and not v.provisional]
                results[position] = JobResult(rows, job.host, _gap(job))
    return evaluate(read_study(record.definition), summary.size, results)


def require(session: Session, study_run_id: int) -> StudyRun:
    if (record := session.get(StudyRun, study_run_id)) is None:
        raise NotFoundError(f"there is no study run {study_run_id}")
    return record


def _summary(record: StudyRun) -> StudyRunSummary:
    stored = {key: getattr(record, key) for key in StudyRunSummary.model_fields if key != "agents"}
    return StudyRunSummary(**stored, agents=list(record.refusals))


def _runs(session: Session, record: StudyRun) -> dict[int, RunView]:
    found = {}
    for part in record.parts:
        with suppress(NotFoundError):  # It has been deleted.
            found[part.position] = runs.get_run(session, part.run_id)
    return found


def _gap(job: JobView) -> tuple[Gap, str]:
    if job.status in ("queued", "running"):
        return "pending", "Its run has not finished yet."
    if job.status == "failed":
        return "not_measured", f"Its run failed: {job.error}"
    return "not_measured", "Its run was stopped before this row."
