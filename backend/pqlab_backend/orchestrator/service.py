from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from pqlab_backend.agents import service as agents
from pqlab_backend.agents.models import Agent, Machine
from pqlab_backend.audit import Actor, AuditEvent, last_was_by_another, record
from pqlab_backend.kit.db import locked, now
from pqlab_backend.kit.errors import ConflictError, NotFoundError
from pqlab_backend.kit.versions import check_version, version_needed
from pqlab_backend.orchestrator import evidence
from pqlab_backend.orchestrator.models import RuleOverride
from pqlab_backend.orchestrator.schemas import (
    DecisionQuery,
    JobPolymulSummary,
    MethodDecision,
    OrchestratorView,
    RulesEdit,
)
from pqlab_backend.results import service as results
from pqlab_backend.runs.views import require_run
from pqlab_core.errors import InputError, quoted
from pqlab_core.polymul.fitting import fit
from pqlab_core.polymul.handover import Handovers, RoadScenario, simulate
from pqlab_core.polymul.methods import is_parallel
from pqlab_core.polymul.row import PolymulRow
from pqlab_core.polymul.rules import RuleTable
from pqlab_core.polymul.summary import summarise


def run_summaries(session: Session, run_id: int) -> list[JobPolymulSummary]:
    views = results.of_run(session, run_id)
    summaries = []
    for job in require_run(session, run_id).jobs:
        rows = (each.row for each in views if each.job_id == job.id)
        summary = summarise(row for row in rows if isinstance(row, PolymulRow))
        agent = job.agent.name if job.agent else None
        summaries.append(JobPolymulSummary(**dict(summary), job_id=job.id, agent=agent))
    return summaries


def require_agent(session: Session, name: str) -> Agent:
    if (agent := agents.named(session, name.lower())) is None:
        raise NotFoundError(f"there is no agent {quoted(name)}")
    return agent


def view(session: Session, agent: Agent) -> OrchestratorView:
    stored = evidence.of_machine(session, agent.machine_id)
    derived = fit(each.row for each in stored)
    override = session.get(RuleOverride, agent.machine_id)
    return OrchestratorView(
        agent=agent.name,
        rules=RuleTable.model_validate(override.rules) if override else derived,
        derived=derived,
        overridden_at=override.saved_at if override else None,
        run_ids=sorted({each.run_id for each in stored}),
        summary=summarise(each.row for each in stored),
    )


def override(session: Session, actor: Actor, agent: Agent, edit: RulesEdit) -> None:
    _lock_rules(session, actor, agent, edit.version)
    rules = edit.model_dump(exclude={"version"})
    session.merge(RuleOverride(machine_id=agent.machine_id, rules=rules, saved_at=now()))
    record(session, actor, "rules.override", agent.name)
    session.commit()


def remove_override(session: Session, actor: Actor, agent: Agent, version: int | None) -> None:
    _lock_rules(session, actor, agent, version)
    session.execute(delete(RuleOverride).where(RuleOverride.machine_id == agent.machine_id))
    record(session, actor, "rules.restore", agent.name)
    session.commit()


def _lock_rules(session: Session, actor: Actor, agent: Agent, version: int | None) -> None:
    """By their machine, since an override may have no row yet."""
    locked(session, Machine, Machine.id == agent.machine_id)
    subject = f"the rule table of {agent.name}"
    on_its_machine = select(Agent.name).where(Agent.machine_id == agent.machine_id)
    if version is not None:
        check_version(version, subject, view(session, agent).editable_values())
    elif session.get(RuleOverride, agent.machine_id) and last_was_by_another(
        session, actor, "rules.override", AuditEvent.subject.in_(on_its_machine)
    ):
        raise version_needed(subject, view(session, agent).editable_values())


def decide(session: Session, agent: Agent, query: DecisionQuery) -> MethodDecision:
    rows = [each.row for each in evidence.of_machine(session, agent.machine_id)]
    rules, overridden = _rules(session, agent, rows)
    cores = (agent.machine.host or {}).get("logical_cores") or 1
    load = _helpers_load(agent, cores) if query.load is None else query.load
    free_cores = query.free_cores or cores
    band = rules.band_for(query.degree, free_cores)
    method = rules.choose(query.degree, free_cores, load, query.current)
    degrees, loads = [row.degree for row in rows], [row.load_percent for row in rows]
    return MethodDecision(
        method=method,
        threads=band.free_cores if is_parallel(method) else 1,
        degree=query.degree,
        free_cores=free_cores,
        load_percent=load,
        agent_load_percent=agent.load_percent if query.load is None else None,
        held=method != band.method_at(load),
        overridden=overridden,
        extrapolated=not (_spans(degrees, query.degree) and _spans(loads, load)),
    )


def handovers(session: Session, agent: Agent, scenario: RoadScenario) -> Handovers:
    stored = evidence.of_machine(session, agent.machine_id)
    rules, _ = _rules(session, agent, [each.row for each in stored])
    degrees = sorted({each.row.degree for each in stored})
    if scenario.degree not in degrees:
        known = ", ".join(map(str, degrees)) or "none"
        raise InputError(f"{agent.name} has not measured degree {scenario.degree}; it has {known}")
    measured, pool = evidence.samples_at(session, stored, scenario.degree)
    return simulate(scenario, measured, rules, pool)


def _rules(session: Session, agent: Agent, rows: list[PolymulRow]) -> tuple[RuleTable, bool]:
    """The table in force, and whether it is a user's."""
    if saved := session.get(RuleOverride, agent.machine_id):
        return RuleTable.model_validate(saved.rules), True
    if derived := fit(rows):
        return derived, False
    raise ConflictError(
        f"{agent.name} has no rules yet; finish a polymul run on it with a sequential method"
    )


def _helpers_load(agent: Agent, cores: int) -> float:
    """The table's load is that of every core but one, so the agent's is spread over those."""
    if not agent.online or agent.load_percent is None:
        state = "has not reported its load" if agent.online else "is offline"
        raise ConflictError(f"{agent.name} {state}, so give a load")
    return round(min(100, agent.load_percent * cores / max(1, cores - 1)), 1)


def _spans(measured: list[int], value: float) -> bool:
    return bool(measured) and min(measured) <= value <= max(measured)
