"""Estimates a protocol that pqlab cannot run whole, from its operations and its messages."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from pqlab_core.readiness.pricing import from_primitives, messages
from pqlab_core.readiness.pricing.change import Change, Quantities, Quantity, unpriced
from pqlab_core.readiness.pricing.evidence import Archive
from pqlab_core.readiness.pricing.from_primitives import Swap
from pqlab_core.readiness.pricing.messages import Transit
from pqlab_core.readiness.pricing.setting import Situation
from pqlab_core.readiness.uses import ROLES, USES, Role
from pqlab_core.readiness.wording import counted
from pqlab_core.tls.links import PROFILES, Link

_ByRole = list[tuple[str, ...]]

_TWO_SIGNATURES = "Two signatures side by side are priced as the sum of both."
_PART = "The server's totals count only the part that changes."


def estimate(archive: Archive, situation: Situation, swaps: Mapping[Role, Swap]) -> Change:
    setting, deployment, each = situation.setting, situation.deployment, [*swaps.values()]
    use, link = USES[deployment.use or "other"], setting.profile
    notes = [swap.exchange.description for swap in each]
    notes += [_TWO_SIGNATURES] * any(swap.after[1:] for swap in each)
    if setting.route:
        parts = [from_primitives.work(archive, setting.route, it, deployment.stack) for it in each]
        work = sum(parts[1:], parts[0])
    else:
        work = Change(unpriced(str(setting.problem)), obstacle=setting.problem)
    added, round_trip_ns, slow_recovery_ns = work.added, 0.0, 0.0
    if transits := _transits(situation, link, swaps):
        before, after = transits
        size = Quantity(after.size - before.size)
        median = _with_network(added.median_ns, after.median_ns - before.median_ns)
        p95 = _with_network(added.p95_ns, after.p95_ns - before.p95_ns)
        notes += _described(deployment.protocol == "suci", before, after)
    else:
        size = from_primitives.added_bytes(each, in_a_handshake=use.shakes_hands)
        sent_today, sent = _sent_each_way(situation, swaps)
        before, after = (_other_protocol(setting.link, *one) for one in (sent_today, sent))
        median = added.median_ns + Quantity(after.median_ns - before.median_ns)
        p95 = added.p95_ns + Quantity(after.p95_ns - before.p95_ns)
        counted_ns = (after.p95_ns - after.median_ns) - (before.p95_ns - before.median_ns)
        slow_recovery_ns = messages.slowest_recovery_ns(link, *sent) - counted_ns
        notes += [messages.OTHER_METHOD] * (median.value is not None)
        # A signature is a small part of a download of code.
        if setting.route and not use.signs_code:
            round_trip_ns = from_primitives.round_trip_ns(link, each)
    added = Quantities(median, p95, size, added.server_ns, added.server_total_ns, added.energy_mj)
    is_partial = len(swaps) < len(use.exchanges) or deployment.protocol == "ikev2"
    if is_partial and added.server_total_ns.value is not None:
        added = added.doubted(added.server_total_ns.doubt or _PART, "server_total_ns")
        notes.append(_PART)
    return replace(
        work,
        added=added,
        notes=(*notes, *work.notes),
        round_trip_ns=round_trip_ns,
        slow_recovery_ns=slow_recovery_ns,
        processing_ns=work.added.p95_ns.value or 0,
        metered_bytes=Quantity(after.metered_size - before.metered_size),
    )


@lru_cache(maxsize=1024)  # A large inventory asks for the same few again and again.
def _other_protocol(link: str | None, uplink_bytes: int, downlink_bytes: int) -> Transit:
    return messages.other_protocol(PROFILES[link or "ideal"], uplink_bytes, downlink_bytes)


def _algorithms(situation: Situation, swaps: Mapping[Role, Swap]) -> tuple[_ByRole, _ByRole]:
    """Today's, and those afterwards."""
    today: _ByRole = [(name,) if (name := situation.replaced(role)) else () for role in ROLES]
    after = [
        swaps[role].after if role in swaps else old for role, old in zip(ROLES, today, strict=True)
    ]
    return today, after


def _sent_each_way(situation: Situation, swaps: Mapping[Role, Swap]) -> list[tuple[int, int]]:
    """Today and afterwards. A role that does not change counts too, since it can lose packets."""
    deployment = situation.deployment
    return [
        from_primitives.sent_each_way(
            (deployment.exchange(role), names)
            for role, names in zip(ROLES, algorithms, strict=True)
            if role in swaps or role in USES[deployment.use or "other"].exchanges
        )
        for algorithms in _algorithms(situation, swaps)
    ]


def _transits(
    situation: Situation, link: Link, swaps: Mapping[Role, Swap]
) -> tuple[Transit, Transit] | None:
    """Today's, and the one afterwards. Null if pqlab does not know the protocol's messages."""
    today, after = _algorithms(situation, swaps)
    protocol, mutual = situation.deployment.protocol, situation.deployment.mutual
    if protocol == "ikev2":
        old, new = (
            messages.ikev2(link, next(iter(kex), None), sigs, mutual)
            for kex, sigs in (today, after)
        )
        return old, new
    if protocol == "suci" and ROLES[1] not in swaps:
        return messages.suci(link, today[0][0]), messages.suci(link, after[0][0])
    return None


def _with_network(work: Quantity, network_ns: float) -> Quantity:
    """A round trip can break a budget before anything has been measured."""
    if work.value is None and network_ns > 0:
        return Quantity(network_ns, leaves_out="CPU time")
    return work + Quantity(network_ns)


def _described(is_suci: bool, before: Transit, after: Transit) -> list[str]:
    packets = counted(after.datagrams, "packet")
    is_same = after.datagrams == before.datagrams
    packets += ", as it does today" if is_same else f" in place of {before.datagrams}"
    if is_suci:
        return [messages.SUCI_METHOD, f"The request takes {packets}."]
    trips = f"{counted(after.round_trips, 'round trip')} in place of {before.round_trips}"
    more = f"{trips}, and " * (after.round_trips != before.round_trips)
    return [messages.IKEV2_METHOD, f"Setting up a tunnel takes {more}{packets}."]
