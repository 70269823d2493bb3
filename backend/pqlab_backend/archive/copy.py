"""Copies a whole archive between databases of either kind, at whatever schema it has."""

import hashlib
import json
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import JSON, Connection, Engine, MetaData, Table, event, func, insert, select

from pqlab_backend.kit.migrate import migrate, revision_of
from pqlab_backend.tasks import store as tasks
from pqlab_core.errors import InputError

_ROWS_AT_ONCE = 500
# In a backup, beside the archive: the files of its data folder.
FILES_TABLE = "server_files"


def copy_archive(
    source: Engine, target: Engine, before_commit: Callable[[Connection], None] = lambda _: None
) -> dict[str, int]:
    """The rows in each table. The target gets all of them, read back and checked, or none."""
    with source.connect() as reader, target.connect() as writer:
        _start_snapshot(reader)
        if (revision := revision_of(reader)) is None:
            raise InputError("the source holds no pqlab archive")
        if revision_of(writer) not in (None, revision) or any(
            writer.execute(select(table).limit(1)).first() for table in _tables(writer).values()
        ):
            raise InputError(
                "the target is in use already; choose an empty database, "
                "or a data folder that no server has used"
            )
        migrate(writer, revision)
        copies, counts = _tables(writer), {}
        for name, table in _tables(reader).items():
            sent = _Tally()
            for rows in _batches(reader, table):
                writer.execute(insert(copies[name]), rows)
                sent.add(rows)
            stored = _Tally()
            for rows in _batches(writer, copies[name]):
                stored.add(rows)
            if vars(stored) != vars(sent):
                raise InputError(f"the table {name} read back differently, so nothing was copied")
            _continue_ids(writer, copies[name])
            counts[name] = sent.count
        before_commit(writer)
        writer.commit()
    return counts


class _Tally:
    """A checksum that ignores order, since the two databases sort text differently."""

    def __init__(self) -> None:
        self.count = self.checksum = 0

    def add(self, rows: list[dict[str, Any]]) -> None:
        for row in rows:
            text = json.dumps(row, sort_keys=True, default=repr)
            self.checksum += int.from_bytes(hashlib.sha256(text.encode()).digest())
        self.count += len(rows)


def _start_snapshot(reader: Connection) -> None:
    if reader.dialect.name == "sqlite":
        reader.exec_driver_sql("BEGIN")
    else:
        reader.execution_options(isolation_level="REPEATABLE READ")


def _tables(connection: Connection) -> dict[str, Table]:
    """Each after those that it refers to."""
    metadata = MetaData()

    @event.listens_for(metadata, "column_reflect")
    def keep_nulls(_inspector: object, _table: object, column: dict[str, Any]) -> None:
        if isinstance(column["type"], JSON):
            column["type"] = JSON(none_as_null=True)

    metadata.reflect(connection)
    others = {"alembic_version", FILES_TABLE, *tasks.TABLES}
    return {table.name: table for table in metadata.sorted_tables if table.name not in others}


def _batches(connection: Connection, table: Table) -> Iterator[list[dict[str, Any]]]:
    query = select(table).order_by(*table.primary_key).execution_options(yield_per=_ROWS_AT_ONCE)
    for rows in connection.execute(query).mappings().partitions():
        yield [{str(name): _in_utc(value) for name, value in row.items()} for row in rows]


def _in_utc(value: object) -> object:
    if not isinstance(value, datetime):
        return value
    return value.replace(tzinfo=UTC) if value.tzinfo is None else value.astimezone(UTC)


def _continue_ids(writer: Connection, table: Table) -> None:
    key = table.autoincrement_column
    if writer.dialect.name == "postgresql" and key is not None:
        sequence = func.pg_get_serial_sequence(table.name, key.name)
        writer.execute(select(func.setval(sequence, func.coalesce(func.max(key), 0) + 1, False)))
