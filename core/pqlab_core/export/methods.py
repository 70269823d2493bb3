"""A methods paragraph, written from what the rows themselves record."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from pqlab_core.export.phrases import builds_of, described_link, listed
from pqlab_core.measurement import Measurement
from pqlab_core.polymul.row import PolymulRow
from pqlab_core.primitives.row import PrimitiveRow
from pqlab_core.shor.row import ShorRow
from pqlab_core.tls.row import Provider, TlsRow
from pqlab_core.workloads import ResultDocument


def methods_paragraph(documents: Sequence[ResultDocument]) -> str:
    rows = [row for document in documents for row in document.measurements]
    # A row from another tool's output has none of our repetitions or conditions.
    foreign = [row for row in rows if getattr(row, "source", None)]
    timed = [row for row in rows if row.status == "ok" and not getattr(row, "source", None)]
    sentences = list(dict.fromkeys(filter(None, map(_setting, documents))))
    for workload, describe in _BY_WORKLOAD.items():
        if own := [row for row in timed if row.workload == workload]:
            sentences += describe(own)
    if foreign:
        sentences.append(
            f"{_rows(len(foreign))} came from another tool's output, by that tool's method, "
            "and so have no median, percentile or interval."
        )
    if len(documents) > 1:
        sentences.append(
            f"The rows come from {len(documents)} jobs. Samples of different jobs were not pooled, "
            "and ratios between jobs allow for run-to-run variance."
        )
    return " ".join([*sentences, *_reservations(rows)])


def _setting(document: ResultDocument) -> str | None:
    if all(getattr(row, "source", None) for row in document.measurements):
        return None
    host = document.host
    facts = [
        host.board,
        host.architecture,
        host.logical_cores and f"{host.logical_cores} logical cores",
        host.virtualised and "a virtual machine",
        f"{host.os}, {host.kernel}",
        host.governor and f"CPU governor {host.governor}",
        host.turbo is not None and f"turbo {'on' if host.turbo else 'off'}",
    ]
    return (
        f"Measurements were made on {document.started_at:%Y-%m-%d} with pqlab {host.pqlab} on "
        f"{host.cpu} ({'; '.join(str(fact) for fact in facts if fact)}), "
        f"with seed {document.spec.seed}."
    )


def _primitives(rows: list[PrimitiveRow]) -> Iterator[str]:
    yield f"The rows ran on {_libraries(rows)}."
    builds = (build for row in rows for build in builds_of(row) if build.compiler)
    yield from dict.fromkeys(f"{each.library} was built by {each.compiler}." for each in builds)
    yield (
        "Each operation was timed alone on one core with a monotonic clock, after warm-up, with "
        "fresh keys and messages, and its result was then checked."
    )
    yield from _alternation(rows, "Algorithms")


def _polymul(rows: list[PolymulRow]) -> Iterator[str]:
    yield (
        f"Polynomials of degree {_span(row.degree for row in rows)} were multiplied in "
        f"NTRU's rings by {listed(row.method for row in rows)}, under a background load of "
        f"{_span(row.load_percent for row in rows)}%, and each product was checked."
    )
    yield from _alternation(rows, "Methods")
    yield "A method's cost is the geometric mean of its repetitions' means."


def _alternation(rows: Sequence[Measurement], what: str) -> Iterator[str]:
    yield (
        f"{what} took turns in short blocks within each of "
        f"{_span(len(row.repetitions) for row in rows)} fresh processes, which gave "
        f"{_span(row.n or 0 for row in rows)} samples a row. None was discarded."
    )
    yield "Intervals are at 95%, and reflect the variation between those processes."


def _tls(rows: list[TlsRow]) -> Iterator[str]:
    places = {"local": "on one machine", "agents": "between two machines", "target": "to a site"}
    yield (
        f"TLS 1.3 handshakes ran over TCP {listed(places[row.network] for row in rows)}, using "
        f"rustls with {_libraries(each for row in rows for each in row.providers)}."
    )
    if servers := [
        f"{row.server_host.cpu} ({row.server_host.os})" for row in rows if row.server_host
    ]:
        yield f"The server was {listed(servers)}."
    if chains := [len(row.chain) for row in rows if row.chain]:
        yield f"The X.509 chains had {_span(chains)} certificates, counting the root."
    options = {
        "mutual": "mutual TLS",
        "resumption": "resumption",
        "hello_retry": "HelloRetryRequest",
    }
    if used := [words for name, words in options.items() if any(getattr(r, name) for r in rows)]:
        yield f"Handshakes used {listed(used)}."
    if emulated := [row.link for row in rows if row.link.is_emulated]:
        yield (
            f"Links were emulated packet by packet: {listed(map(described_link, emulated))}, with "
            f"an initial window of {_span(link.initial_window for link in emulated)} segments and "
            f"{listed(link.congestion for link in emulated)} congestion control."
        )
    yield (
        "A handshake is timed from the first byte of the ClientHello to the client's Finished, "
        f"without TCP's own. Of {sum(row.attempted for row in rows):,} connections, "
        f"{sum(row.completed for row in rows):,} completed and "
        f"{sum(row.timed_out for row in rows):,} timed out. "
        "None was retried, and times are of those that completed."
    )
    yield (
        f"Clients connected {_span(row.concurrency for row in rows)} at a time. Intervals are at "
        "95%, and reflect the variation among one row's handshakes, not between runs."
    )


def _shor(rows: list[ShorRow]) -> Iterator[str]:
    circuits = (
        f"N = {row.modulus} with base {row.base} on {row.qubits} qubits for {row.shots:,} shots"
        for row in rows
    )
    yield (
        f"Shor's algorithm was simulated without noise, in "
        f"{listed(row.simulator or 'Qiskit Aer' for row in rows)}, for {listed(circuits)}. "
        "A shot succeeds if its own candidate period is valid and gives a factor."
    )


_BY_WORKLOAD: dict[str, Callable[[Any], Iterator[str]]] = {
    "primitives": _primitives,
    "tls": _tls,
    "polymul": _polymul,
    "shor": _shor,
}


def _reservations(rows: Sequence[Measurement]) -> Iterator[str]:
    if untimed := Counter(row.status for row in rows if row.status != "ok"):
        counts = (f"{count} {status}" for status, count in untimed.items())
        yield f"Of {_rows(len(rows))}, some have no figures: {listed(counts)}."
    timed = [row for row in rows if row.status == "ok"]
    subjects = defaultdict(list)
    for row in timed:
        for note in getattr(row, "notes", ()):
            subjects[note].append(row.subject["algorithm"])
    for note, names in subjects.items():
        yield f"For {listed(names)}: {note}" if len(names) < len(timed) else note
    if warned := [row for row in rows if row.warnings]:
        codes = (warning.code.replace("_", " ") for row in warned for warning in row.warnings)
        yield f"Warnings were raised on {len(warned)} of {_rows(len(rows))} ({listed(codes)})."


def _libraries(users: Iterable[PrimitiveRow | Provider]) -> str:
    algorithms_by_path: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for user in users:
        if build := user.build:
            binding = f" through {build.binding}" if build.binding else ""
            name = f"{build.library} {build.version}{binding} (SHA-256 {build.sha256[:12]}"
            algorithms_by_path[name][user.code_path or "unreported"].append(user.algorithm)
    return listed(
        name + "".join(f"; {path} code for {listed(names)}" for path, names in paths.items()) + ")"
        for name, paths in algorithms_by_path.items()
    )


def _span(values: Iterable[float]) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(f"{each:,.10g}" for each in (ordered[0], ordered[-1])))


def _rows(count: int) -> str:
    return f"{count:,} row{'s' * (count != 1)}"
