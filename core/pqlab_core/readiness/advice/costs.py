"""What each stage adds, from the prices of the advised replacements."""

from functools import lru_cache

from pqlab_core.readiness.advice.records import StageCost
from pqlab_core.readiness.inventory import System
from pqlab_core.readiness.pricing.budgets import Budgets, over_budgets
from pqlab_core.readiness.pricing.change import Change
from pqlab_core.readiness.pricing.cost import price
from pqlab_core.readiness.pricing.pricer import Pricing
from pqlab_core.readiness.uses import Role
from pqlab_core.units import duration

_UNTIMED = "Its latency has not been measured."


def stage_costs(pricing: Pricing, system: System) -> dict[Role, StageCost]:
    changes = [(role, ranking[0][1]) for role, ranking in pricing.shortlist.items() if ranking]
    elsewhere = pricing.situation.setting.stand_in is not None
    costs = {}
    for at, (role, change) in enumerate(changes, 1):
        over = pricing.over if at == len(changes) else over_budgets(change, Budgets.of(system))
        costs[role] = _cost(change, elsewhere, tuple(over))
    return costs


@lru_cache(maxsize=4096)
def _cost(change: Change, elsewhere: bool, over: tuple[str, ...]) -> StageCost:
    """`elsewhere` says that another machine or link stood in for the system's."""
    added = change.added
    size = price(added.wire_bytes, "{:,.0f} B".format)
    p95 = price(added.p95_ns, duration)
    where = " on a stand-in" if elsewhere or change.stand_in else ""
    sized = " on a stand-in" * bool(change.stand_in and size.citations)
    sentences = [
        f"{size.text} ({size.evidence}{sized})." if size.text else "Its size is not known.",
        f"At p95, {p95.text} ({p95.evidence}{where})." if p95.text else _UNTIMED,
        *["It takes one more round trip on TCP."] * bool(change.round_trip_ns),
    ]
    return StageCost(
        text=" ".join(sentences),
        p95_ns=p95.value,
        wire_bytes=size.value,
        server_cpu_ns=added.server_ns.value,
        over=list(over),
    )
