"""Warnings that a TLS row may mislead, each with its evidence and a remedy."""

from collections.abc import Iterator

from pqlab_core.measurement import NoiseWarning
from pqlab_core.noise import BUSY_OTHER_CORES, FEW_SAMPLES
from pqlab_core.tls.cell import Cell
from pqlab_core.tls.row import TlsRow
from pqlab_core.units import duration
from pqlab_workers.tls.replies import ClientTotals, ServerTotals

_MOST_WAIT_SHARE = 0.2
# The kernel counts the machine's CPU time in steps of 10 ms.
_LEAST_WINDOW_NS = 100_000_000


def warnings_of(
    row: TlsRow, cell: Cell, client: ClientTotals, server: ServerTotals | None
) -> list[NoiseWarning]:
    return [
        NoiseWarning(code=code, evidence=evidence, remedy=remedy)
        for code, evidence, remedy in _findings(row, cell, client, server)
    ]


def _findings(
    row: TlsRow, cell: Cell, client: ClientTotals, server: ServerTotals | None
) -> Iterator[tuple[str, str, str]]:
    if failed := row.attempted - row.completed:
        evidence = f"{failed:,} of {row.attempted:,} connections failed and have no time"
        remedy = "Read the times together with the failures, or raise the timeout."
        yield "failures", f"{evidence}: {next(iter(row.failures))}.", remedy
    if row.stop_reason == "time_cap":
        evidence = f"The time budget ended after {row.attempted:,} of {cell.handshakes:,}."
        yield "time_cap", evidence, "Raise the time budget."
    if row.completed < FEW_SAMPLES:
        evidence = f"With n = {row.completed}, p95 and p99 are little more than the slowest sample."
        yield "few_samples", evidence, f"Ask for {FEW_SAMPLES} handshakes if the tail matters."
    wait = (client.wait_ns + (server.wait_ns if server else 0)) / client.attempted
    # The two sides often share a core, and then each also waits while the other works.
    wait -= (row.client_cpu_ns or 0) + (row.server_cpu_ns or 0)
    alone = server and row.concurrency == row.lanes == 1
    if alone and wait > _MOST_WAIT_SHARE * client.busy_ns / client.attempted:
        evidence = f"Each connection waited {duration(wait)} for a free core."
        yield "shared_core", evidence, "Stop other work on this machine."
    ours = client.cpu_ns + (server.cpu_ns if server else 0)
    others = (client.machine_cpu_ns - ours) / client.window_ns
    cpu_bound = row.network == "local" and not row.link.is_emulated
    if cpu_bound and client.window_ns > _LEAST_WINDOW_NS and others > BUSY_OTHER_CORES:
        evidence = f"Other work kept {others:.1f} cores busy."
        yield "busy_machine", evidence, "Stop other work on this machine."
    if server and row.congestion != row.link.congestion:
        evidence = f"The server used {row.congestion or 'its own'} congestion control."
        remedy = f"On Linux, add {row.link.congestion} to net.ipv4.tcp_allowed_congestion_control."
        yield "congestion", evidence, remedy
