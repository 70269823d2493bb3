"""Dates each system's phases, names what blocks it, and scores its risk and effort."""

from datetime import date
from functools import lru_cache
from typing import Literal

from pydantic import Field

from pqlab_core.model import Record
from pqlab_core.readiness.inventory import System
from pqlab_core.readiness.mosca import Mosca, after_years, years_between
from pqlab_core.readiness.text import day, years
from pqlab_core.readiness.verdicts import RoleVerdict, State

Phase = Literal["inventory", "pilot", "hybrid", "post_quantum_only"]
PHASE_TITLES: dict[Phase, str] = {
    "inventory": "Inventory",
    "pilot": "Pilot",
    "hybrid": "Hybrid",
    "post_quantum_only": "Post-quantum only",
}
_SHARES: dict[Phase, int] = {"inventory": 15, "pilot": 20, "hybrid": 40, "post_quantum_only": 25}

ROADMAP_RULE = (
    "A system is due by the earlier of the policy's deadline and Mosca's date. It starts as late "
    "as that allows, or today if that has passed or its inventory is incomplete. "
    "Its time to migrate is shared among the phases left, 15 : 20 : 40 "
    ": 25, and the hybrid phase waits for the vendor. The last phase switches classical-only "
    "choices off; hybrids stay where the policy wants them."
)
RISK_RULE = (
    "Risk is out of 100: 30 if vulnerable, 25 if unknown or 10 if it only fails the policy; 3 for "
    "each year of exposure, up to 30; up to 20 as the latest start comes within ten years; up to "
    "10 for who can reach it; and up to 10 for criticality."
)
EFFORT_RULE = (
    "Effort is out of 100: 8 for each year of migration, up to 40; up to 30 for low "
    "crypto-agility; and up to 30 for a vendor that is not ready. A fact that nobody gave scores "
    "half. Both scores only order the work."
)
_STATE_POINTS: dict[State, int] = {"vulnerable": 30, "unknown": 25, "non_compliant": 10}
_REACH_POINTS = {"internet": 10, "partner": 7, "internal": 3, "isolated": 0, None: 5}
_CRITICALITY_POINTS = {"high": 10, "medium": 5, "low": 0, None: 5}
_AGILITY_POINTS = {"high": 0, "medium": 15, "low": 30, None: 15}
_VENDOR_POINTS = {"ready": 0, "planned": 15, "none": 30, None: 15}


class Step(Record):
    phase: Phase
    start: date
    end: date


class Roadmap(Record):
    phase: Phase | None = Field(description="The next to finish. Null once the system is ready.")
    deadline: date | None = Field(description="The policy's earliest, among the roles left.")
    due: date | None = Field(description="The earlier of `deadline` and Mosca's date.")
    latest_start: date | None
    overdue: bool = Field(description="Starting today is too late to finish when it is due.")
    steps: list[Step] = Field(description="Empty until its time to migrate is known.")
    blockers: list[str]


_DONE = Roadmap(
    phase=None, deadline=None, due=None, latest_start=None, overdue=False, steps=[], blockers=[]
)


def roadmap(
    system: System, verdicts: list[RoleVerdict], mosca: Mosca, today: date, over: list[str]
) -> Roadmap:
    """`over` names the budgets that its replacements exceed."""
    left = [each for each in verdicts if each.state not in ("ready", "not_applicable")]
    if not left:
        return _DONE
    phase, deadline = _phase(verdicts), min(each.deadline for each in left)
    due = min(deadline, mosca.finish_by or deadline)
    latest_start, steps = None, []
    if system.migration_years is not None:
        latest_start = after_years(due, -system.migration_years)
        vendor = system.vendor_date if system.vendor_readiness != "ready" else None
        start = today if phase == "inventory" else max(today, latest_start)
        steps = _steps(phase, start, system.migration_years, vendor)
    blockers = _vendor_blockers(system, steps, due)
    if system.crypto_agility == "low":
        blockers.append("A change of algorithm needs new hardware.")
    blockers += [f"The replacement is over the {budget} budget." for budget in over]
    if steps and (late := years_between(deadline, steps[-1].end)) > 0.01:
        blockers.append(f"It would miss the policy's deadline by {years(late)}.")
    elif (
        steps
        and (latest_start or today) > today
        and (late := years_between(due, steps[-1].end)) > 0.01
    ):
        blockers.append(f"Waiting makes it {years(late)} late for the quantum computer.")
    return Roadmap(
        phase=phase,
        deadline=deadline,
        due=due,
        latest_start=latest_start,
        overdue=(latest_start or due) < today,
        steps=steps,
        blockers=blockers,
    )


def _phase(verdicts: list[RoleVerdict]) -> Phase:
    if any(each.state == "unknown" for each in verdicts):
        return "inventory"
    left = [each for each in verdicts if each.state in ("vulnerable", "non_compliant")]
    if all(each.partly_migrated for each in left):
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


def _vendor_blockers(system: System, steps: list[Step], due: date) -> list[str]:
    if system.vendor_readiness == "ready":
        return []
    if promised := system.vendor_date:
        waits = promised > due or any(step.start == promised for step in steps)
        return [f"It waits for the vendor, until {day(promised)}."] if waits else []
    if system.vendor_readiness == "planned":
        return ["The vendor plans support but has given no date."]
    return ["The vendor has no plan for support."] if system.vendor_readiness == "none" else []


def risk(system: System, state: State, mosca: Mosca, plan: Roadmap, today: date) -> int:
    start = plan.latest_start or plan.due
    if start is None:
        return 0
    urgency = 20 * min(1, max(0, 1 - years_between(today, start) / 10))
    exposure = min(30, 3 * mosca.least_exposure_years)
    if mosca.exposure_years is None:
        exposure = max(exposure, 15)
    points = _REACH_POINTS[system.exposure] + _CRITICALITY_POINTS[system.criticality]
    return round(_STATE_POINTS[state] + exposure + urgency + points)


def effort(system: System, state: State) -> int:
    if state == "ready":
        return 0
    time = 20 if system.migration_years is None else min(40, 8 * system.migration_years)
    return round(
        time + _AGILITY_POINTS[system.crypto_agility] + _VENDOR_POINTS[system.vendor_readiness]
    )
