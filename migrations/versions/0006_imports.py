"""Imported jobs, which have no agent, and samples that have expired."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    with op.batch_alter_table("jobs") as jobs:
        jobs.alter_column("agent_id", existing_type=sa.Integer(), nullable=True)
        jobs.add_column(sa.Column("imported", sa.JSON(none_as_null=True)))
        jobs.add_column(sa.Column("import_digest", sa.String()))
        jobs.create_unique_constraint(op.f("uq_jobs_import_digest"), ["import_digest"])
    op.add_column("measurements", sa.Column("samples_expired_at", sa.DateTime(timezone=True)))
