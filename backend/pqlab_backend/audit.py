"""Who changed what, and when."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Mapped, Session, mapped_column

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


@dataclass(frozen=True)
class Actor:
    name: str | None
    address: str | None


# No account can have this name.
CONSOLE = Actor("server console", None)


def record(session: Session, actor: Actor, action: str, subject: str) -> None:
    """Stored by the caller's commit, so with the change or not at all."""
    session.add(AuditEvent(actor=actor.name, address=actor.address, action=action, subject=subject))


def last_was_by_another(
    session: Session, actor: Actor, action: str, subject: ColumnElement[bool]
) -> bool:
    """What the owner did before there were accounts counts as nobody else's."""
    events = select(AuditEvent.actor).where(AuditEvent.action == action, subject)
    return session.scalar(events.order_by(AuditEvent.id.desc()).limit(1)) not in (None, actor.name)
