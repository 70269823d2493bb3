"""A scenario in sentences: what the key exchange costs, and what the certificates cost."""

from collections.abc import Iterator, Sequence
from typing import Literal, get_args

from pydantic import Field

from pqlab_core.catalog import ALGORITHMS
from pqlab_core.inference import Basis, Ratio, Verdict, added_time
from pqlab_core.model import Record
from pqlab_core.tls.cell import RUSTLS, is_classical
from pqlab_core.tls.comparisons import Matchup, Measure, estimate_of
from pqlab_core.tls.row import HandshakeRow, Span
from pqlab_core.tls.timing import Statistic
from pqlab_core.units import duration, duration_ends, significant, size_text

Topic = Literal["key_exchange", "certificates", "library"]

# What most users mean to deploy.
_USUAL_CHOICES = ("X25519MLKEM768", "mlkem768x25519-sha256", "ML-KEM-768", "ML-DSA-65", "ML-DSA-44")
MEASURE_NAMES: dict[Measure, str] = {
    "full_handshake": "handshake",
    "handshake": "time from ClientHello to Finished",
    "hello": "time to make the key share",
    "connect": "TCP connect",
    "established": "time to connect and complete the handshake",
    "first_byte": "time to first byte",
    "download": "download",
    "server_cpu": "server CPU",
    "client_cpu": "client CPU",
    "rate": "rate of connections",
}
_CPU_TIMES: tuple[Measure, ...] = ("server_cpu", "client_cpu")


class TlsAnswer(Record):
    topic: Topic
    label: str = Field(description="Of the contender that it is about.")
    verdict: Verdict
    basis: Basis | None = Field(description="Null if there is no ratio.")
    sentence: str
    detail: str | None = Field(description="What the same change does to CPU time and bytes.")


def answers(
    matchups: Sequence[Matchup], span: Span, statistic: Statistic | None, names_stack: bool = False
) -> list[TlsAnswer]:
    """Each changes one thing from the baseline. With no `statistic`, loss brings all three."""
    if statistic is None and any(each.baseline.link.loss_percent for each in matchups):
        statistics: tuple[Statistic, ...] = get_args(Statistic)
    else:
        statistics = (statistic or "median",)
    found = []
    for topic in get_args(Topic):
        if others := [each for each in matchups if _difference(each.row, each.baseline) == topic]:
            lead = min(others, key=lambda each: _preference(each.row, topic))
            found.append(_answer(topic, lead, span, statistics, names_stack))
    return found


def baseline_sentence(baseline: HandshakeRow, span: Span, statistic: Statistic) -> str | None:
    if (estimate := estimate_of(baseline, span, statistic)) is None:
        return None
    figure = f"{statistic} {MEASURE_NAMES[span]}"
    return f"The {figure} takes {duration(estimate.value)} with {baseline.label}."


def _difference(row: HandshakeRow, baseline: HandshakeRow) -> Topic | None:
    """The one thing in which they differ. A site that refused a group has shown no signature."""
    if row.sig == baseline.sig and row.chain and row.chain != baseline.chain:
        return None  # Runs may give one leaf different issuers, which no sentence names.
    kex, sig = row.kex != baseline.kex, row.sig not in (baseline.sig, None)
    libraries = {row.implementation, baseline.implementation} - {None}
    differs = {"key_exchange": kex, "certificates": sig, "library": len(libraries) > 1}
    topics: list[Topic] = [topic for topic in get_args(Topic) if differs[topic]]
    return topics[0] if len(topics) == 1 else None


def _preference(row: HandshakeRow, topic: Topic) -> tuple[object, ...]:
    name = row.sig if topic == "certificates" else row.kex
    usual = _USUAL_CHOICES.index(name) if name in _USUAL_CHOICES else len(_USUAL_CHOICES)
    hybrid = name in ALGORITHMS and ALGORITHMS[name].generation == "hybrid"
    return is_classical(name, row.is_outside), row.status != "ok", usual, not hybrid, row.position


def _answer(
    topic: Topic, matchup: Matchup, span: Span, statistics: Sequence[Statistic], names_stack: bool
) -> TlsAnswer:
    row, baseline = matchup.row, matchup.baseline
    subject, today = _names(topic, row, baseline)
    first, *others = statistics
    found, before = matchup.ratio(span, first), estimate_of(baseline, span, first)
    where = f" {_stack_phrase(baseline)}" * (names_stack or row.full_label != row.label)
    caveat = None
    if row.status != "ok":
        sentence = f"The {subject} was not measured{where}: {row.cause.rstrip('.')}."
    elif found is None or before is None:
        sentence = f"The {subject} has no {MEASURE_NAMES[span]} to compare."
    elif (claim := _claim(found, f"the {first} {MEASURE_NAMES[span]}")) is None:
        sentence = f"There is not enough data to say what the {subject} costs. {_why_not(found)}"
    else:
        sentence = (
            f"The {subject} {claim}, which takes {duration(before.value)} with {today}{where}"
        )
        ratios = [(each, matchup.ratio(span, each)) for each in others]
        claims = [_claim(ratio, f"the {each}", in_full=False) for each, ratio in ratios if ratio]
        if told := [each for each in claims if each]:
            sentence += f"; it {' and '.join(told)}"
        sentence += "."
        caveat = next((_why_not(e) for _, e in ratios if e and not added_time(e)), None)
    return TlsAnswer(
        topic=topic,
        label=row.label,
        verdict=found.verdict if found else "not_enough_data",
        basis=found.basis if found else None,
        sentence=sentence,
        detail=" ".join(filter(None, (_detail(matchup), _further_wait(matchup), caveat))) or None,
    )


def _stack_phrase(row: HandshakeRow) -> str:
    def named(side: str, stack: str) -> str:
        build = next((each.build for each in row.providers if each.side == side), None)
        return stack if stack == RUSTLS or build is None else f"{build.library} {build.version}"

    client = named("client", row.stack)
    if row.transport == "quic":
        return "over QUIC"
    if row.server_stack == row.stack or not (row.server_stack or row.outside_server):
        return f"on {client}"
    return f"from {client}" + (
        f" to {named('server', row.server_stack)}" if row.server_stack else ""
    )


def _names(topic: Topic, row: HandshakeRow, baseline: HandshakeRow) -> tuple[str, str]:
    """What is tried, and what it replaces."""
    if topic == "library":
        return f"library {row.implementation}", f"{baseline.implementation}"
    library = f" on {row.implementation}" if row.implementation else ""
    if topic == "key_exchange":
        return f"{row.kex} key exchange{library}", baseline.kex
    what = "certificate chain" if set(row.chain) == {row.sig} else "leaf certificate"
    if row.chain_kind == "mtc" or row.workload == "ssh":
        what = "host key" if row.workload == "ssh" else "Merkle Tree Certificate"
    return f"{row.sig} {what}{library}", str(baseline.sig)


def _claim(found: Ratio, figure: str, in_full: bool = True) -> str | None:
    if (change := added_time(found)) is None or found.difference_ci95_ns is None:
        return None
    if found.verdict not in ("slower", "faster"):
        return f"{change} to {figure}"
    low, high = duration_ends(*sorted(map(abs, found.difference_ci95_ns)))
    size = f"{significant(found.ratio)}×; 95% interval " * in_full
    evidence = f"({size}{low} to {high})"
    return f"{change} {evidence} {'to' if found.verdict == 'slower' else 'on'} {figure}"


def _why_not(found: Ratio) -> str:
    if found.ci95 is None and found.explanation.startswith("Paired"):
        return "A confidence interval needs three repetitions, so ask for more handshakes."
    return found.explanation


def _detail(matchup: Matchup) -> str | None:
    if not (parts := list(_other_costs(matchup))):
        return None
    listed = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
    return f"For each connection it {listed}."


def _further_wait(matchup: Matchup) -> str | None:
    row, baseline = matchup.row, matchup.baseline
    if row.overflows_initial_window and not baseline.overflows_initial_window:
        return (
            "The server's flight no longer fits TCP's initial window, which costs a round trip on "
            "any real network."
        )
    if not (row.round_trips and baseline.round_trips) or row.round_trips == baseline.round_trips:
        return None
    trips = f"{row.round_trips} round trip{'s' * (row.round_trips > 1)}"
    limit = ", and the server waits on the amplification limit" * bool(row.amplification_limited)
    return f"The handshake takes {trips} in place of {baseline.round_trips}{limit}."


def _other_costs(matchup: Matchup) -> Iterator[str]:
    row, baseline = matchup.row, matchup.baseline
    for measure in _CPU_TIMES:
        if (found := matchup.ratio(measure)) and (change := added_time(found)):
            name = MEASURE_NAMES[measure]
            yield f"adds no {name}" if change == "adds nothing" else f"{change} of {name}"
    if row.wire_bytes and baseline.wire_bytes and row.wire_bytes != baseline.wire_bytes:
        added = row.wire_bytes - baseline.wire_bytes
        yield f"sends {size_text(abs(added))} {'more' if added > 0 else 'less'}"
