"""A rough model of how long a run takes, for planning alone. No result comes from it."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean

from pydantic import Field

from pqlab_core.model import Record
from pqlab_core.noise import FULL_REPETITIONS
from pqlab_core.stats import MIN_REPETITIONS
from pqlab_core.tls import codepoints
from pqlab_core.tls.cell import Cell, Scenario
from pqlab_core.tls.handshake_spec import MAX_CONCURRENCY, MAX_LANES, HandshakeSpec
from pqlab_core.tls.links import HEADER_BYTES
from pqlab_core.tls.target import CONNECTIONS_PER_SECOND

ASSUMPTIONS = (
    "A desktop CPU, and TCP's textbook behaviour under loss. "
    "A small board or a slow real network takes longer."
)
LEAST_TIMEOUT_SECONDS = 10
# Connections that each of several clients makes in a block, so that most meet a full load.
WAVES = 5

# Where a network's delay outweighs what differs between processes, fewer of them will do.
_REPETITIONS_WITH_DELAY = 5
_PRECISION_SECONDS = 6
_CONNECTION_SECONDS = 2e-4
_EMULATED_PACKET_SECONDS = 2e-5
_LOOPBACK_BYTES_PER_SECOND = 8e8
_PROCESS_SECONDS = 0.05
_RELAY_SECONDS = 1
_OWN_SERVER_SECONDS = 0.4
_QUIC_DATAGRAM_BYTES = 1200
# Lanes may keep this much of one core busy, and so queue for this much of a handshake.
_MOST_CPU_SHARE = 0.2
_MOST_WAIT_SHARE = 0.01
# A contender this many times slower than the quickest is left out, if that lets the rest fit.
_OUTLIER_FACTOR = 4


class SkippedCell(Record):
    label: str
    seconds: float


class TlsEstimate(Record):
    cells: int
    handshakes: int = Field(description="The least, where sampling goes on until it is precise.")
    seconds: float = Field(description="Of the cells that fit in the budget.")
    unbounded_seconds: float = Field(description="Of all cells.")
    budget_seconds: float
    impossible_cells: int = Field(description="Those that their stack cannot carry.")
    over_budget: list[SkippedCell] = Field(description="Those likely to be skipped.")
    assumptions: str = ASSUMPTIONS


def estimate(spec: HandshakeSpec) -> TlsEstimate:
    cells, spent, over = spec.cells(), 0.0, []
    possible = [[cell for cell in each if not cell.why_impossible] for each in spec.scenarios()]

    def left() -> float:
        return spec.max_seconds - spent

    for measured, skipped in within_budget(possible, spec, left):
        spent += min(scenario_seconds(measured, spec), left())
        each = scenario_seconds(skipped, spec) / max(1, len(skipped))
        over += [SkippedCell(label=describe(cell), seconds=each) for cell in skipped]
    return TlsEstimate(
        cells=len(cells),
        handshakes=sum(cell.handshakes for cell in cells),
        seconds=spent,
        unbounded_seconds=sum(scenario_seconds(each, spec) for each in possible),
        budget_seconds=spec.max_seconds,
        impossible_cells=len(cells) - sum(map(len, possible)),
        over_budget=over,
    )


def within_budget(
    scenarios: Sequence[Scenario], spec: HandshakeSpec, seconds_left: Callable[[], float]
) -> Iterator[tuple[Scenario, Scenario]]:
    """Each scenario's cells to measure and to skip. Those that fit whole come first, and what
    time is then left goes to the others, if it is enough for an interval."""
    deferred = []
    for scenario in filter(None, scenarios):
        if scenario_seconds(scenario, spec) <= seconds_left():
            yield scenario, []
        else:
            deferred.append(scenario)
    for scenario in deferred:
        costs = {cell: scenario_seconds([cell], spec) for cell in scenario}
        most = _OUTLIER_FACTOR * min(costs.values())
        kept = [cell for cell in scenario if costs[cell] <= most]
        share = min(1, MIN_REPETITIONS / repetitions(kept))
        if share * scenario_seconds(kept, spec) > seconds_left():
            kept = []
        yield kept, [cell for cell in scenario if cell not in kept]


def describe(cell: Cell) -> str:
    return f"{cell.label}: {cell.scenario_label}"


def repetitions(scenario: Scenario) -> int:
    """Over which its cells' handshakes are spread."""
    cell = scenario[0]
    each_client = min(each.handshakes for each in scenario) // cell.concurrency
    delayed = cell.link.rtt_ms or cell.network == "target"
    most = _REPETITIONS_WITH_DELAY if delayed else FULL_REPETITIONS
    full_blocks = each_client // (WAVES if cell.concurrency > 1 else 1)
    return min(most, max(full_blocks, min(MIN_REPETITIONS, each_client)))


def precision_seconds(scenario: Scenario) -> float:
    """How long sampling may go on for narrower intervals, where no count was asked for."""
    return max(_PRECISION_SECONDS, len(scenario))


def scenario_seconds(scenario: Scenario, spec: HandshakeSpec) -> float:
    if not scenario:
        return 0
    cell, count = scenario[0], repetitions(scenario)
    if cell.network == "target":
        return sum(each.handshakes + 2 for each in scenario) / CONNECTIONS_PER_SECOND
    if cell.link.loss_percent >= 50:
        return timeout_seconds(scenario, spec)
    each_lane = cell.concurrency * lanes(scenario, spec, {c: c.crypto_seconds for c in scenario})
    times = [connection_seconds(each) for each in scenario]
    waves = math.ceil(sum(each.handshakes for each in scenario) / count / each_lane)
    on_the_wire = count * (waves + cell.resumption) * fmean(times)
    cpu = sum(each.handshakes * _cpu_seconds(each, each.crypto_seconds) for each in scenario)
    # Each block has about four untimed connections for each client.
    cpu *= 1 + cell.holds_load * 4 / WAVES
    chains = sum({(e.chain, e.server_stack): e.chain_seconds for e in scenario}.values())
    start = _PROCESS_SECONDS + _RELAY_SECONDS * spec.two_agents + chains
    start += _OWN_SERVER_SECONDS * bool(cell.server)
    # Lanes start in turn, and the last few connections wait out their retransmission timers alone.
    # With pqlab's server on this machine, the next repetition runs meanwhile.
    waits = 1 if cell.network == "local" and not cell.server else count
    ends = 3 * cell.link.rtt_ms / 1e3 + (1.5 * waits / count if cell.link.loss_percent else 0)
    # The user's own server gets one contender at a time, so that its CPU time can be told apart.
    ends *= len(scenario) if cell.server else 1
    return count * (start + ends) + max(on_the_wire, cpu)


def lanes(scenario: Scenario, spec: HandshakeSpec, crypto: Mapping[Cell, float]) -> int:
    """To start with. `crypto` is the CPU time of each one's cryptography, in seconds."""
    cell = scenario[0]
    if not cell.link.is_emulated:
        return 1
    each_repetition = sum(each.handshakes for each in scenario) // repetitions(scenario)
    block = WAVES * cell.concurrency if cell.concurrency > 1 else 1
    useful = min(max(len(scenario), each_repetition // block), MAX_CONCURRENCY // cell.concurrency)
    if spec.lanes:
        return min(spec.lanes, useful)
    # With arrivals at random, a job waits for about share × length / 2. Long jobs weigh more.
    bursts = [crypto[each] + _CONNECTION_SECONDS for each in scenario]
    burst = sum(each**2 for each in bursts) / sum(bursts)
    trips = 1 + min(_round_trips(each, _server_flight(each)) for each in scenario)
    share = min(_MOST_CPU_SHARE, 2 * _MOST_WAIT_SHARE * trips * cell.link.rtt_ms / 1e3 / burst)
    cpu = sum(_cpu_seconds(each, crypto[each]) for each in scenario)
    connections = share * sum(map(connection_seconds, scenario)) / cpu
    return max(1, min(MAX_LANES, useful, int(connections / cell.concurrency)))


def timeout_seconds(scenario: Scenario, spec: HandshakeSpec) -> float:
    """The same for all, or the failures of one contender could not be set against another's."""
    slowest = max(_first_byte_seconds(c) + c.concurrency * c.crypto_seconds for c in scenario)
    return spec.timeout_seconds or max(LEAST_TIMEOUT_SECONDS, math.ceil(5 * slowest))


def connection_seconds(cell: Cell) -> float:
    link, rtt, loss = cell.link, cell.link.rtt_ms / 1e3, cell.link.loss_percent / 100
    limits = [_round_trips(cell, cell.payload_bytes) * rtt, _serialising(cell, cell.payload_bytes)]
    if loss:
        # Mathis et al. (1997). BBR does not take loss for congestion.
        window = 1.22 / math.sqrt(loss) * (10 if link.congestion == "bbr" else 1)
        limits.append(_segments(cell, cell.payload_bytes) / window * rtt)
    # A lost SYN costs a second, and most other losses a round trip or two.
    recovery = loss * (2 + (4 + _segments(cell, _server_flight(cell))) * (0.2 + rtt))
    handshake = _first_byte_seconds(cell) + recovery
    return handshake + max(limits) + _cpu_seconds(cell, cell.crypto_seconds)


def _cpu_seconds(cell: Cell, crypto: float) -> float:
    total = crypto + _CONNECTION_SECONDS + cell.payload_bytes / _LOOPBACK_BYTES_PER_SECOND
    if cell.link.is_emulated:
        packets = 8 + 1.5 * _segments(cell, _server_flight(cell) + cell.payload_bytes)
        total += packets * _EMULATED_PACKET_SECONDS
    return total


def _first_byte_seconds(cell: Cell) -> float:
    flight, link = _server_flight(cell), cell.link
    sent = cell.algorithm(cell.kex).public_key_bytes + 400 + cell.mutual * flight
    trips = 3 + cell.hello_retry + _round_trips(cell, flight) + _round_trips(cell, sent)
    if cell.transport == "quic":
        # It has no TCP connect, but waits once more if its first flight is over the limit.
        trips -= flight <= 3 * _QUIC_DATAGRAM_BYTES * math.ceil(sent / _QUIC_DATAGRAM_BYTES)
    trips += 3 * cell.is_ssh
    uplink = cell.concurrency * sent / (125 * link.uplink_kbps) if link.uplink_kbps else 0
    return trips * link.rtt_ms / 1e3 + uplink + _serialising(cell, flight)


def _server_flight(cell: Cell) -> int:
    size = 300 + (cell.algorithm(cell.kex).ciphertext_bytes or 0)
    if cell.chain and not cell.resumption:
        size += codepoints.chain_bytes(cell.levels) + cell.extra_bytes
        size += cell.levels[-1].signature_bytes or 0
    return size


def _segments(cell: Cell, size: int) -> int:
    return math.ceil(size / (cell.link.mtu - HEADER_BYTES))


def _round_trips(cell: Cell, size: int) -> int:
    """Beyond the first, while slow start doubles the window."""
    return max(0, math.ceil(math.log2(_segments(cell, size) / cell.link.initial_window + 1)) - 1)


def _serialising(cell: Cell, size: int) -> float:
    rate = cell.link.downlink_kbps
    return cell.concurrency * 1.05 * size / (125 * rate) if rate else 0
