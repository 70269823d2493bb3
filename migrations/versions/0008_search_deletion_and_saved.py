"""Notes, search terms and deletion of runs, the index for history, and saved comparisons."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("runs", sa.Column("notes", sa.String(), nullable=False, server_default=""))
    op.add_column("runs", sa.Column("search_text", sa.String(), nullable=False, server_default=""))
    op.add_column("runs", sa.Column("deleted_at", _MOMENT))
    op.add_column("runs", sa.Column("deleted_by", sa.String()))
    op.add_column("runs", sa.Column("purged_at", _MOMENT))
    op.add_column(
        "measurements",
        sa.Column("withheld", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    terms = op.create_table(
        "run_terms",
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("value", sa.String(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_run_terms_run_id")),
        sa.PrimaryKeyConstraint("kind", "value", "run_id", name=op.f("pk_run_terms")),
    )
    op.create_table(
        "saved_comparisons",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("notes", sa.String(), nullable=False),
        sa.Column("headline", sa.String()),
        sa.Column("created_by", sa.String()),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.Column("query", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("runs", sa.JSON(), nullable=False),
        sa.Column("comparison", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_saved_comparisons")),
    )
    for table, columns in (
        ("runs", ["created_at"]),
        ("runs", ["created_by"]),
        ("run_terms", ["run_id"]),
        ("saved_comparisons", ["created_at"]),
        ("series", ["algorithm", "machine_id"]),
    ):
        op.create_index(op.f("_".join(["ix", table, *columns])), table, columns)
    op.create_index(
        "ix_measurements_history",
        "measurements",
        ["series_id", "accepted", "status", "created_at", "id", "fingerprint"],
    )
    _index_earlier_runs(terms)


def _index_earlier_runs(terms: sa.Table) -> None:
    connection = op.get_bind()
    runs = sa.table(
        "runs",
        *(sa.column(name) for name in ("id", "title", "search_text")),
        sa.column("spec", sa.JSON()),
    )
    found = set()
    for key, title, spec in connection.execute(
        sa.select(runs.c.id, runs.c.title, runs.c.spec)
    ).all():
        connection.execute(
            runs.update().where(runs.c.id == key).values(search_text=title.casefold())
        )
        for field in ("algorithms", "other_algorithms", "kex", "sig"):
            found |= {("algorithm", name, key) for name in spec.get(field, [])}
        found |= {("library", name, key) for name in spec.get("implementations", [])}
    stored = sa.text("""
        SELECT 'agent', coalesce(agents.name, machines.name), run_id FROM jobs
        LEFT JOIN agents ON agents.id = agent_id
        LEFT JOIN machines ON machines.id = jobs.machine_id
        UNION
        SELECT 'library', implementation, run_id FROM measurements
        JOIN series ON series.id = series_id JOIN jobs ON jobs.id = job_id
        WHERE workload IN ('primitives', 'tls')
    """)
    found |= {(kind, value, key) for kind, value, key in connection.execute(stored)}
    if found:
        op.bulk_insert(terms, [{"kind": k, "value": v, "run_id": key} for k, v, key in found])
