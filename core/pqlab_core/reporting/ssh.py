"""The methods and columns of an SSH run."""

from collections.abc import Iterator, Sequence

from pqlab_core.reporting import tls
from pqlab_core.reporting.columns import (
    MEDIAN_COLUMNS,
    MEDIAN_DEFINED,
    Columns,
    PrintedRow,
    starred,
    time_columns,
)
from pqlab_core.reporting.phrases import alternation_method, listed
from pqlab_core.tls.row import HandshakeRow

_CLOCK = (
    "from the exchange of version lines to the client's NEWKEYS, which leaves out TCP's handshake, "
    "starting ssh and sshd, and logging in"
)


def methods(rows: list[HandshakeRow]) -> Iterator[str]:
    builds = (
        f"{'ssh' if each.side == 'client' else 'sshd'} {each.build.version} "
        f"(SHA-256 {each.build.sha256[:12]})"
        for row in rows
        for each in row.providers
    )
    yield (
        f"SSH key exchanges ran {tls.places(rows)}, between OpenSSH's {listed(builds)}, with sshd "
        "in inetd mode."
    )
    yield from tls.paths_and_counts(rows)
    yield f"A handshake is timed {_CLOCK}. CPU times are means for each program's whole life."
    yield from alternation_method(rows, "The contenders of each scenario")
    yield f"{MEDIAN_DEFINED} Ratios and differences are paired by repetition."


def _printed(row: HandshakeRow) -> PrintedRow:
    return {
        "Key exchange": starred(row.kex, row),
        "Host key": row.sig,
        "=Link": row.link_name,
        ">=Clients": row.concurrency,
        **time_columns(row, "ms", p95_mark=""),
        ">n": row.completed,
        ">=Timed out or failed": row.attempted - row.completed,
        ">Bytes": row.wire_bytes,
    }


def _caption(_: Sequence[HandshakeRow]) -> str:
    return (
        f"Time of an SSH key exchange, {_CLOCK}, with the median's 95% confidence interval (CI), "
        f"from the n that completed. {MEDIAN_DEFINED} Bytes are SSH's own up to NEWKEYS, both ways."
    )


COLUMNS = Columns(
    usual=(
        *("kex", "sig", "link_name", "concurrency", "attempted", "completed"),
        *(*MEDIAN_COLUMNS, "client_bytes", "server_bytes"),
    ),
    printed=_printed,
    caption=_caption,
    conditions=tls.COLUMNS.conditions,
)
