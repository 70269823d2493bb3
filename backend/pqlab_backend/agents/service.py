from itertools import count

from sqlalchemy import func, select
from sqlalchemy.orm import Session, joinedload

from pqlab_backend.agents.models import Agent, Machine
from pqlab_backend.agents.schemas import AgentView
from pqlab_backend.jobs.models import Job
from pqlab_backend.kit.db import now
from pqlab_backend.kit.tokens import new_token, token_hash
from pqlab_core.host import Host
from pqlab_core.protocol import Hello

LOCAL_AGENT = "local"
_HARDWARE = ("cpu", "architecture", "board")


def register(session: Session, name: str) -> tuple[Agent, str]:
    """The agent of that name, made if it is new, with a fresh token."""
    token = new_token("agent")
    agent = session.scalar(select(Agent).where(Agent.name == name))
    if agent is None:
        agent = Agent(name=name, machine=_new_machine(session, name))
        session.add(agent)
    agent.token_hash = token_hash(token)
    session.commit()
    return agent, token


def record_hello(session: Session, agent: Agent, hello: Hello) -> None:
    record_host(session, agent, hello.host)
    agent.implementations = [each.model_dump(mode="json") for each in hello.implementations]
    agent.last_seen_at = now()


def record_host(session: Session, agent: Agent, host: Host) -> None:
    """An agent that wakes on other hardware gets a new machine, so that figures never mix."""
    known, reported = agent.machine.host, host.model_dump(mode="json")
    if known is not None and any(known.get(fact) != reported[fact] for fact in _HARDWARE):
        agent.machine = _new_machine(session, agent.name)
    agent.machine.host = reported
    session.flush()


def list_agents(session: Session) -> list[AgentView]:
    counts = {
        (agent_id, status): number
        for agent_id, status, number in session.execute(
            select(Job.agent_id, Job.status, func.count())
            .where(Job.status.in_(["queued", "running"]))
            .group_by(Job.agent_id, Job.status)
        )
    }
    agents = session.scalars(select(Agent).options(joinedload(Agent.machine)).order_by(Agent.name))
    return [
        AgentView.model_validate(
            {
                "id": agent.id,
                "name": agent.name,
                "machine": agent.machine.name,
                "state": _state(agent, busy=(agent.id, "running") in counts),
                "queued_jobs": counts.get((agent.id, "queued"), 0),
                "last_seen_at": agent.last_seen_at,
                "host": agent.machine.host,
                "implementations": agent.implementations,
            }
        )
        for agent in agents
    ]


def _state(agent: Agent, busy: bool) -> str:
    if not agent.online:
        return "offline"
    return "busy" if busy else "online"


def _new_machine(session: Session, wanted: str) -> Machine:
    taken = set(session.scalars(select(Machine.name)))
    names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    machine = Machine(name=next(name for name in names if name not in taken))
    session.add(machine)
    return machine
