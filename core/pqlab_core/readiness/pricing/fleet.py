"""Scales a change to a system's fleet, by the inventory's traffic and prices, and sums fleets."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial

from pydantic import Field

from pqlab_core.model import Record
from pqlab_core.readiness.inventory import System
from pqlab_core.readiness.pricing.budgets import cores_at
from pqlab_core.readiness.pricing.change import Change, Quantity, unknown
from pqlab_core.readiness.pricing.cost import Format, Price, cores, price
from pqlab_core.readiness.wording import listed
from pqlab_core.units import long_duration, size_text

DAYS_A_MONTH = 365.25 / 12
_NO_PRICES = unknown("The inventory gives no prices.")


class Fleet(Record):
    """All estimated. The monthly figures are what migration adds."""

    monthly_bytes: Price = Field(description="With packet headers and retransmissions.")
    device_monthly_bytes: Price
    monthly_cpu_seconds: Price = Field(description="On the servers.")
    server_cores: Price = Field(description="Busy with handshakes at the peak rate, afterwards.")
    reconnect_seconds: Price = Field(description="The server's work if every device reconnects.")
    monthly_money: Price
    currency: str | None = None


class Total(Record):
    """Of every known part. Different currencies are never added."""

    what: str = Field(description="The field of `fleet` that it sums.")
    currency: str | None = None
    price: Price
    without: list[str] = Field(description="The systems that have no figure.")
    partly: list[str] = Field(description="Those whose figure leaves something out.")


def money(amount: float, currency: str | None) -> str:
    figure = f"{amount:,.0f}" if amount >= 100 else f"{amount:.2f}"
    return f"{figure} {currency}" if currency else figure


def monthly_bytes(change: Change, system: System) -> Price:
    return price(_monthly(change.metered_bytes, system), size_text)


def fleet(change: Change, system: System) -> Fleet:
    added = change.added
    data, cpu = _monthly(change.metered_bytes, system), _monthly(added.server_ns, system, 1e-9)
    # A device that reconnects after an outage may have no session left to resume.
    work = (change.of_full_handshake or added).server_total_ns.times(system.devices, "device count")
    each_core = system.server_cores and 1e-9 / system.server_cores
    each_device = 1 / system.devices if system.devices else None
    return Fleet(
        monthly_bytes=price(data, size_text),
        device_monthly_bytes=price(data.times(each_device, "device count"), size_text),
        monthly_cpu_seconds=price(cpu, long_duration),
        server_cores=price(cores_at(system.peak_handshakes, added.server_total_ns), cores, False),
        reconnect_seconds=price(work.times(each_core, "server cores"), long_duration, False),
        monthly_money=price(_money(change, system, data), partial(money, currency=system.currency)),
        currency=system.currency,
    )


def _monthly(each_handshake: Quantity, system: System, scale: float = 1) -> Quantity:
    daily = system.daily_handshakes
    return each_handshake.times(daily and scale * daily * DAYS_A_MONTH, "daily handshakes")


def _money(change: Change, system: System, data: Quantity) -> Quantity:
    """Of every part that has both a price and a figure. It names the other."""
    if system.price_per_gb is None and system.price_per_core_month is None:
        return _NO_PRICES
    busy = cores_at(system.peak_handshakes, change.added.server_ns)
    parts = {
        "data": data.times(system.price_per_gb and system.price_per_gb / 1e9, "price per GB"),
        "cores": busy.times(system.price_per_core_month, "price per core-month"),
    }
    known = [each for each in parts.values() if each.value is not None]
    if not known:
        return parts["cores" if system.price_per_gb is None else "data"]
    lacking = next((what for what, each in parts.items() if each.value is None), None)
    return sum(known[1:], known[0])._replace(citations=(), leaves_out=lacking)


def totals(fleets: Mapping[str, Fleet | None]) -> list[Total]:
    """By system's name. A figure that no system has gives no total."""
    shown: dict[str, Callable[[str | None], Format]] = {
        "monthly_bytes": lambda _: size_text,
        "monthly_cpu_seconds": lambda _: long_duration,
        "monthly_money": lambda currency: partial(money, currency=currency),
    }
    found = []
    for what, format_of in shown.items():
        groups: dict[str | None, dict[str, Price]] = defaultdict(dict)
        without = []
        for name, each in fleets.items():
            if each and (own := getattr(each, what)).value is not None:
                groups[each.currency if what == "monthly_money" else None][name] = own
            else:
                without.append(name)
        for currency, prices in groups.items():
            terms = [Quantity(each.value, interval=each.ci95) for each in prices.values()]
            total = price(sum(terms[1:], terms[0]), format_of(currency))
            partly = [name for name, each in prices.items() if each.leaves_out]
            found.append(
                Total(what=what, currency=currency, price=total, without=without, partly=partly)
            )
    return found


def in_words(found: list[Total], fleets: Mapping[str, Fleet | None]) -> list[str]:
    if not found:
        return []
    nouns = {"monthly_bytes": "data", "monthly_cpu_seconds": "server CPU", "monthly_money": "cost"}
    amounts = [
        f"{each.price.text} of {nouns[each.what]}"
        if each.what != "monthly_money"
        else f"{each.price.text}{'' if each.currency else ' (no currency given)'}"
        for each in found
    ]
    gaps: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
    for each in found:
        gaps[tuple(each.without)][nouns[each.what]] = None
    left_out = [f"the {listed([*of])} of {listed(names, 2)}" for names, of in gaps.items() if names]
    partly: dict[str, list[str]] = defaultdict(list)
    for name in (name for each in found if each.what == "monthly_money" for name in each.partly):
        partly[str((own := fleets[name]) and own.monthly_money.leaves_out)].append(name)
    left_out += [f"the cost of {part} for {listed(names, 2)}" for part, names in partly.items()]
    sentence = f"The estimated change each month is {listed(amounts, len(amounts))}."
    return [sentence + f" That leaves out {'; '.join(left_out)}." * bool(left_out)]
