"""Keeps the terms that runs are found by. The commit is the caller's."""

from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy import delete, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from pqlab_backend.runs.models import Run, RunTerm, TermKind
from pqlab_core.workloads import Row

_ALGORITHM_FIELDS = ("algorithms", "other_algorithms", "kex", "sig")


def index_run(session: Session, run: Run) -> None:
    """What is known before anything is measured. An import's machine stands for its agent."""
    algorithms = [name for field in _ALGORITHM_FIELDS for name in run.spec.get(field, [])]
    _add(session, run.id, "algorithm", algorithms)
    _add(session, run.id, "library", run.spec.get("implementations", []))
    places = [job.agent or job.machine for job in run.jobs]
    _add(session, run.id, "agent", [place.name for place in places if place])


def index_rows(session: Session, run_id: int, rows: Iterable[Row]) -> None:
    """A spec may leave the library to the agent, so the rows name it."""
    timed_libraries = (row for row in rows if row.workload in ("primitives", "tls"))
    _add(session, run_id, "library", [row.subject["implementation"] for row in timed_libraries])


def set_tags(session: Session, run_id: int, tags: list[str]) -> None:
    session.execute(delete(RunTerm).where(RunTerm.run_id == run_id, RunTerm.kind == "tag"))
    _add(session, run_id, "tag", tags)


def tags_of(session: Session, run_ids: list[int]) -> dict[int, list[str]]:
    # The kind is tested here: in the query, it would tempt SQLite to read every run's tags.
    found = select(RunTerm.run_id, RunTerm.kind, RunTerm.value).where(RunTerm.run_id.in_(run_ids))
    tags = defaultdict(list)
    for run_id, kind, value in sorted(session.execute(found)):
        if kind == "tag":
            tags[run_id].append(value)
    return tags


def _add(session: Session, run_id: int, kind: TermKind, values: list[str]) -> None:
    # Sorted, so that two jobs of one run never wait for each other's terms.
    terms = [{"run_id": run_id, "kind": kind, "value": value} for value in sorted(set(values))]
    if terms:
        dialect = sqlite if session.get_bind().dialect.name == "sqlite" else postgresql
        session.execute(dialect.insert(RunTerm).on_conflict_do_nothing(), terms)
