"""Handshakes against a user's own site, at a pace that does it no harm."""

import time
from collections.abc import Callable

from pqlab_core.addresses import host_and_port
from pqlab_core.endpoints import EndpointReport
from pqlab_core.scan.targets import Endpoint
from pqlab_core.tls.cell import Cell
from pqlab_core.tls.row import HandshakeRow
from pqlab_core.tls.spec import TlsSpec
from pqlab_core.tls.target import Target
from pqlab_workers import addresses, certificates
from pqlab_workers.context import JobContext
from pqlab_workers.scan.connection import DeadEndError, Dialer, Pacer
from pqlab_workers.scan.endpoint import scan_endpoint
from pqlab_workers.scan.verification import verify_chains
from pqlab_workers.tls.handshake_engine import HandshakeEngine, Plan
from pqlab_workers.tls.plans import TlsPlans
from pqlab_workers.tls.repetition import Repetition, Totals, run_clients
from pqlab_workers.tls.replies import Visit
from pqlab_workers.tls.survey import Page, Survey


class SiteClient:
    def __init__(
        self,
        engine: HandshakeEngine,
        plans: TlsPlans,
        spec: TlsSpec,
        target: Target,
        context: JobContext,
    ) -> None:
        settings, self._cancel = context.settings.tls, context.cancel
        self._engine, self._spec, self._target, self._settings = engine, spec, target, settings
        self._addresses = addresses.certificate_recipients(
            spec.client_certificate, target, addresses.target_addresses(target, settings), settings
        )
        self._has_answered = False
        name = target.server_name or target.host
        page = Page(
            title=target.authority,
            server_name=name,
            host_header=host_and_port(name, target.port).removesuffix(":443"),
            path=target.path,
            roots=certificates.roots_in(target.ca_pem),
            identity=certificates.client_identity(spec.client_certificate, settings),
        )
        self._survey = Survey(plans, spec, page)

    def survey(self, on_group: Callable[[str], None]) -> None:
        with self._engine:
            self._survey.conduct(self._visit, lambda: str(self._addresses[0]), on_group, self._scan)

    def _scan(self, page: Page) -> EndpointReport | None:
        """The timed clients speak TLS 1.3 alone, and see only a chain that they trust."""
        pacer, port = Pacer(lambda _: self._interval, self._cancel), self._target.port
        dialer = Dialer(self._addresses[0], port, self._survey.timeout, pacer, self._source())
        time.sleep(self._interval)
        try:
            scanned = scan_endpoint(Endpoint(page.server_name, port, "tls"), dialer, [])
        except DeadEndError:
            return None
        verify_chains([scanned], page.roots)
        return scanned.report

    def admit(self, cell: Cell, row: HandshakeRow) -> float:
        row.server_machine = self._target.host
        self._survey.admit(cell, row)
        return cell.crypto_seconds

    def run(self, repetition: Repetition) -> Totals:
        clients = {
            cell: self._survey.timed_plan(cell, repetition.timeout_seconds) | self._route
            for cell in repetition.cells
        }
        # A fresh process does not know when the last one connected.
        time.sleep(self._interval)
        with self._engine as engine:
            load = run_clients(engine, repetition, clients, [self._source()], self._interval)
        return Totals(1, load, self._addresses[0].is_loopback)

    def qualify(self, row: HandshakeRow) -> None:
        self._survey.qualify(row)
        if self._interval:
            row.handshakes_per_second = row.bytes_per_second = None
            del row.by_repetition["handshakes_per_second"]
            paced = f"Connections were paced at {self._settings.target_rate:g} a second."
            row.missing |= dict.fromkeys(("handshakes_per_second", "bytes_per_second"), paced)

    @property
    def _interval(self) -> float:
        return addresses.connection_interval(self._addresses[0], self._settings)

    @property
    def _route(self) -> Plan:
        return {
            "server": host_and_port(str(self._addresses[0]), self._target.port),
            "interface": self._spec.client_interface,
            "polite": bool(self._interval),
        }

    def _visit(self, plan: Plan) -> Visit:
        """Goes on to the name's next address until one has answered."""
        time.sleep(self._interval)
        visit = self._engine.visit(plan | self._route)
        self._has_answered |= not (visit.failure and visit.failure.is_unreachable)
        if self._has_answered or len(self._addresses) == 1:
            return visit
        self._addresses.pop(0)
        return self._visit(plan)

    def _source(self) -> str | None:
        if (name := self._spec.client_interface) is None:
            return None
        return str(addresses.interface_address(name, self._settings, self._addresses[0].version))
