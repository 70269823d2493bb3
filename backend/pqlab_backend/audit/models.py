from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from pqlab_backend.kit.db import Base, now


class AuditEvent(Base):
    __tablename__ = "audit_events"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=now)
    # Null where nobody was signed in.
    actor: Mapped[str | None]
    address: Mapped[str | None]
    action: Mapped[str]
    subject: Mapped[str]
