"""Applies the revocation log to a restored archive.

The archive may not be migrated yet, so the statements name only columns that every release has.
"""

import secrets
from collections.abc import Iterator
from typing import get_args

from sqlalchemy import Connection, delete, func, insert, inspect, select, update

from pqlab_backend import revocations
from pqlab_backend.accounts.models import Credential, Role, User
from pqlab_backend.accounts.passwords import hash_password
from pqlab_backend.agents.models import Agent
from pqlab_backend.audit import CONSOLE, AuditEvent
from pqlab_backend.enrolment.models import Invitation
from pqlab_backend.kit.db import now
from pqlab_backend.kit.tokens import token_hash
from pqlab_backend.revocations import Revocation

# The action and the subject for the audit log, and a sentence for the operator.
_Change = tuple[str, str, str | None]


def revoke_again(archive: Connection) -> list[str]:
    """Returns sentences that say what was revoked. The commit is the caller's."""
    entries = revocations.recorded()
    if not entries or not inspect(archive).has_table(User.__tablename__):
        return []
    hashes = {each for entry in entries for each in entry.hashes}
    changes = [
        *_restrict_accounts(archive, entries),
        *_end_passwords(archive, hashes),
        *_delete_tokens(archive, hashes),
        *_revoke_agents(archive, hashes),
    ]
    for action, subject, _ in changes:
        event = {"actor": CONSOLE.name, "action": action, "subject": f"{subject} (after a restore)"}
        archive.execute(insert(AuditEvent).values(event))
    said = [sentence for _, _, sentence in changes if sentence]
    admins = select(User.id).filter_by(role="admin", disabled=False)
    if archive.scalar(select(User.id)) and not archive.scalar(admins):
        said.append("No admin is left, so add one with `pqlab user add NAME --role admin`.")
    return said


def _restrict_accounts(archive: Connection, entries: list[Revocation]) -> Iterator[_Change]:
    # An entry that the archive has seen may have been reversed before the backup.
    seen_until = archive.scalar(
        select(func.max(AuditEvent.at)).where(AuditEvent.action.startswith("user."))
    )
    missed = [e.account for e in entries if e.account and (not seen_until or e.at > seen_until)]
    latest = {(each.name, each.created_at): each for each in missed}
    accounts = select(User.id, User.name, User.created_at, User.role, User.disabled)
    for user in archive.execute(accounts).all():
        if (state := latest.get((user.name, user.created_at))) is None:
            continue
        change = update(User).where(User.id == user.id)
        if state.role in get_args(Role)[: get_args(Role).index(user.role)]:
            archive.execute(change.values(role=state.role))
            said = f"The account {user.name} keeps its lower role, {state.role}."
            yield "user.role", f"{user.name} to {state.role}", said
        if state.disabled and not user.disabled:
            archive.execute(change.values(disabled=True))
            yield "user.disable", user.name, f"The account {user.name} stays disabled."


def _end_passwords(archive: Connection, hashes: set[str]) -> Iterator[_Change]:
    for user in archive.execute(select(User.id, User.name, User.password_hash)).all():
        if token_hash(user.password_hash) in hashes:
            unknown = hash_password(secrets.token_urlsafe())
            archive.execute(update(User).where(User.id == user.id).values(password_hash=unknown))
            said = (
                f"The password of {user.name} was changed after the backup, so set a new one with "
                f"`pqlab user reset-password {user.name}`."
            )
            yield "user.reset_password", user.name, said


def _delete_tokens(archive: Connection, hashes: set[str]) -> Iterator[_Change]:
    credentials = select(Credential.id, Credential.kind, Credential.name, Credential.token_hash)
    for each in archive.execute(credentials).all():
        if each.token_hash in hashes:
            archive.execute(delete(Credential).where(Credential.id == each.id))
            if each.kind == "token":
                yield "token.delete", each.name, f"The API token {each.name} stays deleted."
    unused = select(Invitation.id, Invitation.name, Invitation.token_hash).filter_by(used_at=None)
    for invitation in archive.execute(unused).all():
        if invitation.token_hash in hashes:
            archive.execute(delete(Invitation).where(Invitation.id == invitation.id))
            yield "agent.withdraw_invitation", invitation.name, None


def _revoke_agents(archive: Connection, hashes: set[str]) -> Iterator[_Change]:
    enrolled = select(Agent.id, Agent.name, Agent.token_hash).filter_by(revoked_at=None)
    for agent in archive.execute(enrolled).all():
        if agent.token_hash in hashes:
            archive.execute(update(Agent).where(Agent.id == agent.id).values(revoked_at=now()))
            yield "agent.revoke", agent.name, f"The agent {agent.name} stays revoked."
