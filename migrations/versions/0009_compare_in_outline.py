"""Indexes and outlines, so that no page reads more as the archive grows."""

import hashlib
import json
from statistics import geometric_mean
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

# Older rows get no outline, and are read whole if deletions ever bring them to the front.
_ROWS_OUTLINED = 20
_ROWS_AT_ONCE = 500


def upgrade() -> None:
    op.drop_index("ix_measurements_series_id_accepted_job_id", "measurements")
    op.add_column("measurements", sa.Column("compared_at", sa.DateTime(timezone=True)))
    op.add_column("measurements", sa.Column("outline", sa.JSON(none_as_null=True)))
    rows = sa.table(
        "measurements",
        *map(sa.column, ("id", "job_id", "series_id", "status", "accepted", "compared_at")),
        *(sa.column(name, sa.JSON()) for name in ("row", "outline")),
    )
    _date(rows)
    op.create_index(
        "ix_measurements_compare",
        "measurements",
        ["series_id", "accepted", "status", "compared_at", "job_id"],
    )
    _outline_the_newest(rows)
    _index_sites()
    deleted = sa.text("deleted_at IS NOT NULL AND purged_at IS NULL")
    op.create_index(
        "ix_runs_restorable", "runs", ["id"], sqlite_where=deleted, postgresql_where=deleted
    )


def _index_sites() -> None:
    runs = sa.table("runs", sa.column("id"), sa.column("spec", sa.JSON()))
    terms = sa.table("run_terms", *map(sa.column, ("kind", "value", "run_id")))
    host = runs.c.spec["target"]["host"].as_string()
    sites = sa.select(sa.literal("site"), host, runs.c.id).where(host.is_not(None))
    op.get_bind().execute(terms.insert().from_select(list(terms.c), sites))


def _date(rows: sa.TableClause) -> None:
    jobs = sa.table("jobs", *map(sa.column, ("id", "agent_id", "started_at")))
    series = sa.table("series", sa.column("id"), sa.column("workload"))
    timed = sa.or_(
        jobs.c.agent_id.is_not(None), rows.c.row["peak_memory_bytes"].as_float().is_(None)
    )
    began = sa.select(jobs.c.started_at).where(jobs.c.id == rows.c.job_id, timed)
    primitives = sa.select(series.c.id).where(series.c.workload == "primitives")
    dated = rows.update().where(rows.c.series_id.in_(primitives))
    op.get_bind().execute(dated.values(compared_at=began.scalar_subquery()))


def _outline_the_newest(rows: sa.TableClause) -> None:
    connection = op.get_bind()
    age = sa.func.row_number().over(
        partition_by=[rows.c.series_id, rows.c.accepted, rows.c.status],
        order_by=rows.c.compared_at.desc(),
    )
    aged = sa.select(rows.c.id, age.label("age")).where(rows.c.compared_at.is_not(None)).subquery()
    ids = connection.scalars(sa.select(aged.c.id).where(aged.c.age <= _ROWS_OUTLINED)).all()
    for start in range(0, len(ids), _ROWS_AT_ONCE):
        batch = rows.c.id.in_(ids[start : start + _ROWS_AT_ONCE])
        found = connection.execute(sa.select(rows.c.id, rows.c.row).where(batch))
        connection.execute(
            rows.update().where(rows.c.id == sa.bindparam("key")),
            [{"key": key, "outline": _outline(row)} for key, row in found.all()],
        )


def _outline(row: dict[str, Any]) -> list[Any]:
    medians = [each["median_ns"] for each in row["repetitions"]]
    median = geometric_mean(medians) if medians else row["median_ns"]
    build, other_tool = row["build"], row.get("source") is not None
    if build and not other_tool:
        build = {name: build.get(name) for name in ("sha256", "binding", "classical_half")}
    facts = {"method_version": row["method_version"], "build": build, "code_path": row["code_path"]}
    digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:32]
    return [row["status"], median, row["mean_ns"], digest, other_tool]
