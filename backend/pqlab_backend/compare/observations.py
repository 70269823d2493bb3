"""Stored rows as a comparison's observations. Most are needed only in outline."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Select, bindparam, select
from sqlalchemy.orm import Session

from pqlab_backend.agents.models import Machine
from pqlab_backend.jobs.models import Job
from pqlab_backend.kit.db import in_batches
from pqlab_backend.kit.errors import ConflictError
from pqlab_backend.measurements.models import ROW_TEXT, Measurement, Series
from pqlab_core.catalog import Kind, Operation
from pqlab_core.compare.contender import Contender, Observation
from pqlab_core.compare.imported import representative
from pqlab_core.compare.outline import Outline
from pqlab_core.primitives.row import PrimitiveRow

# As a subquery it is always one look-up a row. A join may read every job.
_RUN = select(Job.run_id).where(Job.id == Measurement.job_id).correlate(Measurement)
COLUMNS = (
    *(Measurement.id, Measurement.job_id, _RUN.scalar_subquery(), Measurement.compared_at),
    *(Measurement.accepted, Measurement.series_id, Measurement.status),
    *(Machine.name, Series.algorithm, Series.implementation, Series.operation),
)
_TEXTS = select(Measurement.id, ROW_TEXT).where(
    Measurement.id.in_(bindparam("ids", expanding=True))
)


class Stored(NamedTuple):
    """`COLUMNS`, and then the row in outline or whole."""

    id: int
    job_id: int
    run_id: int
    started_at: datetime
    accepted: bool
    series_id: int
    status: str
    machine: str
    algorithm: str
    implementation: str
    operation: Operation
    outline: list[Any] | None = None
    text: str | None = None


def read(session: Session, query: Select[*tuple[Any, ...]]) -> list[Stored]:
    return [Stored(*each) for each in session.connection().execute(query).all()]


def observations_of(session: Session, found: Sequence[Stored], kind: Kind) -> list[Observation]:
    grouped = defaultdict(list)
    for each in sorted(found, key=lambda each: each.id):
        grouped[each.machine, each.algorithm, each.implementation, each.job_id].append(each)
    reader = _Reader(session, found)
    return [_observation(members, reader, kind) for members in grouped.values()]


class _Reader:
    """Fetches a job's rows when one is first asked for, and parses only those asked for."""

    def __init__(self, session: Session, found: Sequence[Stored]) -> None:
        self._session = session
        self._texts = {each.id: each.text for each in found if each.text}
        self._rows: dict[int, PrimitiveRow] = {}
        self._of_job = defaultdict(list)
        for each in found:
            self._of_job[each.job_id].append(each.id)
        self._fetch([each.id for each in found if not (each.outline or each.text)])

    def row(self, stored: Stored) -> PrimitiveRow:
        if stored.id not in self._rows:
            if stored.id not in self._texts:
                self._fetch(self._of_job[stored.job_id])
            if stored.id not in self._texts:
                raise ConflictError(f"run {stored.run_id} was purged just now; ask again")
            self._rows[stored.id] = PrimitiveRow.model_validate_json(self._texts[stored.id])
        return self._rows[stored.id]

    def _fetch(self, ids: list[int]) -> None:
        for batch in in_batches(ids):
            self._texts |= dict(self._session.connection().execute(_TEXTS, {"ids": batch}).all())


class _UnreadRows(Mapping[Operation, PrimitiveRow]):
    def __init__(self, stored: dict[Operation, Stored], reader: _Reader) -> None:
        self._stored, self._reader = stored, reader

    def __getitem__(self, operation: Operation) -> PrimitiveRow:
        return self._reader.row(self._stored[operation])

    def __iter__(self) -> Iterator[Operation]:
        return iter(self._stored)

    def __len__(self) -> int:
        return len(self._stored)


def _observation(members: list[Stored], reader: _Reader, kind: Kind) -> Observation:
    first, stored = members[0], {each.operation: each for each in members}
    outlines = {each.operation: Outline(*each.outline) for each in members if each.outline}
    rows: Mapping[Operation, PrimitiveRow] = _UnreadRows(stored, reader)
    # Some have no outline, or an imported file has several runs of one operation.
    if len(outlines) < len(members):
        by_operation = defaultdict(list)
        for each in members:
            by_operation[each.operation].append(reader.row(each))
        outlines, rows = {}, {name: representative(e, kind) for name, e in by_operation.items()}
        stored = {
            each.operation: each
            for each in members
            if reader.row(each).source == rows[each.operation].source
        }
    return Observation(
        contender=Contender(first.machine, first.algorithm, first.implementation),
        job_id=first.job_id,
        run_id=first.run_id,
        rows=rows,
        measurement_ids={name: each.id for name, each in stored.items()},
        provisional=not all(each.accepted for each in members),
        started=first.started_at.timestamp(),
        given_outlines=outlines,
    )
