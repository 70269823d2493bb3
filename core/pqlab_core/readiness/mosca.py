"""Mosca's inequality: data is at risk if secrecy plus migration outlasts the quantum computer."""

from datetime import date, timedelta

from pydantic import Field

from pqlab_core.model import Record
from pqlab_core.readiness.inventory import System
from pqlab_core.readiness.text import years
from pqlab_core.readiness.verdicts import RoleVerdict

DEFAULT_QUANTUM_YEAR = 2035
QUANTUM_YEARS = (2025, 2100)
QUANTUM_YEAR_BASIS = (
    "Nobody knows the year. In the Global Risk Institute's 2025 survey, 26 experts gave a machine "
    "that breaks today's cryptography a 28 to 49% chance within 10 years, and 51 to 70% within 15."
)
DAYS_A_YEAR = 365.25


class Mosca(Record):
    years_to_quantum: float = Field(description="Until 1 January of the quantum-computer year.")
    exposure_years: float | None = Field(
        description="Secrecy plus migration, less the years to the quantum computer, at least 0: "
        "how long data recorded before migration ends is readable while it should be secret."
    )
    least_exposure_years: float = Field(description="The same, with what is not known taken as 0.")
    finish_by: date | None = Field(description="To leave no exposure. Null if nothing is at risk.")
    latest_start: date | None
    explanation: str


def after_years(start: date, count: float) -> date:
    """Whole years keep the day of the year."""
    whole = int(count)
    day = 28 if (start.month, start.day) == (2, 29) and whole else start.day
    moved = start.replace(year=start.year + whole, day=day)
    return moved + timedelta(days=round((count - whole) * DAYS_A_YEAR))


def years_between(start: date, end: date) -> float:
    return (end - start).days / DAYS_A_YEAR


def mosca(
    system: System, key_exchange: RoleVerdict, authentication: RoleVerdict, today: date, year: int
) -> Mosca:
    """Only key exchange can be harvested: a signature cannot be forged in hindsight."""
    arrival = date(year, 1, 1)
    left = years_between(today, arrival)
    harvested = key_exchange.quantum_status in ("vulnerable", "unknown")
    forged = authentication.quantum_status in ("vulnerable", "unknown")
    secrecy, migration = system.secrecy_years, system.migration_years
    least = max(0.0, (secrecy or 0) + (migration or 0) - left) if harvested else 0.0
    unsaid = [
        what
        for what, value in (("its data must stay secret", secrecy), ("migrating takes", migration))
        if value is None
    ]
    finish_by = after_years(arrival, -(secrecy or 0) * harvested) if harvested or forged else None
    is_dated = migration is not None and not (harvested and unsaid)
    if not harvested:
        explanation = "Recorded traffic is not at risk."
        if forged:
            explanation += f" Signatures cannot be forged in hindsight, but must move by {year}."
    elif unsaid:
        explanation = f"Nobody has said how long {' or how long '.join(unsaid)}."
        if least:
            explanation += f" The exposure is at least {years(least)}."
    else:
        explanation = (
            f"{years(secrecy or 0)} of secrecy and {years(migration or 0)} to migrate, against "
            f"{years(left)} until {year}, leave "
            + (f"{years(least)} of exposure." if least else "no exposure if it starts in time.")
        )
    if harvested and key_exchange.quantum_status == "unknown":
        explanation += " Its key exchange is unknown, so it is taken as vulnerable."
    return Mosca(
        years_to_quantum=round(left, 2),
        exposure_years=None if harvested and unsaid else round(least, 2),
        least_exposure_years=round(least, 2),
        finish_by=finish_by,
        latest_start=after_years(finish_by, -(migration or 0)) if finish_by and is_dated else None,
        explanation=explanation,
    )
