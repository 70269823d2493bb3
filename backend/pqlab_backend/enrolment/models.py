from datetime import datetime
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from pqlab_backend.kit.db import Base


class Invitation(Base):
    __tablename__ = "invitations"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    labels: Mapped[list[Any]]
    token_hash: Mapped[str] = mapped_column(unique=True)
    created_by: Mapped[str | None]
    expires_at: Mapped[datetime]
    used_at: Mapped[datetime | None]
