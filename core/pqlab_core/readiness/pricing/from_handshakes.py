"""Prices a TLS, QUIC or SSH system by the difference between two measured handshakes."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace

from pqlab_core import inference
from pqlab_core.catalog import ALGORITHMS, ssh
from pqlab_core.inference import Ratio
from pqlab_core.measurement import Evidence
from pqlab_core.readiness.pricing.change import (
    Change,
    Quantities,
    Quantity,
    WantedHandshake,
    unknown,
    unpriced,
)
from pqlab_core.readiness.pricing.energy import added_energy
from pqlab_core.readiness.pricing.evidence import Archive, Handshake, HandshakeKind, Route
from pqlab_core.readiness.pricing.setting import Situation
from pqlab_core.readiness.pricing.stacks import OwnStack
from pqlab_core.readiness.software import Release
from pqlab_core.readiness.uses import ROLES
from pqlab_core.tls.cell import OPENSSH, RUSTLS
from pqlab_core.tls.comparisons import ratio_of
from pqlab_core.tls.row import HandshakeRow

# A key exchange and a signature.
Contender = tuple[str, str]

_WEAKEST_FIRST: tuple[Evidence, ...] = ("estimated", "published", "imported", "measured")
_FEW_FOR_P95 = "There are too few handshakes for an interval of the p95."
_NOTHING = Quantities(*(Quantity(0) for _ in fields(Quantities)))


def difference(
    archive: Archive,
    situation: Situation,
    kex: str | None,
    sig: str | None,
    sizes: Quantity,
    resumed_after: Sequence[str] | None = None,
) -> Change:
    """Null keeps today's algorithm. `sizes` stands in for the bytes until they are measured.

    With `resumed_after`, it is of resumed handshakes, on a stack that has those algorithms too.
    """
    route, deployment, own = (
        situation.setting.route,
        situation.deployment,
        situation.deployment.stack,
    )
    kind = HandshakeKind(str(deployment.protocol), deployment.mutual, resumed_after is not None)
    before = _in_ssh(situation.today) if kind.protocol == "ssh" else situation.today
    after = kex or before[0], sig or before[1]
    problem = situation.setting.problem
    if kind.protocol == "ssh" and (drafts := [each for each in after if each not in ssh.NEAREST]):
        problem = f"OpenSSH has no {drafts[0]} to measure."
    if route is None or problem:
        return Change(unpriced(str(problem), sizes), obstacle=problem)

    algorithms = [*before, *after, *(resumed_after or ())]
    stack, release = _stack_to_measure(archive, route, kind, own, algorithms)
    wanted = tuple(WantedHandshake(route, kind, stack, *each) for each in (before, after))
    refused = next((each for each in wanted if each in archive.refusals), None)
    is_hopeless = refused is not None and archive.refusals[refused].is_lasting
    olds, news = (archive.handshakes.get((route, kind, *each), []) for each in (before, after))
    if chosen := _best_pair(news, olds, own):
        new, old = chosen
        change = _priced(new, old, kind, sizes)
        too_few = change.added.p95_ns.doubt and not (_lost(new.row) or _lost(old.row))
        has_better_stack = own.merit(release) > own.merit(new.stack)
        can_improve = too_few or has_better_stack or not _alternated(new.row, old.row)
        stand_in = own.stand_in([new.stack])
        return replace(
            change,
            added=change.added.doubted(stand_in),
            stand_in=stand_in,
            wanted=wanted if can_improve and not is_hopeless else (),
        )

    if refused:
        reason = f"{_named(refused[3:])} could not be measured {route}: "
        reason += archive.refusals[refused].reason
    elif olds and news:
        reason = (
            f"{_named(after)} and {_named(before)} were measured {route} by different methods or "
            "on different libraries, so their difference is not a price."
        )
    else:
        reason = f"{_named(before if news else after)} has not been measured in {kind} {route}."
    if is_hopeless:
        return Change(unpriced(reason, sizes), obstacle=reason)
    return Change(unpriced(reason, sizes), wanted=wanted)


def with_resumption(
    archive: Archive,
    situation: Situation,
    kex: str | None,
    sig: str | None,
    full: Change,
    of_kex: Change | None,
) -> Change:
    """A resumed handshake exchanges keys and sends no certificate, as `of_kex` does."""
    share = situation.deployment.resumed_share
    like_it = of_kex.added if of_kex else _NOTHING
    resumed = difference(archive, situation, kex, None, like_it.wire_bytes, [sig] if sig else [])
    basis, total = "measured", resumed.added.server_total_ns
    if total.value is None or resumed.stand_in != full.stand_in:
        basis = "taken to gain what the key exchange alone adds to a full one"
        total = unknown(total.missing or "Resumed handshakes were measured on another stack.")
    gains = resumed.added if basis == "measured" and kex else like_it

    def average(name: str, resumed_figure: Quantity | None = None) -> Quantity:
        of_full: Quantity = getattr(full.added, name)
        return of_full.times(1 - share) + (resumed_figure or getattr(gains, name)).times(share)

    # Resumed handshakes are the quicker, so they hold a percentile only when they outnumber it.
    added = Quantities(
        median_ns=(gains if share > 0.5 else full.added).median_ns,
        p95_ns=(gains if share > 0.95 else full.added).p95_ns,
        wire_bytes=average("wire_bytes"),
        server_ns=average("server_ns"),
        server_total_ns=average("server_total_ns", total),
        energy_mj=average("energy_mj"),
    ).doubted(full.stand_in)
    note = (
        f"{share:.0%} of its handshakes resume, and are {basis}. Bytes, CPU and energy are the "
        f"average of both kinds. The median is a {'resumed' if share > 0.5 else 'full'} "
        f"handshake's, and p95 a {'resumed' if share > 0.95 else 'full'} one's."
    )
    wanted = tuple(dict.fromkeys(full.wanted + resumed.wanted))
    notes = (*full.notes, note)
    return replace(full, added=added, notes=notes, wanted=wanted, of_full_handshake=full.added)


def _in_ssh(today: Contender) -> Contender:
    """The nearest that the `ssh` workload runs, where RSA keys have 3,072 bits."""
    found = []
    for role, name, known in zip(ROLES, today, (ssh.KEY_EXCHANGES, ssh.HOST_KEYS), strict=True):
        is_rsa = role == "authentication" and ALGORITHMS[name].family == "RSA"
        same = (each for each, nearest in known.items() if nearest == name)
        found.append("rsa-sha2-512" if is_rsa else next(same, next(iter(known))))
    return found[0], found[1]


def _stack_to_measure(
    archive: Archive, route: Route, kind: HandshakeKind, own: OwnStack, algorithms: list[str]
) -> tuple[str, Release]:
    if kind.protocol == "ssh":
        return OPENSSH, Release(OPENSSH)
    rustls = RUSTLS, Release(RUSTLS)
    has_composite = any(ALGORITHMS[name].family == "Composite" for name in algorithms)
    if kind.protocol == "quic" or has_composite or own.is_(rustls[1]):
        return rustls
    return own.to_measure(archive, {route.client, route.server}, algorithms) or rustls


def _best_pair(
    news: Sequence[Handshake], olds: Sequence[Handshake], own: OwnStack
) -> tuple[Handshake, Handshake] | None:
    """Both lists have the newest first, which decides among equals."""
    newest = {(each.row.stack, each.row.implementation): each for each in reversed(news)}

    def hides_failures(new: Handshake) -> bool:
        latest = newest[new.row.stack, new.row.implementation]
        return new is not latest and _fails_more(latest.row, new.row)

    def merit(pair: tuple[Handshake, Handshake]) -> tuple[int, ...]:
        new, old = pair
        return (
            *own.merit(new.stack),
            new.row.method_version,
            _alternated(new.row, old.row),
            new.row.implementation is None,
            -news.index(new),
            new.timing.batch == old.timing.batch,
        )

    usable = (each for each in news if not hides_failures(each))
    pairs = ((new, old) for new in usable for old in olds if _comparable(new.row, old.row))
    return max(pairs, key=merit, default=None)


def _comparable(new: HandshakeRow, old: HandshakeRow) -> bool:
    """A classical handshake names no library, since it is the same on all of them."""
    same_choice = new.implementation == old.implementation or new.is_classical or old.is_classical
    same_builds = all(
        (ours.implementation, ours.build.sha256) == (theirs.implementation, theirs.build.sha256)
        for ours in new.providers
        for theirs in old.providers
        if ours.side == theirs.side
        and (ours.algorithm == theirs.algorithm or ours.implementation == theirs.implementation)
    )
    same_method = (new.stack, new.method_version) == (old.stack, old.method_version)
    return same_method and same_choice and same_builds


def _alternated(new: HandshakeRow, old: HandshakeRow) -> bool:
    return new.alternation is not None and new.alternation == old.alternation


def _priced(new: Handshake, old: Handshake, kind: HandshakeKind, sizes: Quantity) -> Change:
    citations = (new.timing.citation, old.timing.citation)
    evidence = min((each.evidence for each in citations), key=_WEAKEST_FIRST.index)
    failed = next((each for each in (new, old) if each.row.status != "ok"), None)

    def added(found: Ratio | None, what: str) -> Quantity:
        if found:
            interval = found.difference_ci95_ns
            return Quantity(found.difference_ns, evidence, citations, interval=interval)
        if failed:
            count = "Too few handshakes" if failed.row.completed else "No handshake"
            return unknown(f"{count} of {failed.timing.citation.what} completed.")
        return unknown(f"The measurement has no {what}.")

    span = new.row.nearest("full_handshake")
    median, p95 = (ratio_of(new.row, old.row, span, each) for each in ("median", "p95"))
    doubt = _doubt(p95)
    server = server_total = added(None, "server CPU time")
    if new.server_cpu and old.server_cpu:
        server = added(inference.ratio(new.server_cpu, old.server_cpu), "server CPU time")
        whole = new.server_cpu
        server_total = Quantity(whole.value, evidence, citations, interval=whole.interval)
    if new.row.wire_bytes and old.row.wire_bytes:
        sizes = Quantity(new.row.wire_bytes - old.row.wire_bytes, evidence, citations)
    energy, energy_notes = added_energy([(1, new.timing), (-1, old.timing)], is_measured=True)
    quantities = Quantities(
        median_ns=added(median, "median"),
        p95_ns=added(p95, "p95")._replace(doubt=doubt),
        wire_bytes=sizes,
        server_ns=server,
        server_total_ns=server_total,
        energy_mj=energy,
    )
    notes = (*_notes(new, old, kind), *filter(None, [doubt]), *energy_notes)
    change = Change(quantities, notes, processing_ns=_processing_ns(new.row, old.row, quantities))
    failures = _failures(new.row, old.row)
    if _fails_more(new.row, old.row):
        return replace(change, more_failures=f"{failures} That is significantly more.")
    return replace(change, notes=(*filter(None, [failures]), *notes))


def _processing_ns(new: HandshakeRow, old: HandshakeRow, added: Quantities) -> float:
    """An emulated link's delays are the same in every run, so there only the CPU time counts."""
    if not new.link.is_emulated:
        return added.p95_ns.value or 0
    clients = (new.client_cpu_ns or 0) - (old.client_cpu_ns or 0)
    return clients + (added.server_ns.value or 0)


def _doubt(p95: Ratio | None) -> str | None:
    if p95 is None or p95.verdict != "not_enough_data":
        return None
    return p95.explanation if p95.ci95 else _FEW_FOR_P95


def _notes(new: Handshake, old: Handshake, kind: HandshakeKind) -> Iterator[str]:
    is_method_1 = new.row.method_version == 1
    span = f"from {'ClientHello' if is_method_1 else 'making the key share'} to Finished"
    if new.row.nearest("full_handshake") == "first_byte":
        span = "from connecting to the first byte of the reply"
    span += f", with one intermediate certificate{' at each end' * kind.mutual}"
    if kind.protocol == "ssh":
        span = "from the version lines to NEWKEYS, with no login"
    yield f"In {kind} on {new.stack}: {new.row.label} minus {old.row.label}, {span}."
    if is_method_1:
        yield (
            "They were measured by method 1, one after the other and without the time to make "
            "the key share. A new run gives a paired price."
        )
    if _alternated(new.row, old.row):
        yield "The two alternated in one run, so drift cancels in their difference."
    else:
        yield "The two were measured separately, so the intervals are widened for drift."
    if old.timing.noisy or new.timing.noisy:
        yield "A measurement behind it has a warning."
    if _lost(old.row) or _lost(new.row):
        yield "The times are those of the handshakes that completed."


def _named(contender: Sequence[str]) -> str:
    return " with ".join(contender)


def _lost(row: HandshakeRow) -> int:
    return row.attempted - row.completed


def _fails_more(new: HandshakeRow, old: HandshakeRow) -> bool:
    counts = ((_lost(row), row.attempted) for row in (new, old))
    return _lost(new) > 0 and inference.difference_of_shares(*counts)[0] > 0


def _failures(new: HandshakeRow, old: HandshakeRow) -> str | None:
    if not (_lost(new) or _lost(old)):
        return None
    return (
        f"{_lost(new):,} of {new.attempted:,} handshakes timed out or failed, against "
        f"{_lost(old):,} of {old.attempted:,} today."
    )
