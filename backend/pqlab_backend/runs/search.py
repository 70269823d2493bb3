"""Finds runs, and lists what there is to filter them by."""

from typing import Any

from sqlalchemy import ColumnElement, case, func, or_, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from pqlab_backend.kit.db import MAX_ID
from pqlab_backend.runs.models import NOT_DELETED, RESTORABLE, Run, RunTerm, TermKind
from pqlab_backend.runs.schemas import RunFilters, RunPage, RunQuery
from pqlab_backend.runs.views import views_of, with_jobs
from pqlab_core import catalog


def list_runs(session: Session, query: RunQuery) -> RunPage:
    matching = select(Run.id).where(*_conditions(query)).order_by(Run.id.desc())
    ids = session.scalars(matching.limit(query.limit + 1)).all()
    shown = with_jobs().where(Run.id.in_(ids[: query.limit]), Run.purged_at.is_(None))
    return RunPage(
        runs=views_of(session, session.scalars(shown.order_by(Run.id.desc())).all()),
        next_before=ids[query.limit - 1] if len(ids) > query.limit else None,
    )


def filters(session: Session) -> RunFilters:
    def terms(kind: TermKind) -> list[str]:
        of_kind = RunTerm.kind == kind
        return _distinct(session, RunTerm.value, [of_kind], [RunTerm.run_id == Run.id])

    restorable = select(func.count()).where(RESTORABLE)
    return RunFilters(
        algorithm=terms("algorithm"),
        agent=terms("agent"),
        library=terms("library"),
        tag=terms("tag"),
        person=_distinct(session, Run.created_by, [], []),
        deleted=session.scalar(restorable) or 0,
    )


def _conditions(query: RunQuery) -> list[ColumnElement[bool]]:
    found = [RESTORABLE if query.deleted else NOT_DELETED]
    known = [each.name for each in map(catalog.lookup, query.algorithm) if each]
    wanted: dict[TermKind, list[str]] = {
        "algorithm": query.algorithm + known,
        "agent": query.agent,
        "library": query.library,
        "tag": query.tag,
    }
    for kind, values in wanted.items():
        if values:
            # Of a single value the index gives the runs in order, so none is named twice.
            any_of = RunTerm.value.in_(sorted(set(values)))
            having = select(RunTerm.run_id).where(RunTerm.kind == kind, any_of)
            found.append(Run.id.in_(having))
    if query.person:
        found.append(Run.created_by.in_(query.person))
    if query.workload:
        found.append(Run.workload == query.workload)
    if query.since:
        found.append(Run.created_at >= query.since)
    if query.until:
        found.append(Run.created_at <= query.until)
    if query.before:
        found.append(Run.id < query.before)
    return found + [_has_word(word) for word in query.q.casefold().split()]


def _has_word(word: str) -> ColumnElement[bool]:
    in_text = Run.search_text.contains(word, autoescape=True)
    is_number = word.isascii() and word.isdigit() and int(word) <= MAX_ID
    return or_(in_text, Run.id == int(word)) if is_number else in_text


def _distinct(
    session: Session,
    column: InstrumentedAttribute[Any],
    scope: list[ColumnElement[bool]],
    to_run: list[ColumnElement[bool]],
) -> list[str]:
    """Steps through the index from one value to the next, where DISTINCT would read all of it."""
    first = select(func.min(column).label("value")).where(*scope).cte(recursive=True)
    following = select(func.min(column)).where(*scope, column > first.c.value).scalar_subquery()
    values = first.union_all(select(following).where(first.c.value.is_not(None)))
    # Not EXISTS, which PostgreSQL turns into a join of the whole table.
    a_run = select(Run.id).where(column == values.c.value, *scope, *to_run, NOT_DELETED)
    # The steps end with a null, for which every run would be searched.
    in_use = case((values.c.value.is_not(None), a_run.limit(1).scalar_subquery())).is_not(None)
    return sorted(session.scalars(select(values.c.value).where(in_use)), key=str.casefold)
