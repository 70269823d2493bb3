"""Stored rows as a comparison's observations. Most are needed only in outline."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic_core import from_json
from sqlalchemy import Integer, Row, Select, Text, bindparam, cast, select
from sqlalchemy.orm import Session

from pqlab_backend.agents.models import Machine
from pqlab_backend.jobs.models import Job
from pqlab_backend.kit.db import in_batches
from pqlab_backend.kit.errors import ConflictError
from pqlab_backend.measurements.models import ROW_TEXT, Measurement, Series
from pqlab_core.catalog import Kind, Operation
from pqlab_core.compare.contender import Contender, Observation
from pqlab_core.compare.handshakes import HandshakeObservation
from pqlab_core.compare.imported import named_by_build, representative
from pqlab_core.compare.outline import HandshakeOutline, Outline, handshake_outline_of, outline_of
from pqlab_core.primitives.row import PrimitiveRow
from pqlab_core.tls.row import HandshakeRow

R = TypeVar("R", PrimitiveRow, HandshakeRow)
# Of a measurement. What it shares with others, its job and its series, is read only once.
COLUMNS = (
    *(Measurement.id, Measurement.job_id, Measurement.series_id, Measurement.sequence),
    *(Measurement.status, Measurement.accepted, Measurement.final),
)
OUTLINE_TEXT = cast(Measurement.outline, Text)
# Written into the statement, since binding hundreds of numbers costs more than the query.
_IDS = bindparam("ids", type_=Integer, expanding=True, literal_execute=True)
_TEXTS = select(Measurement.id, ROW_TEXT).where(Measurement.id.in_(_IDS))
_JOBS = select(Job.started_at, Job.id, Job.run_id, Job.status, Job.agent_id).where(Job.id.in_(_IDS))
_SUBJECTS = (
    select(Series.id, Series.operation, Machine.name, Series.algorithm, Series.implementation)
    .join(Machine)
    .where(Series.id.in_(_IDS))
)

# By their text, so nothing is ever stale. One view after another shows mostly the same rows.
_parse_primitive = lru_cache(maxsize=1024)(PrimitiveRow.model_validate_json)


@lru_cache(maxsize=8192)
def _parse_outline(text: str) -> Outline:
    return Outline._make(from_json(text))


class StoredRow(NamedTuple):
    """`COLUMNS`, and then the row in outline or whole."""

    id: int
    job_id: int
    series_id: int
    # It rises with every change to the row.
    sequence: int
    status: str
    accepted: bool
    final: bool
    outline: str | None
    text: str | None


class _Job(NamedTuple):
    started: float
    id: int
    run_id: int
    # If not, only its final rows have all their samples.
    finished_here: bool

    def cut_short(self, row: StoredRow | Row[*tuple[Any, ...]]) -> bool:
        return row.accepted and not (self.finished_here or row.final)


class Sources(NamedTuple):
    """All that a comparison is made from, so equal sources give equal comparisons."""

    rows: tuple[StoredRow, ...]
    jobs: tuple[_Job, ...]
    # Each series' id, contender and operation.
    subjects: tuple[tuple[int, Contender, Operation], ...]

    @property
    def run_ids(self) -> set[int]:
        return {each.run_id for each in self.jobs}


def sources_of(
    session: Session, queries: Sequence[Select[*tuple[Any, ...]]], depth: int
) -> Sources:
    """From the last `depth` jobs of each series and status, among the rows of each query."""
    found: dict[int, StoredRow] = {}
    jobs: dict[int, _Job] = {}
    for query in queries:
        rows, their_jobs = _recent(session, query, depth)
        found |= {each.id: each for each in rows}
        jobs |= their_jobs
    subjects = _by_id(session, _SUBJECTS, {each.series_id for each in found.values()})
    return Sources(
        tuple(found.values()),
        tuple(jobs[key] for key in sorted({each.job_id for each in found.values()})),
        tuple(sorted((key, Contender(*names), operation) for key, operation, *names in subjects)),
    )


def observations_of(session: Session, sources: Sources, kind: Kind) -> list[Observation]:
    jobs = {each.id: each for each in sources.jobs}
    subjects = {key: (contender, operation) for key, contender, operation in sources.subjects}
    grouped = defaultdict(list)
    for each in sources.rows:
        if subject := subjects.get(each.series_id):
            contender, operation = subject
            grouped[contender, each.job_id].append((operation, each))
    reader = _Reader(session, sources.rows, _parse_primitive)
    observations = []
    for (contender, job_id), members in grouped.items():
        observations += _of_job(contender, jobs[job_id], members, reader, kind)
    return observations


def fetch_rows(observations: Iterable[Observation]) -> None:
    """In one query, where reading them as they are needed would take one for each job."""
    wanted: dict[_Reader[PrimitiveRow], list[int]] = defaultdict(list)
    for each in observations:
        if isinstance(each.rows, _UnreadRows):
            wanted[each.rows.reader] += [row.id for row in each.rows.stored.values()]
    for reader, ids in wanted.items():
        reader.fetch(ids)


def handshake_observations_of(
    session: Session,
    query: Select[*tuple[Any, ...]],
    contenders: Mapping[int, Contender],
    depth: int,
) -> list[HandshakeObservation]:
    """Likewise. `contenders` has that of each series."""
    found, jobs = _recent(session, query, depth)
    reader = _Reader(session, found, HandshakeRow.model_validate_json)
    return [
        HandshakeObservation(
            contender=contenders[each.series_id],
            job_id=each.job_id,
            outline=HandshakeOutline._make(from_json(each.outline))
            if each.outline
            else handshake_outline_of(reader.row(each)),
            read_row=partial(reader.row, each),
            run_id=jobs[each.job_id].run_id,
            measurement_id=each.id,
            provisional=not each.accepted,
            cut_short=jobs[each.job_id].cut_short(each),
            started=jobs[each.job_id].started,
        )
        for each in found
    ]


def _recent(
    session: Session, query: Select[*tuple[Any, ...]], depth: int
) -> tuple[list[StoredRow], dict[int, _Job]]:
    """The rows in order of id, and their jobs."""
    found = sorted(map(StoredRow._make, session.connection().execute(query).all()))
    jobs = jobs_by_id(session, {each.job_id for each in found})
    found = [each for each in found if each.job_id in jobs]
    of_series = defaultdict(list)
    for each in found:
        of_series[each.series_id, each.status].append(each)
    too_old: set[int] = set()
    for rows in of_series.values():
        if len(rows) > depth:
            oldest = sorted({jobs[each.job_id] for each in rows})[-depth:][0]
            too_old.update(each.id for each in rows if jobs[each.job_id] < oldest)
    return [each for each in found if each.id not in too_old], jobs


def jobs_by_id(session: Session, ids: set[int]) -> dict[int, _Job]:
    return {
        key: _Job(
            started_at.timestamp() if started_at else 0,
            key,
            run_id,
            status == "finished" and agent is not None,
        )
        for started_at, key, run_id, status, agent in _by_id(session, _JOBS, ids)
    }


def _by_id(session: Session, query: Select[*tuple[Any, ...]], ids: Iterable[int]) -> Iterator[Any]:
    for batch in in_batches(sorted(ids)):
        yield from session.connection().execute(query, {"ids": batch}).all()


class _Reader(Generic[R]):
    """Fetches a job's rows when one is first asked for, and parses only those asked for."""

    def __init__(
        self, session: Session, found: Sequence[StoredRow], parse: Callable[[str], R]
    ) -> None:
        self._session = session
        self._parse: Callable[[str], R] = parse
        self._texts = {each.id: each.text for each in found if each.text}
        self._rows: dict[int, R] = {}
        self._of_job = defaultdict(list)
        for each in found:
            self._of_job[each.job_id].append(each.id)
        self.fetch([each.id for each in found if not (each.outline or each.text)])

    def row(self, stored: StoredRow) -> R:
        if stored.id not in self._rows:
            if stored.id not in self._texts:
                self.fetch(self._of_job[stored.job_id])
            if stored.id not in self._texts:
                raise ConflictError("one of these runs was purged just now; ask again")
            self._rows[stored.id] = self._parse(self._texts[stored.id])
        return self._rows[stored.id]

    def fetch(self, ids: list[int]) -> None:
        self._texts |= dict(_by_id(self._session, _TEXTS, set(ids).difference(self._texts)))


class _UnreadRows(Mapping[Operation, PrimitiveRow]):
    def __init__(self, stored: dict[Operation, StoredRow], reader: _Reader[PrimitiveRow]) -> None:
        self.stored, self.reader = stored, reader

    def __getitem__(self, operation: Operation) -> PrimitiveRow:
        return self.reader.row(self.stored[operation])

    def __contains__(self, operation: object) -> bool:
        return operation in self.stored

    def __iter__(self) -> Iterator[Operation]:
        return iter(self.stored)

    def __len__(self) -> int:
        return len(self.stored)


def _of_job(
    contender: Contender,
    job: _Job,
    members: list[tuple[Operation, StoredRow]],
    reader: _Reader[PrimitiveRow],
    kind: Kind,
) -> list[Observation]:
    """One, unless it is an imported file that holds several builds of a library."""
    if job.finished_here:
        return [_observation(contender, job, members, reader, kind)]
    by_build = defaultdict(list)
    for name, each in members:
        outline = _parse_outline(each.outline) if each.outline else outline_of(reader.row(each))
        by_build[outline.build if outline.other_tool else ""].append((name, each))
    found = [_observation(contender, job, each, reader, kind) for each in by_build.values()]
    return named_by_build(found) if len(found) > 1 else found


def _observation(
    contender: Contender,
    job: _Job,
    members: list[tuple[Operation, StoredRow]],
    reader: _Reader[PrimitiveRow],
    kind: Kind,
) -> Observation:
    stored = dict(members)
    ids, outlines = {}, {}
    provisional = cut_short = False
    for name, each in members:
        ids[name] = each.id
        if each.outline:
            outlines[name] = _parse_outline(each.outline)
        provisional = provisional or not each.accepted
        cut_short = cut_short or job.cut_short(each)
    rows: Mapping[Operation, PrimitiveRow] = _UnreadRows(stored, reader)
    # Some have no outline, or an imported file has several runs of one operation.
    if len(outlines) < len(members):
        by_operation = defaultdict(list)
        for name, each in members:
            by_operation[name].append(reader.row(each))
        outlines, rows = {}, {name: representative(e, kind) for name, e in by_operation.items()}
        ids = {name: e.id for name, e in members if reader.row(e).source == rows[name].source}
    return Observation(
        contender=contender,
        job_id=job.id,
        run_id=job.run_id,
        rows=rows,
        measurement_ids=ids,
        provisional=provisional,
        cut_short=cut_short,
        started=job.started,
        given_outlines=outlines,
    )
