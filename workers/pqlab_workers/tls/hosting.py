"""The client's way to a server that pqlab starts, on this machine or on a second agent."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from pqlab_core.addresses import host_and_port
from pqlab_core.host import Host
from pqlab_core.tls.cell import Cell
from pqlab_core.tls.handshake_spec import HandshakeSpec
from pqlab_core.tls.row import HandshakeRow
from pqlab_workers import addresses
from pqlab_workers.engine import EngineError
from pqlab_workers.machine.cores import on_one_core
from pqlab_workers.settings import TlsSettings
from pqlab_workers.tls.handshake_engine import HandshakeEngine, Plan
from pqlab_workers.tls.repetition import Ending, Repetition, Totals, quiet_seconds, timed_step
from pqlab_workers.tls.replies import LoadTotals
from pqlab_workers.tls.serving import Order, Serving, Startable


@dataclass(frozen=True)
class Route:
    # The fields of a client's plan that say where to connect.
    fields: Plan
    # Each lane's source address.
    lanes: list[str | None]


@dataclass(frozen=True)
class _Stragglers:
    """A repetition's last connections, in the process that holds both sides and the link."""

    engine: HandshakeEngine
    repetition: Repetition
    serving: Serving
    machine_cpu_ns: int

    def finish(self) -> Totals:
        with self.engine as engine:
            reply = engine.ask("measure", quiet_seconds(self.repetition))
            return Totals(
                self.repetition.lanes,
                LoadTotals(**reply, machine_cpu_ns=self.machine_cpu_ns),
                on_loopback=False,
                near=engine.finish(),
                congestion=self.serving.congestion,
            )

    def abandon(self) -> None:
        self.engine.close()


class Hosting:
    def __init__(
        self,
        engine: HandshakeEngine,
        server: Startable,
        host: Host,
        spec: HandshakeSpec,
        settings: TlsSettings,
    ) -> None:
        self._engine, self._server, self._host = engine, server, host
        self._spec, self._settings = spec, settings

    def name_machine(self, row: HandshakeRow) -> None:
        row.server_machine = self._host.hostname
        row.server_host = self._host if self._spec.two_agents else None

    def end_processes(self) -> None:
        self._server.abandon()
        self._engine.close()

    @contextmanager
    def visiting(self, cells: Sequence[Cell], timeout_seconds: float) -> Iterator[Route]:
        """With no link in the way."""
        order = _order(cells, 1, timeout_seconds, 0, on_link=False)
        try:
            yield self._route(cells[0], order, self._server.start(order))
        finally:
            self.end_processes()

    def run(
        self,
        repetition: Repetition,
        measure: Callable[[Route], LoadTotals],
        prepare: Callable[[], None] = lambda: None,
    ) -> Totals:
        """`prepare` runs in the fresh processes, before the server starts."""
        remote, cell = self._spec.two_agents, repetition.cells[0]
        order = _order_for(repetition)
        # Waking an idle core for each flight would add its own time, and vary.
        with on_one_core() if cell.takes_turns else nullcontext(), self._engine:
            try:
                prepare()
                serving = self._server.start(order)
                load = measure(self._route(cell, order, serving))
            except EngineError:
                self._server.abandon()
                raise
            # The server first, so that it does not retransmit into a link that has gone.
            served = self._server.stop()
            near = self._engine.finish() if remote else served
        port = f"UDP port {serving.link.tunnel_port}" if serving.link else f"port {serving.port}"
        hint = (
            f". The server was at {serving.address}, {port}; if that cannot be reached, "
            "set `address` and `port` under [tls] in its agent.toml"
        )
        return Totals(
            repetition.lanes,
            load,
            on_loopback=serving.address.is_loopback and not serving.link,
            near=near,
            far=served if remote else None,
            congestion=serving.congestion,
            hint=hint * remote,
        )

    def start(
        self,
        repetition: Repetition,
        prepare_clients: Callable[[Route], None],
        prepare: Callable[[], None],
    ) -> Ending:
        """As `run`, on an emulated link and with the server in this machine's engine."""
        order = _order_for(repetition)
        with self._engine as engine:
            prepare()
            serving = self._server.start(order)
            prepare_clients(self._route(repetition.cells[0], order, serving))
            _, machine_cpu_ns = timed_step(engine, "start", repetition)
            return _Stragglers(engine.detach(), repetition, serving, machine_cpu_ns)

    def _route(self, cell: Cell, order: Order, serving: Serving) -> Route:
        interface, address, link = self._spec.client_interface, serving.address, serving.link
        source = None
        if interface:
            source = str(addresses.interface_address(interface, self._settings, address.version))
        lanes = [source]
        if link and self._spec.two_agents:
            anywhere = "0.0.0.0" if address.version == 4 else "::"
            ends = {
                "here": "client",
                "endpoint": {"address": source or anywhere, "port": 0, "interface": interface},
                "token": order.tunnel_token,
                "server": host_and_port(str(address), link.tunnel_port or 0),
            }
            link = self._engine.open_link(cell.link, order.lanes, order.seed, ends)
        if link:
            address, lanes, interface = link.server, [*link.lanes], None
        return Route(
            {"server": host_and_port(str(address), serving.port), "interface": interface}, lanes
        )


def _order_for(repetition: Repetition) -> Order:
    cells, timeout = repetition.cells, repetition.timeout_seconds
    return _order(cells, repetition.lanes, timeout, repetition.seed, on_link=True)


def _order(cells: Sequence[Cell], lanes: int, timeout: float, seed: int, on_link: bool) -> Order:
    return Order(
        positions=[cell.position for cell in cells],
        lanes=lanes,
        timeout_seconds=timeout,
        seed=seed,
        tunnel_token=secrets.token_hex(8),
        on_link=on_link,
    )
