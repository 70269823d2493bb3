"""Study runs, and the ordinary runs that they are made of."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "study_runs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("size", sa.String(), nullable=False),
        sa.Column("definition", sa.String(), nullable=False),
        sa.Column("refusals", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("created_by", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_study_runs")),
    )
    op.create_table(
        "study_parts",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("study_run_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("fk_study_parts_run_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["study_run_id"], ["study_runs.id"], name=op.f("fk_study_parts_study_run_id")
        ),
        sa.PrimaryKeyConstraint("run_id", name=op.f("pk_study_parts")),
    )
    with op.batch_alter_table("study_parts", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_study_parts_study_run_id"), ["study_run_id"], unique=False
        )
