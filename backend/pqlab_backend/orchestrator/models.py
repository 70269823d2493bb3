from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from pqlab_backend.kit.db import Base, now


class RuleOverride(Base):
    """A user's table, which stands in for the derived one until it is removed."""

    __tablename__ = "rule_overrides"

    machine_id: Mapped[int] = mapped_column(
        ForeignKey("machines.id", ondelete="CASCADE"), primary_key=True
    )
    rules: Mapped[dict[str, Any]]
    saved_at: Mapped[datetime] = mapped_column(default=now)
