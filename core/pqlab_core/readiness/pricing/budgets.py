"""Sets a change against a system's budgets."""

from typing import Literal, NamedTuple

from pqlab_core.readiness.inventory import System
from pqlab_core.readiness.pricing.change import Change, Quantity

Budget = Literal["latency", "bytes", "cores", "energy"]
BudgetOutcome = Literal["within", "over", "unknown"]

# A run's interval cannot show how a machine's speed varies between runs. On a shared virtual
# machine, one price in processing time has varied by a factor of 1.4.
DRIFT_FACTOR = 1.5
_DRIFT = "The figure is close enough to the budget that another run could exceed it."


class Budgets(NamedTuple):
    """In the units of a change's quantities."""

    latency_ns: float | None
    wire_bytes: float | None
    cores: float | None
    energy_mj: float | None
    peak_handshakes: float | None

    @classmethod
    def of(cls, system: System) -> "Budgets":
        latency, cores = system.latency_budget_ms, system.server_cores
        peak = None if cores is None else system.peak_handshakes
        return cls(
            latency and latency * 1e6, system.bytes_budget, cores, system.energy_budget_mj, peak
        )


class Check(NamedTuple):
    budget: Budget
    limit: float
    outcome: BudgetOutcome
    reason: str | None = None
    # Its whole figure is under the limit, though perhaps on a stand-in.
    seems_to_fit: bool = False


def cores_at(peak_handshakes: float | None, nanoseconds: Quantity) -> Quantity:
    return nanoseconds.times(peak_handshakes and peak_handshakes / 1e9, "peak rate")


def checks(change: Change, budgets: Budgets) -> list[Check]:
    full = change.of_full_handshake or change.added
    found = []
    if budgets.latency_ns is not None:
        found.append(_check("latency", budgets.latency_ns, change.added.p95_ns, change))
    if budgets.wire_bytes is not None:
        found.append(_check("bytes", budgets.wire_bytes, full.wire_bytes, change))
    if budgets.cores is not None:
        busy = cores_at(budgets.peak_handshakes, change.added.server_total_ns)
        found.append(_check("cores", budgets.cores, busy, change))
    if budgets.energy_mj is not None:
        found.append(_check("energy", budgets.energy_mj, full.energy_mj, change))
    return found


def over_budgets(change: Change, budgets: Budgets) -> list[str]:
    return [each.budget for each in checks(change, budgets) if each.outcome == "over"]


def _check(name: Budget, limit: float, figure: Quantity, change: Change) -> Check:
    if name == "latency" and change.more_failures:
        return Check(name, limit, "over", change.more_failures)
    if figure.value is None:
        return Check(name, limit, "unknown", figure.missing)
    if figure.interval and figure.interval[0] < limit < figure.interval[1]:
        whose = "p95's" if name == "latency" else "figure's"
        return Check(name, limit, "unknown", f"The budget lies within the {whose} interval.")
    if figure.value > limit:
        is_of_full = change.of_full_handshake and name in ("bytes", "energy")
        return Check(name, limit, "over", "A full handshake exceeds it." if is_of_full else None)
    # A budget must hold in every run, so one run can fail it, but passes it only with a margin.
    processing = {"latency": change.processing_ns, "bytes": 0}.get(name, figure.value)
    highest = figure.interval[1] if figure.interval else figure.value
    highest += max(processing * (factor - 1) for factor in (1 / DRIFT_FACTOR, DRIFT_FACTOR))
    with_round_trip, timeout_ns = highest + change.round_trip_ns, change.slow_recovery_ns
    if name == "latency" and change.round_trip_ns and limit < with_round_trip:
        return Check(name, limit, "unknown", "One more round trip would exceed it.")
    if name == "latency" and timeout_ns > 0 and limit < with_round_trip + timeout_ns:
        reason = "A retransmission timeout after a lost packet would exceed it."
        return Check(name, limit, "unknown", reason)
    if figure.leaves_out:
        return Check(name, limit, "unknown", f"The figure leaves out {figure.leaves_out}.")
    doubt = figure.doubt or (_DRIFT if limit < highest else None)
    return Check(name, limit, "unknown" if doubt else "within", doubt, True)
