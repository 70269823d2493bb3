"""Sessions and API tokens. Only their hashes are stored."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import bindparam, delete, select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session, joinedload

from pqlab_backend import revocations
from pqlab_backend.accounts.models import Credential, CredentialKind, Role, User
from pqlab_backend.kit.db import now
from pqlab_backend.kit.tokens import new_token, token_hash

SESSION_LIFETIME = timedelta(days=14)
# Reading should not mean writing every time.
_LAST_USED_PRECISION = timedelta(minutes=5)
# Built once: every request asks.
_VALID = (
    select(Credential)
    .where(Credential.kind == bindparam("kind"), Credential.token_hash == bindparam("hashed"))
    .where(Credential.expires_at > bindparam("at"))
    .options(joinedload(Credential.user))
)


def issue(
    session: Session, user: User, kind: CredentialKind, name: str, role: Role, life: timedelta
) -> tuple[Credential, str]:
    session.execute(
        delete(Credential).where(Credential.kind == "session", Credential.expires_at < now())
    )
    token = new_token(kind)
    credential = Credential(
        user=user,
        kind=kind,
        name=name,
        token_hash=token_hash(token),
        role=role,
        expires_at=now() + life,
    )
    session.add(credential)
    session.flush()
    return credential, token


def find(session: Session, kind: CredentialKind, token: str) -> Credential | None:
    wanted = {"kind": kind, "hashed": token_hash(token), "at": now()}
    credential = session.scalar(_VALID, wanted)
    if credential is None or credential.user.disabled:
        return None
    last = credential.last_used_at
    if kind == "token" and (last is None or now() - last > _LAST_USED_PRECISION):
        credential.last_used_at = now()
        try:
            session.commit()
        except OperationalError:
            session.rollback()  # On a full disk a token must still read.
    return credential


def tokens_of(session: Session, user: User) -> Sequence[Credential]:
    query = select(Credential).where(Credential.user_id == user.id, Credential.kind == "token")
    return session.scalars(query.order_by(Credential.id)).all()


def end(session: Session, credential: Credential) -> None:
    session.delete(credential)
    revocations.record(session, [credential.token_hash])


def end_all(session: Session, user: User, *kinds: CredentialKind) -> None:
    ending = delete(Credential).where(Credential.user_id == user.id, Credential.kind.in_(kinds))
    revocations.record(session, session.scalars(ending.returning(Credential.token_hash)))


def csrf_token(session_token: str) -> str:
    return token_hash(f"csrf:{session_token}")
