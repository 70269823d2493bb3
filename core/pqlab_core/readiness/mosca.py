"""Mosca's inequality: data is at risk if secrecy plus migration outlasts the quantum computer."""

from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from pydantic import Field

from pqlab_core.model import Record
from pqlab_core.readiness.algorithms import QuantumStatus
from pqlab_core.readiness.inventory import START_FACTS, System
from pqlab_core.readiness.verdicts import RoleVerdict
from pqlab_core.readiness.wording import listed, years

DEFAULT_QUANTUM_YEAR = 2035
QUANTUM_YEARS = (2025, 2100)
QUANTUM_YEAR_BASIS = (
    "Nobody knows the year. In the Global Risk Institute's 2025 survey, 26 experts gave a machine "
    "that breaks today's cryptography a 28 to 49% chance within 10 years, and 51 to 70% within 15."
)
DAYS_A_YEAR = 365.25


class Mosca(Record):
    years_to_quantum: float = Field(description="Until 1 January of the quantum-computer year.")
    vendor_wait_years: float | None = Field(
        description="What the vendor adds to a migration that starts today. Null if it is not "
        "ready and has given no date."
    )
    exposure_years: float | None = Field(
        description="Secrecy, migration and the wait for the vendor, less the years to the quantum "
        "computer, at least 0: how long data recorded before migration ends is readable while it "
        "should be secret."
    )
    least_exposure_years: float = Field(
        description="The same, with each blank as 0 and each minimum as itself."
    )
    finish_by: date | None = Field(
        description="To leave no exposure. Null if nothing is at risk, or its secrecy is not known."
    )
    latest_finish_by: date | None = Field(
        description="The same, with the least secrecy that is possible."
    )
    latest_start: date | None = Field(
        description="Null if a fact is missing, or the vendor is too late for any start."
    )
    explanation: str


class _Years(NamedTuple):
    least: float
    is_open_ended: bool

    @property
    def exact(self) -> float | None:
        return None if self.is_open_ended else self.least


@lru_cache(maxsize=4096)
def after_years(start: date, count: float) -> date:
    """Whole years keep the day of the year."""
    whole = int(count)
    day = 28 if (start.month, start.day) == (2, 29) and whole else start.day
    moved = start.replace(year=start.year + whole, day=day)
    return moved + timedelta(days=round((count - whole) * DAYS_A_YEAR))


def years_between(start: date, end: date) -> float:
    return (end - start).days / DAYS_A_YEAR


def mosca(
    system: System,
    key_exchange: RoleVerdict,
    authentication: RoleVerdict,
    today: date,
    year: int,
    wait: float | None,
) -> Mosca:
    """Only key exchange can be harvested: a signature cannot be forged in hindsight.

    `wait` is the years that the vendor adds to a migration that starts today.
    """
    statuses = key_exchange.quantum_status, authentication.quantum_status
    given = (_Years(getattr(system, each) or 0, system.is_open_ended(each)) for each in START_FACTS)
    return _mosca(*given, *statuses, today, year, wait)


@lru_cache(maxsize=4096)
def _mosca(
    given_secrecy: _Years,
    given_migration: _Years,
    key_exchange: QuantumStatus | None,
    authentication: QuantumStatus | None,
    today: date,
    year: int,
    wait: float | None,
) -> Mosca:
    arrival = date(year, 1, 1)
    left = years_between(today, arrival)
    harvested = key_exchange in ("vulnerable", "unknown")
    forged = authentication in ("vulnerable", "unknown")
    given_secrecy = given_secrecy if harvested else _Years(0, is_open_ended=False)
    secrecy, migration = given_secrecy.exact, given_migration.exact
    excess = round(given_secrecy.least + given_migration.least + (wait or 0) - left, 2)
    least = max(0.0, excess) if harvested else 0.0
    bound = after_years(arrival, -given_secrecy.least) if harvested or forged else None
    finish_by = None if secrecy is None else bound
    start = after_years(finish_by, -migration) if finish_by and migration is not None else None
    if start and start >= today and wait and excess > 0:
        start = None
    if harvested:
        explanation = _exposure_text(secrecy, migration, wait, least, left, year)
        if key_exchange == "unknown":
            explanation += " Its key exchange is unknown, so it is taken as vulnerable."
    else:
        explanation = "Recorded traffic is not at risk."
        if forged:
            explanation += f" Signatures cannot be forged in hindsight, but must move by {year}."
    return Mosca(
        years_to_quantum=round(left, 2),
        vendor_wait_years=wait and round(wait, 2),
        exposure_years=None if harvested and None in (secrecy, migration, wait) else least,
        least_exposure_years=least,
        finish_by=finish_by,
        latest_finish_by=bound,
        latest_start=start,
        explanation=explanation,
    )


def _exposure_text(
    secrecy: float | None,
    migration: float | None,
    wait: float | None,
    least: float,
    left: float,
    year: int,
) -> str:
    if secrecy is None or migration is None or wait is None:
        facts = {
            "exactly how long its data must stay secret": secrecy,
            "exactly how long migrating takes": migration,
            "when the vendor will be ready": wait,
        }
        unsaid = " or ".join(what for what, value in facts.items() if value is None)
        counting = ", counting the wait for the vendor" if wait else ""
        floor = f" The exposure is at least {years(least)}{counting}." if least else ""
        return f"The inventory does not say {unsaid}.{floor}"
    terms = [f"{years(secrecy)} of secrecy", f"{years(migration)} to migrate"]
    if wait:
        terms.append(f"{years(wait)} of waiting for the vendor")
    outcome = f"{years(least)} of exposure" if least else "no exposure if it starts in time"
    return f"{listed(terms)}, against {years(left)} until {year}, leave {outcome}."
