"""Warnings that a TLS row may mislead, each with its evidence and a remedy."""

from collections.abc import Iterator, Sequence

from pqlab_core.measurement import NoiseWarning
from pqlab_core.noise import BUSY_OTHER_CORES, FEW_SAMPLES
from pqlab_core.tls.cell import Cell
from pqlab_core.tls.row import HandshakeRow
from pqlab_core.units import duration
from pqlab_workers.tls.repetition import Totals

_MOST_WAIT_SHARE = 0.2
# The kernel counts the machine's CPU time in steps of 10 ms.
_LEAST_WINDOW_NS = 100_000_000
_QUIETEN = "Stop other work on this machine."


def row_warnings(row: HandshakeRow, cell: Cell) -> Iterator[NoiseWarning]:
    if failed := row.attempted - row.completed:
        evidence = f"{failed:,} of {row.attempted:,} connections failed and have no time"
        remedy = "Read the times together with the failures, or raise the timeout."
        yield _warning("failures", f"{evidence}: {next(iter(row.failures))}.", remedy)
    if row.stop_reason == "time_cap":
        evidence = f"The budget ended after {row.attempted:,} of {cell.handshakes:,} connections."
        yield _warning("time_cap", evidence, "Raise the time budget.")
    if row.completed < FEW_SAMPLES:
        evidence = f"With n = {row.completed}, p95 and p99 are little more than the slowest sample."
        remedy = f"Ask for {FEW_SAMPLES} handshakes if the tail matters."
        yield _warning("few_samples", evidence, remedy)


def scenario_warnings(repetitions: Sequence[Totals], cell: Cell) -> Iterator[NoiseWarning]:
    """Of the machine, which all the contenders shared."""
    last = repetitions[-1]
    if last.server and cell.concurrency == last.lanes == 1 and (wait := _wait_ns(repetitions)):
        evidence = f"Each connection waited {duration(wait)} for a free core."
        yield _warning("shared_core", evidence, _QUIETEN)
    window_ns = sum(each.load.window_ns for each in repetitions)
    others = sum(each.load.machine_cpu_ns - each.load.process_cpu_ns for each in repetitions)
    on_loopback = cell.network == "local" and not cell.link.is_emulated
    if on_loopback and window_ns > _LEAST_WINDOW_NS and others / window_ns > BUSY_OTHER_CORES:
        evidence = f"Other work kept {others / window_ns:.1f} cores busy."
        yield _warning("busy_machine", evidence, _QUIETEN)
    can_congest = cell.transport == "tcp" and not (last.on_loopback and cell.is_cpu_bound)
    if last.server and can_congest and last.congestion != (wanted := cell.link.congestion):
        evidence = f"The server used {last.congestion or 'its own'} congestion control."
        remedy = f"On Linux, add {wanted} to net.ipv4.tcp_allowed_congestion_control."
        yield _warning("congestion", evidence, remedy)


def _wait_ns(repetitions: Sequence[Totals]) -> float | None:
    """For each connection, if it is long enough to matter."""
    clients = [client for each in repetitions for client in each.load.contenders]
    served = [one for each in repetitions if each.server for one in each.server.contenders]
    attempted = sum(each.attempted for each in clients)
    wait = sum(each.wait_ns for each in repetitions) / sum(e.load.connections for e in repetitions)
    # The two sides often share a core, and then each also waits while the other works.
    wait -= (sum(each.cpu_ns for each in clients) + sum(each.cpu_ns for each in served)) / attempted
    busy = sum(each.busy_ns for each in clients) / attempted
    return wait if wait > _MOST_WAIT_SHARE * busy else None


def _warning(code: str, evidence: str, remedy: str) -> NoiseWarning:
    return NoiseWarning(code=code, evidence=evidence, remedy=remedy)
