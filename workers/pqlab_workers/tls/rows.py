"""Turns a cell and the engine's totals into a row."""

import math
from collections import Counter
from collections.abc import Iterator
from statistics import median

from pqlab_core.catalog import ALGORITHMS
from pqlab_core.host import Host
from pqlab_core.measurement import RepetitionSummary, Samples, Status
from pqlab_core.tls import codepoints, links
from pqlab_core.tls.cell import Cell
from pqlab_core.tls.row import METHOD_VERSION, Flight, TlsRow
from pqlab_core.tls.spec import TlsSpec
from pqlab_core.tls.timing import timing_of
from pqlab_workers.tls.noise import warnings_of
from pqlab_workers.tls.replies import ClientTotals, ServerTotals

_SHARED_FIELDS = ("n", "mean_ns", "median_ns", "stdev_ns", "p95_ns", "p99_ns", "min_ns", "max_ns")
_SERVER_FIELDS = ("server_cpu_ns", "server_handshake_cpu_ns", "server_retransmissions")
_MOST_REASONS = 10


def blank_row(cell: Cell, position: int, spec: TlsSpec, host: Host) -> TlsRow:
    target = spec.target
    conditions = cell.link.settings | {
        "network": cell.network,
        "concurrency": cell.concurrency,
        "payload_bytes": None if target else cell.payload_bytes,
        "issuers": ", ".join(cell.chain[:-1]) or None,
        "options": ", ".join(
            o for o in ("mutual", "resumption", "hello_retry") if getattr(cell, o)
        ),
        "client_interface": spec.client_interface,
        "server_interface": spec.server_interface,
    }
    if target:
        asked = {"target": target.authority + target.path, "server_name": target.server_name}
        conditions |= asked | {"offered_sig": cell.sig}
    return TlsRow(
        **{name: getattr(cell, name) for name in ("kex", "sig", "network", "link", "concurrency")},
        status="ok",
        method_version=METHOD_VERSION,
        conditions={name: value for name, value in conditions.items() if value not in (None, "")},
        position=position,
        chain=list(cell.chain),
        mutual=cell.mutual,
        resumption=cell.resumption,
        hello_retry=cell.hello_retry,
        target=target.authority if target else None,
        link_name=cell.link.name,
        payload_bytes=None if target else cell.payload_bytes,
        client_machine=host.hostname,
        group_code=codepoints.group_code(cell.kex),
        notes=list(_notes(cell)),
    )


def without_figures(row: TlsRow, status: Status, reason: str, skipped: bool = False) -> None:
    row.status, row.skipped = status, skipped
    row.error = f"{row.label}: {reason}"[:1000].replace("\0", "")


def add_figures(
    row: TlsRow, cell: Cell, client: ClientTotals, server: ServerTotals | None, on_loopback: bool
) -> Samples | None:
    row.attempted, row.completed = client.attempted, client.completed
    row.timed_out, row.window_ns = client.count("timeout"), client.window_ns
    reasons: Counter[str] = Counter()
    for failure, count in client.failures:
        reasons["the time budget ran out" if failure.kind == "cut" else str(failure)] += count
    row.failures = dict(reasons.most_common(_MOST_REASONS))
    if _explain_failure(row, client, server):
        return None
    _add_times(row, client)
    _add_sizes(row, client, server, on_loopback)
    _add_costs(row, client, server)
    row.stop_reason = "iterations" if row.attempted == cell.handshakes else "time_cap"
    row.warnings = warnings_of(row, cell, client, server)
    others = {f"{name}_ns": values for name, values in client.series.items() if values}
    return Samples(repetition=0, ns=others.pop("handshake_ns"), others=others)


def _explain_failure(row: TlsRow, client: ClientTotals, server: ServerTotals | None) -> bool:
    failures = [failure for failure, _ in client.failures]
    failures += [server.failure] if server and server.failure else []
    if too_large := next((each for each in failures if each.kind == "too_large"), None):
        remedy = "use fewer intermediates or a smaller algorithm for the issuers"
        without_figures(row, "unsupported", f"{too_large}; {remedy}")
    elif client.count("cut") or not client.attempted:
        # Leaving out only the slowest connections would flatter the rest.
        reason = "skipped: the time budget ran out in the middle of it"
        without_figures(row, "unsupported", reason, skipped=True)
    elif client.gave_up or not client.completed:
        reason = f"{row.completed:,} of {row.attempted:,} connections completed"
        reason += f": {next(iter(row.failures))}"
        if row.timed_out:
            reason += f", with a timeout of {row.timeout_seconds:g} s"
        if server and server.failure:
            reason += f" (the server found: {server.failure.reason})"
        without_figures(row, "failed", reason)
    return row.status != "ok"


def _add_times(row: TlsRow, client: ClientTotals) -> None:
    for name, values in client.series.items():
        setattr(row, name, timing_of(values) if values else None)
    steps = (client.series[name] for name in ("connect", "hello", "handshake"))
    row.established = timing_of([sum(each) for each in zip(*steps, strict=True)])
    handshake = row.handshake
    assert handshake
    for name in (*_SHARED_FIELDS, "median_ci95_ns"):
        setattr(row, name, getattr(handshake, name))
    row.repetitions = [RepetitionSummary(index=0, **handshake.model_dump())]
    # A lane's rate is what that many clients would get. Side by side, lanes only save waiting.
    nanoseconds = client.busy_ns / row.concurrency if (row.lanes or 1) > 1 else client.window_ns
    row.handshakes_per_second = 1e9 * client.completed / nanoseconds
    row.bytes_per_second = 1e9 * client.body_bytes / nanoseconds
    row.cipher_suite, row.signature_code = client.suite, client.scheme


def _add_sizes(
    row: TlsRow, client: ClientTotals, server: ServerTotals | None, on_loopback: bool
) -> None:
    sizes = [round(total / client.completed) for total in client.flights]
    row.flights = [
        Flight(sender="server" if index % 2 else "client", bytes=size)
        for index, size in enumerate(sizes)
    ]
    row.client_bytes, row.server_bytes = sum(sizes[::2]), sum(sizes[1::2])
    row.client_total_bytes = round(client.sent / client.completed)
    row.server_total_bytes = round(client.received / client.completed)
    # Loopback's segments hold 32 kB and more, which would hide what every real path shows.
    segment = links.ETHERNET_MTU - links.HEADER_BYTES
    if not on_loopback and client.segment_bytes:
        segment = client.segment_bytes
    window = row.link.initial_window
    if server and not on_loopback and not row.link.is_emulated:
        window = server.initial_window or window
    row.segment_bytes, row.initial_window_bytes = segment, window * segment
    row.client_hello_segments = math.ceil(max(sizes[:-1:2]) / segment)
    row.server_flight_bytes = max(sizes[1::2])
    row.overflows_initial_window = row.server_flight_bytes > row.initial_window_bytes


def _add_costs(row: TlsRow, client: ClientTotals, server: ServerTotals | None) -> None:
    row.client_cpu_ns = client.cpu_ns / client.completed
    row.client_handshake_cpu_ns = client.handshake_cpu_ns / client.completed
    row.client_retransmissions = client.retransmissions
    row.kernel_rtt_ns = (median(client.rtt_ns) if client.rtt_ns else None) or None
    if row.kernel_rtt_ns is None:
        row.missing["kernel_rtt_ns"] = "This kernel reports none, or none under a millisecond."
    if server is None or not server.served:
        row.missing |= dict.fromkeys(_SERVER_FIELDS, "Only the server could tell.")
        return
    row.server_cpu_ns = server.cpu_ns / server.served
    row.server_handshake_cpu_ns = server.handshake_cpu_ns / server.served
    row.server_retransmissions = server.retransmissions


def _notes(cell: Cell) -> Iterator[str]:
    for name in dict.fromkeys((cell.kex, *cell.chain)):
        if caveat := ALGORITHMS[name].caveat:
            yield caveat
        if not codepoints.is_published(name) and not cell.why_impossible:
            yield f"{name} ran under a private code point, which only pqlab understands."
    if cell.network == "local" and cell.concurrency > 1:
        yield "Clients and server share one machine's cores, so a server alone would do more."
