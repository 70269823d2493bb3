"""What one change of algorithms adds to one exchange, before any budget is applied."""

from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import NamedTuple

from pqlab_core.measurement import Evidence
from pqlab_core.readiness.pricing.evidence import Citation, HandshakeKind, Route
from pqlab_core.stats import Interval


class Quantity(NamedTuple):
    value: float | None
    evidence: Evidence = "estimated"
    citations: tuple[Citation, ...] = ()
    missing: str | None = None
    interval: Interval | None = None
    # Why it cannot pass a budget.
    doubt: str | None = None
    # A part of it that has no figure.
    leaves_out: str | None = None

    def __add__(self, other: "Quantity") -> "Quantity":  # type: ignore[override]
        """The terms may share a baseline, so their errors are not taken to cancel."""
        if self.value is None or other.value is None:
            return self if self.value is None else other
        interval = None
        if self.interval or other.interval:
            ours, theirs = self.interval or (self.value,) * 2, other.interval or (other.value,) * 2
            interval = ours[0] + theirs[0], ours[1] + theirs[1]
        return Quantity(
            self.value + other.value,
            citations=tuple(dict.fromkeys(self.citations + other.citations)),
            interval=interval,
            doubt=self.doubt or other.doubt,
            leaves_out=self.leaves_out or other.leaves_out,
        )

    def times(self, factor: float | None, lacking: str = "") -> "Quantity":
        """By one of the inventory's own numbers, so an estimate. `lacking` names that number."""
        if self.value is None:
            return self
        if factor is None:
            return unknown(f"The inventory gives no {lacking}.")
        interval = self.interval and (factor * self.interval[0], factor * self.interval[1])
        return self._replace(value=factor * self.value, evidence="estimated", interval=interval)


@lru_cache(maxsize=1024)
def unknown(reason: str) -> Quantity:
    return Quantity(None, missing=reason)


_NO_SIZE = unknown("Its size is not known.")


@dataclass(frozen=True)
class Quantities:
    """All are added amounts, but for `server_total_ns`."""

    median_ns: Quantity
    p95_ns: Quantity
    wire_bytes: Quantity
    server_ns: Quantity
    server_total_ns: Quantity
    energy_mj: Quantity

    def doubted(self, doubt: str | None, *names: str) -> "Quantities":
        """Those that are named, or else all."""
        if not doubt:
            return self
        chosen = {name: getattr(self, name) for name in names or vars(self)}
        return replace(self, **{n: e._replace(doubt=doubt) for n, e in chosen.items()})


class WantedHandshake(NamedTuple):
    route: Route
    kind: HandshakeKind
    stack: str
    kex: str
    sig: str

    @property
    def machines(self) -> tuple[str, ...]:
        return self.route.client, self.route.server


class WantedOperations(NamedTuple):
    machine: str
    # Null: the usual one for each algorithm.
    library: str | None
    algorithm: str

    @property
    def machines(self) -> tuple[str, ...]:
        return (self.machine,)


Wanted = WantedHandshake | WantedOperations


@dataclass(frozen=True, eq=False)
class Change:
    added: Quantities
    notes: tuple[str, ...] = ()
    # Says so if the replacement clearly fails more often than today's algorithms.
    more_failures: str | None = None
    # Says so if its figures are those of software that the system does not run.
    stand_in: str | None = None
    # What a run would have to measure, with today's algorithms first.
    wanted: tuple[Wanted, ...] = ()
    # Why no run would give it a price.
    obstacle: str | None = None
    # The link's, where an estimate leaves out a round trip that TCP would add.
    round_trip_ns: float = 0
    # What p95 would gain if a protocol that pqlab does not know were slow to resend lost packets.
    slow_recovery_ns: float = 0
    # The part of the added latency that is computation, and so varies with the machine's speed.
    processing_ns: float = 0
    # The added bytes with packet headers, acknowledgements and retransmissions.
    metered_bytes: Quantity = _NO_SIZE
    # Where some handshakes resume, `added` is the average, and budgets hold for a full one.
    of_full_handshake: Quantities | None = None

    def __add__(self, other: "Change") -> "Change":
        """A sum is an estimate, whatever its terms were."""
        names = (each.name for each in fields(Quantities))
        return Change(
            Quantities(*(getattr(self.added, each) + getattr(other.added, each) for each in names)),
            tuple(dict.fromkeys(self.notes + other.notes)),
            self.more_failures or other.more_failures,
            self.stand_in or other.stand_in,
            tuple(dict.fromkeys(self.wanted + other.wanted)),
            self.obstacle or other.obstacle,
        )


def unpriced(reason: str, wire_bytes: Quantity | None = None) -> Quantities:
    none = unknown(reason)
    return Quantities(none, none, wire_bytes or none, none, none, none)
