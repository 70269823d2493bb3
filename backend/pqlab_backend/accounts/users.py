"""Accounts. Each function leaves the commit to its caller."""

from collections.abc import Sequence

from sqlalchemy import select, true
from sqlalchemy.orm import Session

from pqlab_backend import audit, revocations
from pqlab_backend.accounts import credentials, setup_tokens
from pqlab_backend.accounts.models import User
from pqlab_backend.accounts.passwords import hash_password
from pqlab_backend.accounts.schemas import NewUser, UserChange
from pqlab_backend.kit.advisory_locks import lock_until_commit
from pqlab_backend.kit.db import locked
from pqlab_backend.kit.errors import NotFoundError
from pqlab_backend.kit.tokens import token_hash
from pqlab_backend.kit.versions import check_version
from pqlab_core.errors import InputError, quoted


def any_exist(session: Session) -> bool:
    return session.scalar(select(User.id).limit(1)) is not None


def everyone(session: Session) -> Sequence[User]:
    return session.scalars(select(User).order_by(User.name)).all()


def named(session: Session, name: str) -> User | None:
    return session.scalar(select(User).where(User.name == name.strip().lower()))


def add(session: Session, actor: audit.Actor, new: NewUser) -> User:
    password_hash = hash_password(new.password)
    lock_until_commit(session.connection(), "users")  # An empty table has no row to lock.
    existing = locked(session, User, true())
    if any(user.name == new.name for user in existing):
        raise InputError(f"there is already a user {quoted(new.name)}", "name")
    if not existing and new.role != "admin":
        raise InputError("the first account must be an admin, since it turns accounts on", "role")
    user = User(name=new.name, password_hash=password_hash, role=new.role)
    session.add(user)
    setup_tokens.end_all(session)
    audit.record(session, actor, "user.add", f"{user.name} as {user.role}")
    session.flush()
    return user


def change(session: Session, actor: audit.Actor, user_id: int, wanted: UserChange) -> User:
    password_hash = wanted.password and hash_password(wanted.password)
    by_id = {user.id: user for user in locked(session, User, true())}
    if (user := by_id.get(user_id)) is None:
        raise NotFoundError(f"there is no user {user_id}")
    saved = {"role": user.role, "disabled": user.disabled}
    check_version(wanted.version, f"the account of {user.name}", saved)
    new = saved | wanted.model_dump(include=set(saved), exclude_none=True)
    if new != saved:
        # Before the audit events, whose time tells a restore that the archive has this change.
        state = revocations.AccountState(name=user.name, created_at=user.created_at, **new)
        revocations.record(session, [], state)
    if wanted.role not in (None, user.role):
        user.role = wanted.role or user.role
        audit.record(session, actor, "user.role", f"{user.name} to {user.role}")
    if wanted.disabled not in (None, user.disabled):
        user.disabled = not user.disabled
        audit.record(session, actor, "user.disable" if user.disabled else "user.enable", user.name)
    if password_hash:
        replace_password(session, user, password_hash)
        audit.record(session, actor, "user.reset_password", user.name)
    # Whoever held the old password may have made tokens with it.
    if password_hash or user.disabled:
        credentials.end_all(session, user, "session", "token")
    if not any(each.role == "admin" and not each.disabled for each in by_id.values()):
        raise InputError(f"{user.name} is the last admin; make another first")
    return user


def replace_password(session: Session, user: User, password_hash: str) -> None:
    revocations.record(session, [token_hash(user.password_hash)])
    user.password_hash = password_hash
