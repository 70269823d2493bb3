"""The methods, columns and keys of a TLS run."""

from collections.abc import Iterator, Sequence
from typing import Any

from pqlab_core.reporting.columns import (
    MEDIAN_COLUMNS,
    MEDIAN_DEFINED,
    Columns,
    PrintedRow,
    starred,
    time_columns,
)
from pqlab_core.reporting.keys import ANY, Keys
from pqlab_core.reporting.phrases import (
    described_builds,
    described_libraries,
    described_link,
    listed,
    processor,
    value_range,
)
from pqlab_core.tls.cell import RUSTLS, Cell, is_classical
from pqlab_core.tls.codepoints import MERKLE_PROOF_BYTES
from pqlab_core.tls.row import METHOD_VERSION, HandshakeRow, Provider

_FULL_HANDSHAKE = tuple(f"full_handshake.{name}" for name in MEDIAN_COLUMNS)
_QUIC = ("round_trips", "amplification_limited", "client_datagrams", "server_datagrams")
_OPTIONS = {
    "mutual": "mutual TLS",
    "resumption": "resumption",
    "hello_retry": "HelloRetryRequest",
    "staple": "a stapled OCSP response",
}
_CHAINS = {
    "public": "Each leaf embedded two SCTs in its own algorithm, which the client verified.",
    "mtc": "Servers sent a model of a draft Merkle Tree Certificate, with a proof of "
    f"{MERKLE_PROOF_BYTES} bytes.",
}
_CAPTIONS = {
    1: "timed from the first byte of the ClientHello to the client's Finished, without making the "
    "key share, and each row was measured alone, so its CI does not cover drift between rows",
    2: "timed from making the key share to the client's Finished, the median is the geometric "
    "mean of the repetitions' medians, and the CI comes from the variation between them",
}


def methods(rows: list[HandshakeRow]) -> Iterator[str]:
    transports = listed("TCP" if row.transport == "tcp" else "QUIC (quinn-proto)" for row in rows)
    yield f"TLS 1.3 handshakes ran over {transports} {places(rows)}, using {_stacks(rows)}."
    yield from described_builds(each for row in rows for each in row.builds if each.source_sha256)
    if own := [row.server for row in rows if row.server]:
        yield (
            f"The server was {listed(own)}, started afresh for each repetition, and its CPU time "
            "is that of all its processes."
        )
    if chains := [len(row.chain) for row in rows if row.chain and row.chain_kind != "mtc"]:
        yield f"The X.509 chains had {value_range(chains)} certificates, counting the root."
    yield from (words for kind, words in _CHAINS.items() if any(r.chain_kind == kind for r in rows))
    if used := [words for name, words in _OPTIONS.items() if any(getattr(r, name) for r in rows)]:
        yield f"Handshakes used {listed(used)}."
    yield from paths_and_counts(rows)
    older = [row for row in rows if row.method_version == 1]
    newer = [row for row in rows if row.method_version > 1]
    if older and newer:
        yield "The rows come from two versions of the method, whose figures cannot be compared."
    if newer:
        yield from _method_2(newer)
    if older:
        yield (
            "By method 1, rows were measured one after another. A handshake is timed from the "
            "first byte of the ClientHello to the client's Finished, without TCP's own. Intervals "
            "are at 95%, and reflect the variation among one row's handshakes, not between runs."
        )


def places(rows: Sequence[HandshakeRow]) -> str:
    words = {"local": "on one machine", "agents": "between two machines", "target": "to a site"}
    return listed(words[row.network] for row in rows)


def paths_and_counts(rows: Sequence[HandshakeRow]) -> Iterator[str]:
    if servers := [
        f"{row.server_host.cpu} ({row.server_host.os})" for row in rows if row.server_host
    ]:
        yield f"The server's machine was {listed(servers)}."
    if emulated := [row.link for row in rows if row.link.is_emulated]:
        windows = value_range(link.initial_window for link in emulated)
        yield (
            f"Links were emulated packet by packet: {listed(map(described_link, emulated))}, with "
            f"an initial window of {windows} segments and "
            f"{listed(link.congestion for link in emulated)} congestion control."
        )
    yield (
        f"Clients connected {value_range(row.concurrency for row in rows)} at a time. "
        f"Of {sum(row.attempted for row in rows):,} connections, "
        f"{sum(row.completed for row in rows):,} completed and "
        f"{sum(row.timed_out for row in rows):,} timed out. "
        "None was retried, and times are of those that completed."
    )


def _stacks(rows: Sequence[HandshakeRow]) -> str:
    under_rustls, own_code = list[Provider](), list[Provider]()
    for row in rows:
        for each in row.providers:
            stack = row.stack if each.side == "client" else row.server_stack or row.stack
            (under_rustls if stack == RUSTLS else own_code).append(each)
    parts = [f"rustls with {described_libraries(under_rustls)}"] * (
        bool(under_rustls) or not own_code
    )
    return ", and ".join(
        parts + [f"the libssl of {described_libraries(own_code)}"] * bool(own_code)
    )


def _method_2(rows: list[HandshakeRow]) -> Iterator[str]:
    counts = value_range(len(row.repetitions) for row in rows)
    processes = "client processes" if all(row.target for row in rows) else "processes"
    yield (
        "By method 2, the contenders of each scenario (one link, payload and number of clients) "
        f"alternated in short blocks, over {counts} repetition{'s' * (counts != '1')} in fresh "
        f"{processes}, which gave {value_range(row.completed for row in rows)} samples a row."
    )
    yield (
        "A handshake (full_handshake) is timed from the start of making the key share to the "
        "client's Finished, without TCP's own. The fields that name no span, such as median_us, "
        "start later, at the first byte of the ClientHello. CPU times are means for a whole "
        "connection."
    )
    yield MEDIAN_DEFINED
    yield (
        "Intervals are at 95%. Those of medians and means reflect the variation between "
        "repetitions, and that of p95 comes from the order statistics of all samples. Ratios and "
        "differences between contenders that alternated are paired by repetition."
    )


def _printed(row: HandshakeRow) -> PrintedRow:
    options = {"mutual": row.mutual, "resumed": row.resumption, "retried": row.hello_retry}
    options["stapled"] = row.staple
    return {
        "Key exchange": starred(row.kex, row),
        "Signature": row.sig,
        "=Stack": row.stack_label,
        "=Library": row.implementation,
        "=Certificates": {"public": "public", "mtc": "MTC (draft)"}.get(row.chain_kind),
        "=Chain": " > ".join(row.chain) if len(set(row.chain)) > 1 else None,
        "=Site": row.target,
        "=Server": row.server,
        "=Link": None if row.target else row.link_name,
        "=Handshake": ", ".join(name for name, used in options.items() if used) or "full",
        ">=Clients": row.concurrency,
        ">=Payload (B)": row.payload_bytes,
        "=Method": row.method_version,
        **time_columns(row.full_handshake or row, "ms", p95_mark=""),
        ">n": row.completed,
        ">=Timed out or failed": row.attempted - row.completed,
        ">Bytes": row.wire_bytes,
        ">=Round trips": row.round_trips,
    }


def _caption(rows: Sequence[HandshakeRow]) -> str:
    versions = sorted({row.method_version for row in rows}, reverse=True)
    clocks = [
        f"By method {each}, it is {_CAPTIONS[each]}." for each in versions if each in _CAPTIONS
    ]
    mixed = ["Rows of different methods cannot be compared."] * (len(versions) > 1)
    if any(row.sends_client_chain for row in rows):
        clocks.append(
            "With mutual TLS that leaves out sending and verifying the client's chain, which the "
            "time to first byte includes."
        )
    quic = " or QUIC's datagrams" * any(row.transport == "quic" for row in rows)
    opening = (
        "Time of a TLS 1.3 handshake, with the median's 95% confidence interval (CI), from the n "
        "that completed."
    )
    return " ".join([opening, *clocks, *mixed, f"Bytes are TLS's own{quic}, both ways."])


def _conditions(rows: Sequence[HandshakeRow]) -> Iterator[str]:
    if any(row.implementation for row in rows):
        yield "A library, where one is named, ran the post-quantum algorithms."
    if servers := [processor(row.server_host) for row in rows if row.server_host]:
        yield f"Server: {listed(servers)}."
    if links := [described_link(row.link) for row in rows if row.link.is_emulated]:
        yield f"Emulated: {listed(links)}."


def _key(of: Cell | HandshakeRow, method_version: int) -> tuple[Any, ...]:
    # A classical contender runs once, and is the baseline for every library.
    library = ANY if all(map(is_classical, (of.kex, of.sig, *of.chain))) else of.implementation
    path = of.link.name, of.link.rtt_ms, of.link.loss_percent
    stack = of.stack, of.server_stack or of.stack, of.transport
    return of.kex, of.sig, library, *stack, *path, of.payload_bytes, of.concurrency, method_version


COLUMNS = Columns(
    usual=(
        *("kex", "sig", "implementation", "link_name", "payload_bytes", "concurrency"),
        *("attempted", "completed", "method_version", *_FULL_HANDSHAKE, *MEDIAN_COLUMNS),
        *("client_bytes", "server_bytes", "stack", "server_stack", "transport", "chain_kind"),
        *("server", *_QUIC),
    ),
    where_filled=("implementation", "server_stack", "server", *_FULL_HANDSHAKE, *_QUIC),
    printed=_printed,
    caption=_caption,
    conditions=_conditions,
)
KEYS = Keys(
    fields=(
        *("kex", "sig", "implementation", "stack", "server_stack", "transport"),
        *("link", "rtt_ms", "loss_percent", "payload_bytes", "concurrency", "method_version"),
    ),
    of_row=lambda row: _key(row, row.method_version),
    of_spec=lambda spec: (_key(cell, METHOD_VERSION) for cell in spec.cells()),
    requirements=("network",),
)
