"""Gives a system a verdict in each role. What is not known is never ready."""

from datetime import date
from typing import Literal, NamedTuple

from pydantic import Field

from pqlab_core.model import Record
from pqlab_core.readiness.algorithms import QuantumStatus, identify, worst
from pqlab_core.readiness.findings import FAILING_FIRST, Compliance, Finding, worst_compliance
from pqlab_core.readiness.inventory import Asset, System
from pqlab_core.readiness.policies import Policy
from pqlab_core.readiness.uses import ROLE_TITLES, ROLES, USES, Role
from pqlab_core.readiness.wording import counted, day, listed, years

State = Literal["vulnerable", "non_compliant", "unknown", "ready", "not_applicable"]
STATES: tuple[State, ...] = ("vulnerable", "non_compliant", "unknown", "ready", "not_applicable")
STATE_TITLES: dict[State, str] = {
    "vulnerable": "Vulnerable",
    "non_compliant": "Fails policy",
    "unknown": "Unknown",
    "ready": "Ready",
    "not_applicable": "Not used",
}


class RoleVerdict(Record):
    state: State
    quantum_status: QuantumStatus | None = Field(description="Null where the role is not used.")
    algorithms: list[str]
    partly_migrated: bool = Field(
        False, description="It offers an allowed algorithm already, beside those that fail."
    )
    deadline: date
    reasons: list[str]


class RoleUse(NamedTuple):
    """What a system's assets do in one role."""

    algorithms: tuple[str, ...]
    vague_assets: tuple[str, ...]


def asset_status(asset: Asset) -> QuantumStatus:
    statuses = [identify(name).status for name in asset.algorithms]
    return worst([*statuses, "unknown"] if asset.incomplete else statuses)


def system_status(system: System) -> QuantumStatus:
    """Whatever the policy."""
    statuses: list[QuantumStatus] = []
    for use in roles_in_use(system).values():
        statuses += [identify(name).status for name in use.algorithms]
        if use.vague_assets or not use.algorithms:
            statuses.append("unknown")
    return worst(statuses)


def roles_in_use(system: System) -> dict[Role, RoleUse]:
    """Only the roles that its use calls for, or that an asset plainly fills."""
    expected = tuple(USES[system.use].exchanges) if system.use else ROLES
    named: dict[Role, dict[str, None]] = {role: {} for role in expected}
    vague: dict[Role, dict[str, None]] = {role: {} for role in ROLES}
    for asset in system.assets:
        stated: tuple[Role, ...] = () if asset.role in (None, "other") else (asset.role,)
        for identity in map(identify, asset.algorithms):
            roles = identity.roles
            if len(roles) > 1:
                roles = () if asset.role == "other" and not identity.known else stated or expected
            for role in roles:
                named.setdefault(role, {})[identity.name] = None
        if (asset.incomplete or not asset.algorithms) and asset.role != "other":
            for role in stated or expected:
                named.setdefault(role, {})
                vague[role][asset.name] = None
    return {role: RoleUse(tuple(names), tuple(vague[role])) for role, names in named.items()}


def deadline(system: System, role: Role, policy: Policy) -> tuple[date, str]:
    """The date, and why it is that one."""
    usual, sooner = getattr(policy.deadlines, role), getattr(policy.priority_deadlines, role, None)
    why = "."
    if sooner and sooner < usual:
        if reason := _priority(system, policy):
            usual, why = sooner, f", since {reason}."
        elif doubts := _priority_doubts(system, policy):
            why = f", or {day(sooner)} if {' or '.join(doubts)}, which the inventory does not say."
    if system.protocol and (dated := policy.protocol_deadlines.get(system.protocol, usual)) < usual:
        usual, why = dated, ", which is its date for this protocol."
    code = policy.code_signing_deadline
    if code and code < usual and system.use and USES[system.use].signs_code:
        usual, why = code, ", since it signs code."
    return usual, f"The deadline of {policy.title} is {day(usual)}{why}"


def _priority(system: System, policy: Policy) -> str | None:
    """Why the policy's earlier dates apply, if they do."""
    secrecy, limit = system.secrecy_years, policy.priority_secrecy_years
    slow = policy.priority_migration_years
    if system.criticality == "high" and slow is None:
        return "its criticality is high"
    if (
        secrecy is not None
        and limit is not None
        and (secrecy >= limit if policy.priority_secrecy_inclusive else secrecy > limit)
    ):
        return _long_secrecy(policy)
    if system.criticality == "high" and slow is not None:
        if (system.migration_years or 0) > slow:
            return f"its criticality is high and migrating takes over {years(slow)}"
        if system.is_open_ended("migration_years"):
            return f"its criticality is high and migrating may take over {years(slow)}"
    return None


def _priority_doubts(system: System, policy: Policy) -> list[str]:
    """The blank facts that could still make it a priority."""
    slow, migration = policy.priority_migration_years, system.migration_years or 0
    may_be_slow = slow is None or system.is_open_ended("migration_years") or migration > slow
    doubts = []
    if system.criticality is None and may_be_slow:
        doubts.append("its criticality is high")
    if system.is_open_ended("secrecy_years") and policy.priority_secrecy_years is not None:
        doubts.append(_long_secrecy(policy))
    return doubts


def _long_secrecy(policy: Policy) -> str:
    bound = "at least" if policy.priority_secrecy_inclusive else "over"
    return f"its data must stay secret for {bound} {years(policy.priority_secrecy_years or 0)}"


def verdict(
    role: Role, use: RoleUse | None, findings: list[Finding], due: tuple[date, str]
) -> RoleVerdict:
    title = ROLE_TITLES[role].lower()
    if use is None:
        return RoleVerdict(
            state="not_applicable",
            quantum_status=None,
            algorithms=[],
            deadline=due[0],
            reasons=[f"This use has no {title}, and the inventory lists none."],
        )
    statuses = [each.quantum_status for each in findings]
    status = worst([*statuses, "unknown"] if use.vague_assets else statuses)
    compliance = worst_compliance(findings, bool(use.vague_assets))
    states: dict[Compliance, State] = {"fails": "non_compliant", "passes": "ready"}
    state = "vulnerable" if status == "vulnerable" else states.get(compliance, "unknown")
    reasons = reasons_for(findings)
    if use.vague_assets:
        reasons.append(f"Not every algorithm is known for {listed(use.vague_assets, 3)}.")
    elif not findings:
        reasons.append(f"The inventory names no algorithm for {title}.")
    return RoleVerdict(
        state=state,
        quantum_status=status,
        algorithms=list(use.algorithms),
        partly_migrated=compliance == "fails" and any(f.compliance == "passes" for f in findings),
        deadline=due[0],
        reasons=reasons if state == "ready" else [*reasons, due[1]],
    )


def reasons_for(findings: list[Finding], most: int = 6) -> list[str]:
    broken = [each.algorithm for each in findings if each.quantum_status == "vulnerable"]
    others = [each for each in findings if each.quantum_status != "vulnerable"]
    others.sort(key=lambda each: FAILING_FIRST.index(each.compliance))
    reasons = [f"A quantum computer breaks {listed(broken, most)}."] if broken else []
    if broken and any(each.compliance == "passes" for each in others):
        reasons.append("While a classical choice remains, a peer can still fall back to it.")
    reasons += [each.reason for each in others[:most]]
    if len(others) > most:
        reasons.append(f"It also uses {counted(len(others) - most, 'other algorithm')}.")
    return reasons
