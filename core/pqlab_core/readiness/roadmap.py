"""Dates each system's phases, and names what blocks it."""

from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from typing import Literal

from pydantic import Field

from pqlab_core.model import Record
from pqlab_core.readiness.inventory import StartFact, System
from pqlab_core.readiness.mosca import Mosca, after_years, years_between
from pqlab_core.readiness.policies import Policy
from pqlab_core.readiness.uses import ROLES
from pqlab_core.readiness.verdicts import RoleVerdict
from pqlab_core.readiness.wording import day, listed, years

Phase = Literal["inventory", "pilot", "hybrid", "post_quantum_only"]
PHASE_TITLES: dict[Phase, str] = {
    "inventory": "Inventory",
    "pilot": "Pilot",
    "hybrid": "Rollout",
    "post_quantum_only": "Fallback removal",
}
_FACT_TITLES: dict[StartFact, str] = {
    "secrecy_years": "secrecy",
    "migration_years": "time to migrate",
}
_SHARES: dict[Phase, int] = {"inventory": 15, "pilot": 20, "hybrid": 40, "post_quantum_only": 25}

ROADMAP_RULE = (
    "A system is due on the policy's deadline, or on the last day that leaves no recorded traffic "
    "exposed if that is earlier. It starts as late as that allows, or today if it is overdue or "
    "its inventory is incomplete. Its time to migrate is divided among the remaining phases in the "
    "ratio 15 : 20 : 40 : 25, and the rollout waits for the vendor. The last phase switches off "
    "the purely classical algorithms, and keeps hybrids where the policy wants them."
)


class Step(Record):
    phase: Phase
    start: date
    end: date


class Roadmap(Record):
    phase: Phase | None = Field(description="The next to finish. Null once the system is ready.")
    deadline: date | None = Field(description="The policy's earliest, among the roles left.")
    due: date | None = Field(
        description="The earlier of `deadline` and Mosca's date. A blank secrecy counts as 0."
    )
    latest_start: date | None = Field(description="Null for the reason in `no_start_reason`.")
    no_start_reason: str | None = None
    missing: list[StartFact] = Field(
        [], description="Facts that a start date needs, and that are blank or a minimum."
    )
    overdue: bool = Field(
        description="On what is known, starting today is too late to finish when it is due."
    )
    vendor_too_late: bool = Field(False, description="Only the vendor's date makes it overdue.")
    steps: list[Step] = Field(description="Empty until it is known when to start and for how long.")
    blockers: list[str]


_DONE = Roadmap(
    phase=None, deadline=None, due=None, latest_start=None, overdue=False, steps=[], blockers=[]
)


def roadmap(
    system: System,
    verdicts: list[RoleVerdict],
    phase: Phase,
    mosca: Mosca,
    policy: Policy,
    today: date,
    over: list[str],
) -> Roadmap:
    """`over` names the budgets that its replacements exceed."""
    left = [each for each in verdicts if each.state not in ("ready", "not_applicable")]
    if not left:
        return _DONE
    deadline = min(each.deadline for each in left)
    due = min(deadline, mosca.latest_finish_by or deadline)
    migration, vendor = system.migration_years, _vendor_date(system)
    missing = _missing(system, verdicts, mosca, policy, due)
    # A blank counts as 0 and a minimum as itself, since no value could make the system less late.
    start_bound = after_years(due, -(migration or 0))
    soonest = _steps(phase, today, migration or 0, vendor)
    passed = start_bound < today
    vendor_too_late = not passed and bool(mosca.vendor_wait_years) and soonest[-1].end > due
    overdue = passed or vendor_too_late
    is_timed = "migration_years" not in missing
    if is_timed and (overdue or (phase == "inventory" and missing)):
        steps = soonest
    else:
        steps = [] if missing else _steps(phase, start_bound, migration or 0, vendor)
        if steps and phase == "inventory":
            steps = [soonest[0], *steps[1:]]
    blockers = _vendor_blockers(system, steps, vendor_too_late, due)
    if system.crypto_agility == "low":
        blockers.append("A change of algorithm needs new hardware.")
    blockers += [f"The replacement is over the {budget} budget." for budget in over]
    if steps and (late := years_between(deadline, steps[-1].end)) > 0.01:
        blockers.append(f"It would miss the policy's deadline by {years(late)}.")
    elif steps and vendor_too_late and (late := years_between(due, steps[-1].end)) > 0.01:
        blockers.append(f"Because of that wait, it ends {years(late)} after it is due.")
    reason = _no_start_reason(system, missing, vendor_too_late)
    return Roadmap(
        phase=phase,
        deadline=deadline,
        due=due,
        latest_start=None if reason else start_bound,
        no_start_reason=reason,
        missing=missing,
        overdue=overdue,
        vendor_too_late=vendor_too_late,
        steps=steps,
        blockers=blockers,
    )


def vendor_wait(system: System, phase: Phase, today: date) -> float | None:
    """In years, for a start today. The inventory and the pilot go on during the wait."""
    vendor, migration = _vendor_date(system), system.migration_years or 0
    if vendor is None:
        return None if system.vendor_readiness in ("planned", "none") else 0.0
    unhindered, waiting = (_steps(phase, today, migration, each) for each in (None, vendor))
    return years_between(unhindered[-1].end, waiting[-1].end)


def _vendor_date(system: System) -> date | None:
    return None if system.vendor_readiness == "ready" else system.vendor_date


def _missing(
    system: System, verdicts: list[RoleVerdict], mosca: Mosca, policy: Policy, due: date
) -> list[StartFact]:
    sooner = policy.priority_deadlines if policy.priority_secrecy_years is not None else None
    moves_deadline = sooner is not None and any(
        getattr(sooner, role) < due and each.state not in ("ready", "not_applicable")
        for role, each in zip(ROLES, verdicts, strict=True)
    )
    moves_mosca = mosca.finish_by != mosca.latest_finish_by
    missing: list[StartFact] = []
    if system.is_open_ended("secrecy_years") and (moves_mosca or moves_deadline):
        missing.append("secrecy_years")
    if system.is_open_ended("migration_years"):
        missing.append("migration_years")
    return missing


def _no_start_reason(system: System, missing: list[StartFact], vendor_too_late: bool) -> str | None:
    if vendor_too_late:
        return "The vendor's date is so late that no start would be early enough."
    facts = listed([_FACT_TITLES[each] for each in missing])
    exactly = " exactly" * any(each in system.lower_bounds for each in missing)
    return f"Its {facts} {'are' if missing[1:] else 'is'} not known{exactly}." if missing else None


def next_phase(verdicts: list[RoleVerdict], offered: Iterable[bool]) -> Phase:
    """`offered` says of each role whether the stage that adds its replacement is done."""
    if any(each.state == "unknown" for each in verdicts):
        return "inventory"
    if all(offered):
        return "post_quantum_only"
    begun = any(
        each.quantum_status in ("hybrid", "safe") or each.partly_migrated for each in verdicts
    )
    return "hybrid" if begun else "pilot"


@lru_cache(maxsize=4096)
def _steps(first: Phase, start: date, total_years: float, vendor: date | None) -> list[Step]:
    phases = list(_SHARES)[list(_SHARES).index(first) :]
    shares, done, origin, steps = sum(_SHARES[each] for each in phases), 0, start, []
    for phase in phases:
        if phase in ("hybrid", "post_quantum_only") and vendor and vendor > start:
            origin, start = origin + (vendor - start), vendor
        done += _SHARES[phase]
        end = after_years(origin, total_years * done / shares)
        steps.append(Step(phase=phase, start=start, end=end))
        start = end
    return steps


def _vendor_blockers(system: System, steps: list[Step], too_late: bool, due: date) -> list[str]:
    if system.vendor_readiness == "ready":
        return []
    if promised := system.vendor_date:
        waits = too_late or promised > due or any(step.start == promised for step in steps)
        return [f"It waits for the vendor, until {day(promised)}."] if waits else []
    if system.vendor_readiness == "planned":
        return ["The vendor plans support but has given no date."]
    return ["The vendor has no plan for support."] if system.vendor_readiness == "none" else []
