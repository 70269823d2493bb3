"""Prices a TLS system by the difference between two measured handshakes."""

from collections.abc import Callable
from dataclasses import replace
from math import hypot

from pqlab_core.measurement import Evidence
from pqlab_core.readiness.pricing.change import Change, Quantities, Quantity, unknown, unpriced
from pqlab_core.readiness.pricing.energy import added_energy
from pqlab_core.readiness.pricing.evidence import Archive, Handshake, Route

# A key exchange and a signature.
Pair = tuple[str, str]

_ENOUGH_FOR_P95 = 100
_WEAKEST_FIRST: tuple[Evidence, ...] = ("estimated", "published", "imported", "measured")


def difference(
    archive: Archive, route: Route, before: Pair, after: Pair, sizes: Quantity
) -> Change:
    """`sizes` stands in for the bytes until they are measured."""
    olds, news = (archive.handshakes.get((route, *pair), []) for pair in (before, after))
    if not olds or not news:
        lacking = before if news else after
        reason = f"{' with '.join(lacking)} has not been measured {route}."
        if refusal := archive.refusals.get((route, *lacking)):
            reason = f"{' with '.join(lacking)} could not be measured {route}: {refusal}"
        timeouts = _timeouts(news[0], None) if news else None
        return Change(
            unpriced(reason, sizes), (), timeouts, frozenset(), frozenset((before, after))
        )

    # The replacement's newest result counts, so that an older and better one cannot hide it.
    new = news[0]
    old = next((each for each in olds if each.timing.batch == new.timing.batch), olds[0])
    notes = [
        f"TLS 1.3 handshakes of {' with '.join(after)}, less those of {' with '.join(before)}, "
        "from ClientHello to Finished, with one intermediate certificate."
    ]
    if old.timing.batch != new.timing.batch:
        notes.append("The two come from different runs, so drift between them is in the figure.")
    if old.timing.noisy or new.timing.noisy:
        notes.append("A measurement behind it has a warning.")
    if old.completed < old.attempted or new.completed < new.attempted:
        notes.append("The times are those of the handshakes that completed.")
    if 0 < (fewest := min(old.completed, new.completed)) < _ENOUGH_FOR_P95:
        notes.append(f"It rests on only {fewest} handshakes, too few for a sure p95.")
    citations = (new.timing.citation, old.timing.citation)
    evidence = min((each.evidence for each in citations), key=_WEAKEST_FIRST.index)

    def added(figure: Callable[[Handshake], float | None], what: str) -> Quantity:
        first, second = figure(new), figure(old)
        if first is None or second is None:
            lacking = new if first is None else old
            if not lacking.completed:
                return unknown(f"No handshake of {lacking.timing.citation.what} completed.")
            return unknown(f"The measurement has no {what}.")
        return Quantity(first - second, evidence, citations)

    median = added(lambda each: each.timing.median_ns, "median")
    p95 = added(lambda each: each.timing.p95_ns, "p95")
    wire_bytes = added(lambda each: each.wire_bytes, "byte count")
    server = added(lambda each: each.server_cpu_ns, "server CPU time")
    energy, energy_notes = added_energy([(1, new.timing), (-1, old.timing)], is_measured=True)
    quantities = Quantities(
        median_ns=_with_margin(median, new.timing.median_margin_ns, old.timing.median_margin_ns),
        p95_ns=_with_margin(p95, new.timing.p95_margin_ns, old.timing.p95_margin_ns),
        wire_bytes=sizes if wire_bytes.value is None else wire_bytes,
        server_ns=server,
        server_total_ns=server
        if server.value is None
        else replace(server, value=new.server_cpu_ns),
        energy_mj=energy,
    )
    return Change(quantities, (*notes, *energy_notes), _timeouts(new, old))


def _with_margin(added: Quantity, first: float | None, second: float | None) -> Quantity:
    return added if first is None or second is None else replace(added, margin=hypot(first, second))


def _timeouts(new: Handshake, old: Handshake | None) -> str | None:
    if new.completed >= new.attempted:
        return None
    lost = f"{new.attempted - new.completed:,} of {new.attempted:,} handshakes timed out or failed"
    return f"{lost}, against {old.attempted - old.completed:,} today." if old else f"{lost}."
