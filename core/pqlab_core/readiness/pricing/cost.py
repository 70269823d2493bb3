"""Sets a change against a system's budgets, and scales it to the fleet."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Literal

from pydantic import Field

from pqlab_core.measurement import Evidence
from pqlab_core.model import Record
from pqlab_core.readiness.inventory import System
from pqlab_core.readiness.pricing.change import Change, Quantity
from pqlab_core.readiness.pricing.evidence import Citation
from pqlab_core.readiness.text import size, span
from pqlab_core.units import duration, significant

DAYS_A_MONTH = 365.25 / 12
Budget = Literal["latency", "bytes", "cores", "energy"]
Outcome = Literal["within", "over", "unknown"]
Format = Callable[[float], str]


class Price(Record):
    value: float | None
    text: str | None = None
    evidence: Evidence | None = None
    missing: str | None = Field(None, description="Why there is no value.")
    citations: list[Citation] = []


class BudgetCheck(Record):
    budget: Budget
    limit: str
    outcome: Outcome
    reason: str | None = None


class Cost(Record):
    """What each handshake gains over today's. A negative figure is a saving."""

    median_ns: Price
    p95_ns: Price
    wire_bytes: Price
    peak_cores: Price
    energy_mj: Price
    budgets: list[BudgetCheck]
    notes: list[str]


class Fleet(Record):
    """All estimated. The first and the last are what migration adds."""

    monthly_bytes: Price
    server_cores: Price = Field(description="Busy with handshakes at the peak rate, afterwards.")
    reconnect_seconds: Price = Field(description="The server's work if every device reconnects.")
    monthly_money: Price


def signed(value: float, shown: Format) -> str:
    return f"{'−' if value < 0 else '+'}{shown(abs(value))}"  # noqa: RUF001


def cores(count: float) -> str:
    return (
        "1 core"
        if count == 1
        else f"{significant(count).removesuffix('.0').removesuffix('.00')} cores"
    )


def money(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 100 else f"{amount:.2f}"


def _energy(millijoules: float) -> str:
    return f"{significant(millijoules)} mJ"


def _exact_bytes(count: float) -> str:
    return f"{count:,.0f} B"


def over_budgets(change: Change, system: System) -> list[str]:
    return [name for name, _, _, outcome, _ in _checks(change, system) if outcome == "over"]


def _checks(change: Change, system: System) -> Iterator[tuple[Budget, Format, float, Outcome, str]]:
    added, latency = change.added, system.latency_budget_ms
    limits: tuple[tuple[Budget, Format, float | None, float | None], ...] = (
        ("latency", duration, latency and latency * 1e6, added.p95_ns.value),
        ("bytes", _exact_bytes, system.bytes_budget, added.wire_bytes.value),
        ("cores", cores, system.server_cores, _at_peak(added.server_total_ns, system)),
        ("energy", _energy, system.energy_budget_mj, added.energy_mj.value),
    )
    for name, shown, limit, value in limits:
        if limit is None:
            continue
        if name == "latency" and change.timeouts:
            yield name, shown, limit, "over", change.timeouts
        elif value is None:
            yield name, shown, limit, "unknown", "There is no figure to set against it."
        elif name == "latency" and abs(value - limit) < (added.p95_ns.margin or 0):
            yield name, shown, limit, "unknown", "The budget lies within the p95's margin."
        else:
            yield name, shown, limit, "over" if value > limit else "within", ""


def _at_peak(nanoseconds: Quantity, system: System) -> float | None:
    if nanoseconds.value is None or system.peak_handshakes is None:
        return None
    return nanoseconds.value * system.peak_handshakes / 1e9


def cost(change: Change, system: System, stand_in: str | None, notes: list[str]) -> Cost:
    """With a `stand_in` for its hardware or link, a figure says nothing about a budget."""
    checks = []
    for name, shown, limit, outcome, reason in _checks(change, system):
        if outcome == "within" and stand_in and name != "bytes":
            outcome, reason = "unknown", stand_in
        checks.append(
            BudgetCheck(budget=name, limit=shown(limit), outcome=outcome, reason=reason or None)
        )
    median, p95, wire_bytes, energy = _per_handshake(change)
    server = change.added.server_ns
    return Cost(
        median_ns=median,
        p95_ns=p95,
        wire_bytes=wire_bytes,
        peak_cores=_scaled(server, _at_peak(server, system), "peak rate", cores),
        energy_mj=energy,
        budgets=checks,
        notes=[*filter(None, [change.timeouts]), *notes, *change.notes],
    )


@lru_cache(maxsize=1024)
def _per_handshake(change: Change) -> list[Price]:
    added = change.added
    return [
        _price(added.median_ns, duration),
        _price(added.p95_ns, duration),
        _price(added.wire_bytes, _exact_bytes),
        _price(added.energy_mj, _energy),
    ]


def _price(quantity: Quantity, shown: Format) -> Price:
    if quantity.value is None:
        return _missing(quantity.missing)
    margin = f" ± {shown(quantity.margin)}" if quantity.margin else ""
    return Price(
        value=quantity.value,
        text=signed(quantity.value, shown) + margin,
        evidence=quantity.evidence,
        citations=list(quantity.citations),
    )


@lru_cache(maxsize=1024)
def _missing(reason: str | None) -> Price:
    return Price(value=None, missing=reason)


def _scaled(
    basis: Quantity, value: float | None, needs: str, shown: Format, is_added: bool = True
) -> Price:
    """A figure that rests on the inventory's own numbers as well, so an estimate."""
    if value is None:
        return _missing(basis.missing or f"The inventory gives no {needs}.")
    text = signed(value, shown) if is_added else shown(value)
    return Price(value=value, text=text, evidence="estimated", citations=list(basis.citations))


def fleet(change: Change, system: System) -> Fleet:
    wire, total = change.added.wire_bytes, change.added.server_total_ns
    monthly = reconnect = None
    if wire.value is not None and system.daily_handshakes is not None:
        monthly = wire.value * system.daily_handshakes * DAYS_A_MONTH
    if total.value is not None and system.devices is not None and system.server_cores:
        reconnect = total.value / 1e9 * system.devices / system.server_cores
    return Fleet(
        monthly_bytes=_scaled(wire, monthly, "daily handshakes", size),
        server_cores=_scaled(total, _at_peak(total, system), "peak rate", cores, False),
        reconnect_seconds=_scaled(total, reconnect, "device count or no server cores", span, False),
        monthly_money=_money(change, system, monthly),
    )


def _money(change: Change, system: System, monthly_bytes: float | None) -> Price:
    """Of whatever has a price. A priced part without a figure leaves the whole unknown."""
    gigabytes = None if monthly_bytes is None else monthly_bytes / 1e9
    added_cores = _at_peak(change.added.server_ns, system)
    parts = [
        (what, amount, price)
        for what, amount, price in (
            ("data", gigabytes, system.price_per_gb),
            ("cores", added_cores, system.price_per_core_month),
        )
        if price is not None
    ]
    if not parts:
        return _missing("The inventory gives no prices.")
    if lacking := [what for what, amount, _ in parts if amount is None]:
        return _missing(f"There is no figure yet for its {' or '.join(lacking)}.")
    total = sum((amount or 0) * price for _, amount, price in parts)
    text = f"{signed(total, money)} for {' and '.join(what for what, _, _ in parts)}"
    return Price(value=total, text=text, evidence="estimated")
