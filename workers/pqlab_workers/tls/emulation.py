"""What the emulator achieved, and whether it kept up."""

from collections.abc import Iterator

from pqlab_core.measurement import NoiseWarning
from pqlab_core.tls.row import Emulation, TlsRow
from pqlab_core.units import duration
from pqlab_workers.tls.replies import ClientTotals, LinkTotals, ServerTotals

# Each direction may run this late on average: a share of the RTT, or a timer's own error.
_MOST_LATE_SHARE_OF_RTT = 0.01
_LEAST_LATE_NS = 250_000
_MOST_CPU_SHARE = 0.6
_MOST_WAIT_SHARE = 0.02
_MOST_TUNNEL_LOSS = 0.005


def add_emulation(
    row: TlsRow,
    client: ClientTotals,
    server: ServerTotals | None,
    near: LinkTotals,
    far: LinkTotals | None,
) -> None:
    """`near` did the shaping. `far` is the other agent's end of the tunnel, if there is one."""
    both = near.directions
    packets, lost = sum(each.packets for each in both), sum(each.lost for each in both)
    delivered = sum(each.delivered for each in both)
    lateness = sum(each.lateness_ns for each in both) / max(1, delivered)
    behind = next(_signs_of_falling_behind(row, client, lateness, near, far), None)
    round_trips = all(each.delivered for each in both)
    row.emulation = Emulation(
        rtt_ns=sum(each.delay_ns / each.delivered for each in both) if round_trips else None,
        loss_percent=100 * lost / packets if packets else None,
        packets=packets,
        lost_packets=lost,
        queue_drops=sum(each.queue_drops for each in both),
        mean_lateness_ns=lateness,
        max_lateness_ns=max(each.max_lateness_ns for each in both),
        fell_behind=behind is not None,
    )
    if row.status != "ok":
        return
    connections = client.attempted + client.warm_ups
    row.emulator_cpu_ns = (near.cpu_ns + (far.cpu_ns if far else 0)) / connections

    def warn(code: str, evidence: str, remedy: str) -> None:
        row.warnings.append(NoiseWarning(code=code, evidence=evidence, remedy=remedy))

    if behind:
        remedy = "Stop other work on this machine, use fewer lanes, or give the link a bandwidth."
        warn("emulator_behind", f"The emulator fell behind: {behind}.", remedy)
    wait = (client.wait_ns + (server.wait_ns if server else 0)) / connections
    if (row.lanes or 1) > 1 and wait > _MOST_WAIT_SHARE * client.busy_ns / client.attempted:
        evidence = f"On {row.lanes} lanes, each connection waited {duration(wait)} for a free core."
        warn("lanes_contended", evidence, "Stop other work on this machine, or use fewer lanes.")
    if far:
        sent = both[0].delivered + far.directions[1].delivered
        missing = sent - far.directions[0].packets - both[1].packets
        # The last connections' closing packets may still have been on their way.
        if missing > _MOST_TUNNEL_LOSS * sent + 2 * (row.lanes or 1) * row.concurrency:
            evidence = f"The real network lost a further {missing / sent:.1%} of the packets."
            warn("tunnel_loss", evidence, "Connect the agents by cable, or lower the link's MTU.")


def _signs_of_falling_behind(
    row: TlsRow, client: ClientTotals, lateness_ns: float, near: LinkTotals, far: LinkTotals | None
) -> Iterator[str]:
    ends = [near, far] if far else [near]
    if dropped := sum(end.overruns + sum(each.refused for each in end.directions) for end in ends):
        yield f"it dropped {dropped:,} packets that it should have carried"
    if lateness_ns > max(_LEAST_LATE_NS, _MOST_LATE_SHARE_OF_RTT * row.link.rtt_ms * 1e6):
        yield f"packets were {duration(lateness_ns)} late on average"
    if (share := max(end.cpu_ns for end in ends) / client.window_ns) > _MOST_CPU_SHARE:
        yield f"it kept a core {min(1, share):.0%} busy, and so limited the rate"
