"""Handshakes against pqlab's own server, here or on a second agent."""

from collections.abc import Callable
from dataclasses import dataclass

from pqlab_core.tls.cell import Cell
from pqlab_core.tls.row import HandshakeRow
from pqlab_workers.engine import EngineError
from pqlab_workers.libraries import linked_crates
from pqlab_workers.tls.handshake_engine import HandshakeEngine, Plan
from pqlab_workers.tls.hosting import Hosting, Route
from pqlab_workers.tls.plans import Plans
from pqlab_workers.tls.repetition import (
    Ending,
    Repetition,
    Totals,
    client_plan,
    measure_clients,
    prepare_clients,
)
from pqlab_workers.tls.replies import LoadTotals, RoundTrips
from pqlab_workers.tls.serving import Introduction, ServerSide, server_name

_NOWHERE: Plan = {"server": "127.0.0.1:1"}


@dataclass(frozen=True)
class _Trial:
    server: Introduction
    # On the client's machine.
    exchange_ns: int
    round_trips: RoundTrips | None


class OwnServer:
    def __init__(
        self, engine: HandshakeEngine, plans: Plans, server: ServerSide, hosting: Hosting
    ) -> None:
        self._engine, self._plans, self._server, self._hosting = engine, plans, server, hosting
        self._trials: dict[object, _Trial] = {}
        self._is_fresh = True

    def admit(self, cell: Cell, row: HandshakeRow) -> float:
        self._hosting.name_machine(row)
        row.providers = self._plans.providers("client", cell)
        # What QUIC does depends on the link's settings too.
        key = (
            cell.label,
            cell.transport == "quic" and (cell.link.initial_window, cell.link.congestion),
        )
        if key not in self._trials:
            self._is_fresh = False
            self._trials[key] = self._try(cell, row.timeout_seconds or 0)
        trial = self._trials[key]
        server = trial.server
        row.providers += server.providers
        used = (linked_crates.NOTES.get(each.implementation) for each in row.providers)
        row.notes = list(dict.fromkeys([*row.notes, *filter(None, used)]))
        if trial.round_trips:
            trial.round_trips.note_on(row)
        # As on the slower machine, whose speed the key exchange shows.
        slowness = max(1, trial.exchange_ns / max(1, server.exchange_ns))
        signatures = 0 if cell.resumption else server.signatures_ns * (1 + cell.mutual)
        return slowness * (server.exchange_ns + signatures) / 1e9

    def run(self, repetition: Repetition) -> Totals:
        swap_roots, prepare = self._steps(repetition)

        def measure(route: Route) -> LoadTotals:
            prepare(route)
            return measure_clients(self._engine, repetition)

        return self._hosting.run(repetition, measure, swap_roots)

    def start(self, repetition: Repetition) -> Ending:
        swap_roots, prepare = self._steps(repetition)
        return self._hosting.start(repetition, prepare, swap_roots)

    def qualify(self, row: HandshakeRow) -> None:
        if row.download is None:
            row.bytes_per_second = None
            absent = ("first_byte", "download", "bytes_per_second")
            row.missing |= dict.fromkeys(absent, "There was no payload.")

    def _steps(self, repetition: Repetition) -> tuple[Callable[[], None], Callable[[Route], None]]:
        """What comes before the server starts, and what comes after."""
        if not self._is_fresh:
            self._hosting.end_processes()
            self._is_fresh = True
        cells, roots = repetition.cells, dict[tuple[str, str], str]()

        def swap_roots() -> None:
            for names, cell in {self._identities(each): each for each in cells}.items():
                roots[names] = self._swap_roots(cell)

        def prepare(route: Route) -> None:
            timeout = repetition.timeout_seconds
            plans = {c: self._plan(c, roots[self._identities(c)], timeout) for c in cells}
            clients = {cell: plan | route.fields for cell, plan in plans.items()}
            prepare_clients(self._engine, repetition, clients, route.lanes)

        return swap_roots, prepare

    def _try(self, cell: Cell, timeout: float) -> _Trial:
        plan = self._plan(cell, self._swap_roots(cell), timeout)
        server = self._server.introduce(cell.position)
        self._engine.ask("try_client", **plan, **_NOWHERE)
        exchange_ns, round_trips = self._plans.exchange_ns("client", cell), None
        if cell.transport == "quic":
            with self._hosting.visiting([cell], timeout) as route:
                visit = self._engine.visit(plan | route.fields)
            if visit.failure and visit.failure.kind not in ("too_large", "timeout"):
                raise EngineError(str(visit.failure))
            round_trips = visit.round_trips
        return _Trial(server, exchange_ns, round_trips)

    def _identities(self, cell: Cell) -> tuple[str, str]:
        return self._plans.identity_name("client", cell), self._plans.identity_name("server", cell)

    def _swap_roots(self, cell: Cell) -> str:
        own = self._plans.identity("client", cell).root if cell.mutual else None
        return self._server.swap_roots(cell.position, own).der

    def _plan(self, cell: Cell, root: str, timeout: float) -> Plan:
        names = {"server_name": "localhost", "sni": server_name(cell)}
        return client_plan(cell, timeout, polite=False, **names, **self._plans.client(cell, root))
