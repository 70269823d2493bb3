from fastapi import APIRouter
from sqlalchemy.orm import Session

from pqlab_backend import audit, revocations
from pqlab_backend.accounts.access import ADMINS_ONLY, Calling
from pqlab_backend.agents.models import Agent
from pqlab_backend.fleet import views
from pqlab_backend.fleet.schemas import AgentChange, AgentView
from pqlab_backend.kit.db import Db, Id, in_one_thread, locked, now
from pqlab_backend.kit.errors import NotFoundError
from pqlab_backend.kit.versions import check_version
from pqlab_backend.scheduler import transitions
from pqlab_backend.scheduler.dispatch import Dispatch

router = APIRouter(prefix="/agents", tags=["agents"])


@router.get("")
@in_one_thread
def list_agents(session: Db, with_revoked: bool = False) -> list[AgentView]:
    return views.list_agents(session, with_revoked)


@router.patch("/{agent_id}", dependencies=ADMINS_ONLY)
def change_agent(session: Db, caller: Calling, agent_id: Id, body: AgentChange) -> AgentView:
    agent = _require(session, agent_id)
    check_version(body.version, f"the agent {agent.name}", {"labels": agent.labels})
    if body.paused not in (None, agent.paused):
        agent.paused = not agent.paused
        audit.record(session, caller, "agent.pause" if agent.paused else "agent.resume", agent.name)
    if body.labels is not None and body.labels != agent.labels:
        agent.labels = body.labels
        labels = ", ".join(body.labels) or "none"
        audit.record(session, caller, "agent.label", f"{agent.name}: {labels}")
    session.commit()
    return views.agent_view(session, agent)


@router.post("/{agent_id}/revoke", dependencies=ADMINS_ONLY)
def revoke_agent(session: Db, caller: Calling, dispatcher: Dispatch, agent_id: Id) -> AgentView:
    """Cuts it off from the API and the broker, and fails its jobs. Its measurements stay."""
    agent = _require(session, agent_id)
    if agent.revoked_at is None:
        agent.revoked_at = now()
        revocations.record(session, [agent.token_hash])
        transitions.fail_jobs_of_revoked(session)
        audit.record(session, caller, "agent.revoke", agent.name)
    session.commit()
    dispatcher.sync_users(session)
    return views.agent_view(session, agent)


def _require(session: Session, agent_id: int) -> Agent:
    if not (found := locked(session, Agent, Agent.id == agent_id)):
        raise NotFoundError(f"there is no agent {agent_id}")
    return found[0]
