"""The server's side of a cell, on this machine."""

from dataclasses import dataclass
from typing import Protocol

from pydantic import Field, IPvAnyAddress

from pqlab_core.measurement import Count
from pqlab_core.model import Record
from pqlab_core.tls import estimate
from pqlab_core.tls.links import DEFAULT_CONGESTION
from pqlab_core.tls.row import Provider
from pqlab_core.tls.spec import MAX_CONCURRENCY, MAX_LANES, TlsSpec
from pqlab_workers.engine import UnsupportedError
from pqlab_workers.tls.addresses import LOOPBACK, Address
from pqlab_workers.tls.replies import Finished, Listening, OpenLink
from pqlab_workers.tls.station import Station


class Credentials(Record):
    root: str = Field(pattern=r"^([0-9a-f]{2})+$")
    exchange_ns: Count = Field(description="CPU time on the server's machine.")
    signatures_ns: Count
    providers: list[Provider]


class Order(Record):
    """The server takes all else from its own copy of the spec."""

    position: int = Field(ge=0)
    lanes: int = Field(ge=1, le=MAX_LANES)
    client_root: str | None
    tunnel_token: str = Field(pattern=r"^[0-9a-f]{16}$")


class Serving(Listening):
    address: IPvAnyAddress = Field(description="Of the server's machine.")
    link: OpenLink | None


class ServerSide(Protocol):
    def credentials(self, position: int) -> Credentials: ...

    def start(self, order: Order) -> Serving: ...

    def stop(self) -> Finished: ...


@dataclass(frozen=True)
class Place:
    """Where a server listens, and where its clients find it."""

    address: Address = LOOPBACK
    public_address: Address | None = None
    port: int = 0
    interface: str | None = None


class LocalServer:
    def __init__(self, station: Station, spec: TlsSpec, place: Place) -> None:
        self._station, self._spec, self._place, self._cells = station, spec, place, spec.cells()

    def credentials(self, position: int) -> Credentials:
        station, cell = self._station, self._cells[position]
        exchange_ns = station.ask("try_group", group=station.group(cell.kex))
        identity = station.identity("server", cell.chain)
        return Credentials(
            root=identity.root,
            exchange_ns=exchange_ns,
            signatures_ns=identity.work_ns,
            providers=station.providers("server", (cell.kex, *cell.chain)),
        )

    def start(self, order: Order) -> Serving:
        station, place, cell = self._station, self._place, self._cells[order.position]
        endpoint = {"address": str(place.address), "port": place.port, "interface": place.interface}
        link = None
        if cell.link.is_emulated:
            here = "server" if self._spec.two_agents else "both"
            ends = {"here": here, "endpoint": endpoint, "token": order.tunnel_token}
            link = station.open_link(cell.link, order.lanes, self._spec.seed or 0, ends)
            endpoint = {"address": str(link.server), "port": 0}
        clients = station.trust([order.client_root or ""], cell.chain, []) if cell.mutual else None
        listening = station.ask(
            "serve",
            endpoint=endpoint,
            group=station.group(cell.kex),
            identity=station.identity("server", cell.chain).name,
            trust=clients,
            resumption=cell.resumption,
            congestion=cell.link.congestion,
            payload_bytes=cell.payload_bytes,
            timeout_seconds=estimate.timeout_seconds(cell, self._spec),
            clients=min(MAX_CONCURRENCY, order.lanes * cell.concurrency),
        )
        serving = Serving(**listening, address=place.public_address or place.address, link=link)
        wanted = cell.link.congestion
        if serving.congestion != wanted and (link or wanted != DEFAULT_CONGESTION):
            raise UnsupportedError(
                f"the server's kernel does not allow {wanted} congestion control; on Linux, run "
                f"`sudo modprobe tcp_{wanted}` and add it to "
                "net.ipv4.tcp_allowed_congestion_control"
            )
        return serving

    def stop(self) -> Finished:
        return self._station.finish()
