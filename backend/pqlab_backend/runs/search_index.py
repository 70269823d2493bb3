"""Keeps the terms that runs are found by. The commit is the caller's."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from sqlalchemy import bindparam, delete, select, update
from sqlalchemy.orm import Session

from pqlab_backend.agents.models import Machine
from pqlab_backend.jobs.models import Job
from pqlab_backend.kit.db import insert_new
from pqlab_backend.runs.models import Run, RunTerm, TermKind
from pqlab_core.scan.targets import parse_endpoint
from pqlab_core.workloads import Row

_ALGORITHM_FIELDS = ("algorithms", "other_algorithms", "kex", "sig", "host_keys")
_TAGS = select(RunTerm.run_id, RunTerm.value).where(
    RunTerm.run_id.in_(bindparam("runs", expanding=True)),
    # The bare column would tempt SQLite to read every run's tags.
    RunTerm.kind.concat("") == "tag",
)


def index_run(session: Session, run: Run) -> None:
    """What is known before anything is measured. An import's machine stands for its agent."""
    _add(session, run.id, "algorithm", algorithms_in(run.spec))
    _add(session, run.id, "library", run.spec.get("implementations", []))
    if target := run.spec.get("target"):
        _add(session, run.id, "site", [target["host"]])
    if endpoints := run.spec.get("endpoints"):
        _add(session, run.id, "site", [parse_endpoint(endpoints[0]).host])
    places = [job.agent or job.machine for job in run.jobs]
    _add(session, run.id, "agent", [place.name for place in places if place])


def rename_imported_machine(session: Session, machine: Machine, name: str) -> None:
    """A run that an agent measured stays under that agent's name."""
    imports = select(Job.run_id).where(Job.machine_id == machine.id, Job.agent_id.is_(None))
    terms = update(RunTerm).where(RunTerm.kind == "agent", RunTerm.run_id.in_(imports))
    session.execute(terms.values(value=name))


def index_rows(session: Session, run_id: int, rows: Iterable[Row]) -> None:
    """A spec may leave the library to the agent, so the rows name it."""
    _add(session, run_id, "library", libraries_in(rows))


def algorithms_in(spec: dict[str, Any]) -> list[str]:
    return [name for field in _ALGORITHM_FIELDS for name in spec.get(field, [])]


def libraries_in(rows: Iterable[Row]) -> list[str]:
    return [row.subject["implementation"] for row in rows if row.implementation_is_library]


def set_tags(session: Session, run_id: int, tags: list[str]) -> None:
    session.execute(delete(RunTerm).where(RunTerm.run_id == run_id, RunTerm.kind == "tag"))
    _add(session, run_id, "tag", tags)


def tags_of(session: Session, run_ids: list[int]) -> dict[int, list[str]]:
    tags = defaultdict(list)
    for run_id, value in sorted(session.execute(_TAGS, {"runs": run_ids})):
        tags[run_id].append(value)
    return tags


def _add(session: Session, run_id: int, kind: TermKind, values: list[str]) -> None:
    # Sorted, so that two jobs of one run never wait for each other's terms.
    terms = [{"run_id": run_id, "kind": kind, "value": value} for value in sorted(set(values))]
    insert_new(session, RunTerm, terms)
