"""Scores a system's risk and effort, which put the work in order."""

from datetime import date

from pqlab_core.readiness.inventory import System
from pqlab_core.readiness.mosca import Mosca, after_years, years_between
from pqlab_core.readiness.roadmap import Roadmap
from pqlab_core.readiness.verdicts import State

RISK_RULE = (
    "Risk is out of 100: 30 if vulnerable, 25 if unknown or 10 if it only fails the policy; 3 for "
    "each year of exposure, up to 30; up to 20 as the latest start comes within ten years; up to "
    "10 for who can reach it; and up to 10 for criticality. An exposure or a start that is not "
    "known scores at least half."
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


def risk(system: System, state: State, mosca: Mosca, plan: Roadmap, today: date) -> int:
    if plan.due is None:
        return 0
    start = today if plan.overdue else after_years(plan.due, -(system.migration_years or 0))
    urgency = 20 * max(0.5 if plan.missing else 0, 1 - years_between(today, start) / 10)
    exposure = min(30, 3 * mosca.least_exposure_years)
    if mosca.exposure_years is None:
        exposure = max(exposure, 15)
    points = _REACH_POINTS[system.exposure] + _CRITICALITY_POINTS[system.criticality]
    return round(_STATE_POINTS[state] + exposure + urgency + points)


def effort(system: System, state: State) -> int:
    if state == "ready":
        return 0
    time = min(40, 8 * (system.migration_years or 0))
    if system.is_open_ended("migration_years"):
        time = max(time, 20)
    return round(
        time + _AGILITY_POINTS[system.crypto_agility] + _VENDOR_POINTS[system.vendor_readiness]
    )
