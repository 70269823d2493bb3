"""Alembic's entry point. `pqlab_backend.kit.migrate` hands it an open connection."""

from alembic import context

import pqlab_backend.app  # noqa: F401  Importing it registers every model.
from pqlab_backend.kit.db import Base

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
