"""Invitations. The commit is the caller's."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from pqlab_backend import audit, revocations
from pqlab_backend.agents import service as agents
from pqlab_backend.agents.models import Agent
from pqlab_backend.enrolment.models import Invitation
from pqlab_backend.enrolment.schemas import NewInvitation
from pqlab_backend.kit.db import locked, now
from pqlab_backend.kit.errors import ConflictError, NotFoundError, UnauthorizedError
from pqlab_backend.kit.tokens import new_token, token_hash
from pqlab_core.errors import InputError


def invite(session: Session, actor: audit.Actor, new: NewInvitation) -> tuple[Invitation, str]:
    """It replaces any earlier one for that name."""
    if new.name == agents.LOCAL_AGENT:
        raise InputError(f"{new.name} is the name of the server's own agent", "name")
    if _is_taken(session, new.name, actor.name):
        raise InputError(f"there is already an agent {new.name}; revoke it first", "name")
    earlier = delete(Invitation).where(Invitation.name == new.name)
    revocations.record(session, session.scalars(earlier.returning(Invitation.token_hash)))
    token = new_token("invite")
    invitation = Invitation(
        name=new.name,
        labels=new.labels,
        token_hash=token_hash(token),
        created_by=actor.name,
        expires_at=now() + timedelta(minutes=new.minutes),
    )
    session.add(invitation)
    audit.record(session, actor, "agent.invite", new.name)
    session.flush()
    return invitation, token


def is_enrolled(session: Session, name: str) -> bool:
    agent = agents.named(session, name)
    return agent is not None and agent.revoked_at is None


def _is_taken(session: Session, name: str, inviter: str | None) -> bool:
    """The server itself invites its stack's agent again, when a restore has left it no token."""
    return inviter != audit.CONSOLE.name and is_enrolled(session, name)


def pending(session: Session) -> Sequence[Invitation]:
    query = select(Invitation).where(Invitation.used_at.is_(None), Invitation.expires_at > now())
    return session.scalars(query.order_by(Invitation.id)).all()


def withdraw(session: Session, actor: audit.Actor, invitation_id: int) -> None:
    found = locked(
        session, Invitation, Invitation.id == invitation_id, Invitation.used_at.is_(None)
    )
    if not found:
        raise NotFoundError(f"there is no open invitation {invitation_id}")
    session.delete(found[0])
    revocations.record(session, [found[0].token_hash])
    audit.record(session, actor, "agent.withdraw_invitation", found[0].name)


def with_token(session: Session, hashed: str) -> Invitation | None:
    return session.scalar(select(Invitation).where(Invitation.token_hash == hashed))


def check_open(invitation: Invitation) -> None:
    if invitation.used_at is not None:
        raise UnauthorizedError("this invitation has been used; make another on the Agents page")
    if invitation.expires_at < now():
        raise UnauthorizedError("this invitation has expired; make another on the Agents page")


def enrol(session: Session, invitation: Invitation, agent_token: str, address: str | None) -> Agent:
    locked(session, Invitation, Invitation.id == invitation.id)
    holder = session.scalar(select(Agent).where(Agent.token_hash == token_hash(agent_token)))
    if holder and holder.name == invitation.name and holder.revoked_at is None:
        return holder  # It asked before, and the reply was lost.
    check_open(invitation)
    if holder or _is_taken(session, invitation.name, invitation.created_by):
        raise ConflictError(f"the name {invitation.name}, or that token, is already in use")
    invitation.used_at = now()
    revocations.record(session, [invitation.token_hash])
    agent = agents.admit(session, invitation.name, agent_token)
    agent.labels, agent.paused = invitation.labels, False
    audit.record(session, audit.Actor(None, address), "agent.enrol", agent.name)
    return agent
