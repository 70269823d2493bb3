from dataclasses import dataclass

from sqlalchemy.orm import Session

from pqlab_backend.audit.models import AuditEvent


@dataclass(frozen=True)
class Actor:
    name: str | None
    address: str | None


# No account can have this name.
CONSOLE = Actor("server console", None)


def record(session: Session, actor: Actor, action: str, subject: str) -> None:
    """Stored by the caller's commit, so with the change or not at all."""
    session.add(AuditEvent(actor=actor.name, address=actor.address, action=action, subject=subject))
