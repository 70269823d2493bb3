from datetime import datetime
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from pqlab_backend.kit.db import Base, now


class SavedComparison(Base):
    """A copy of the figures. It has no foreign key, since it outlives the runs that it read."""

    __tablename__ = "saved_comparisons"

    # Random, so that the link of a deleted one never comes to show another.
    id: Mapped[str] = mapped_column(primary_key=True)
    title: Mapped[str]
    notes: Mapped[str]
    headline: Mapped[str | None]
    created_by: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now, index=True)
    query: Mapped[dict[str, Any]]
    # The `id`, `title` and `shown` of each.
    runs: Mapped[list[Any]]
    comparison: Mapped[dict[str, Any]] = mapped_column(deferred=True)
