from sqlalchemy import select
from sqlalchemy.orm import Session

from pqlab_backend.agents.models import Agent
from pqlab_backend.jobs.models import Job
from pqlab_backend.runs.models import Run
from pqlab_backend.runs.schemas import RunRequest
from pqlab_core.errors import InputError, unknown_name


def submit(session: Session, request: RunRequest) -> Run:
    agents = _chosen_agents(session, request.agents)
    _check_implementations(request.spec.implementations, agents)
    spec = request.spec.with_seed()
    run = Run(
        title=request.title or spec.title,
        workload=spec.workload,
        spec=spec.model_dump(mode="json"),
        jobs=[Job(agent=agent) for agent in agents],
    )
    session.add(run)
    session.commit()
    return run


def _chosen_agents(session: Session, names: list[str]) -> list[Agent]:
    agents = {agent.name: agent for agent in session.scalars(select(Agent).order_by(Agent.name))}
    if not agents:
        raise InputError("no agent is enrolled yet")
    if not names and len(agents) > 1:
        raise InputError(f"name the agents to run on; there are {', '.join(agents)}")
    for name in names:
        if name not in agents:
            raise unknown_name("agent", name, agents)
    return [agents[name] for name in dict.fromkeys(names or agents)]


def _check_implementations(wanted: list[str], agents: list[Agent]) -> None:
    """One that only some agents have gives `unsupported` rows on the others."""
    if not all(agent.implementations for agent in agents):
        return  # An agent that has not reported yet may have any.
    known = dict.fromkeys(each["name"] for agent in agents for each in agent.implementations)
    for name in wanted:
        if name not in known:
            raise unknown_name("implementation", name, known)
