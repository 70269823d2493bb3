"""Alembic's entry point. `pqlab_backend.kit.migrate` hands it an open connection."""

from typing import Literal

from alembic import context

import pqlab_backend.app  # noqa: F401  Importing it registers every model.
from pqlab_backend.kit.db import Base, UtcDateTime


def _render(kind: str, item: object, _context: object) -> str | Literal[False]:
    """A generated migration names none of our types, which may change after it is written."""
    return "sa.DateTime(timezone=True)" if isinstance(item, UtcDateTime) else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    render_as_batch=True,
    render_item=_render,
)
with context.begin_transaction():
    context.run_migrations()
