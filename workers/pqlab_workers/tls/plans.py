"""Turns cells into what the engine is asked to do on each side."""

import threading
from collections.abc import Iterable
from typing import Protocol

from pqlab_core.catalog import Algorithm
from pqlab_core.tls import codepoints
from pqlab_core.tls.cell import RUSTLS, Cell, Role, is_classical
from pqlab_core.tls.row import Provider
from pqlab_workers.engine import EngineError, UnsupportedError
from pqlab_workers.libraries.probe import Offer, Prober
from pqlab_workers.libraries.registry import Library
from pqlab_workers.primitives.contenders import resolve
from pqlab_workers.settings import OperatorSettings
from pqlab_workers.tls.handshake_engine import HandshakeEngine, Plan
from pqlab_workers.tls.replies import Certificates

_REQUEST = "GET / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
# An algorithm, and the library that was asked for it, and whether that is the stack itself.
_Key = tuple[str, str | None, bool]


class Plans(Protocol):
    """One protocol's. Each method raises `EngineError` if this machine cannot do the cell."""

    def providers(self, role: Role, cell: Cell) -> list[Provider]: ...

    def exchange_ns(self, role: Role, cell: Cell) -> int:
        """The CPU time of a key exchange, by which lanes are planned."""

    def identity_name(self, role: Role, cell: Cell) -> str:
        """The same for all the cells that can share their keys."""

    def identity(self, role: Role, cell: Cell) -> Certificates: ...

    def server(self, cell: Cell, client_root: str | None) -> Plan: ...

    def client(self, cell: Cell, root: str) -> Plan:
        """Against pqlab's own server."""

    def was_replaced(self, cell: Cell) -> bool:
        """Whether a later process would load other code than the row names."""


class TlsPlans:
    def __init__(self, engine: HandshakeEngine) -> None:
        self._engine = engine
        self._offers: dict[_Key, Offer | EngineError] = {}

    def load(
        self,
        cells: list[Cell],
        also: Iterable[str],
        settings: OperatorSettings,
        cancel: threading.Event,
    ) -> None:
        """Finds a library for each cell's algorithms and for `also`, as a primitives run would."""
        roles: tuple[Role, ...] = ("client", "server")
        wanted = {
            _key(name, role, cell): cell.algorithm(name)
            for cell in cells
            for role in roles
            for name in (*cell.algorithms, *also)
        }
        rivals = list(dict.fromkeys(filter(None, (cell.implementation for cell in cells))))
        with Prober(settings, cancel) as prober:
            self._offers = {key: _find(key, each, rivals, prober) for key, each in wanted.items()}

    def has(self, name: str, cell: Cell) -> bool:
        """On the client's side."""
        return isinstance(self._offers.get(_key(name, "client", cell)), Offer)

    def was_replaced(self, cell: Cell) -> bool:
        roles: tuple[Role, ...] = ("client", "server")
        found = (self._offers[_key(n, role, cell)] for role in roles for n in cell.algorithms)
        return any(each.source.has_changed() for each in found if isinstance(each, Offer))

    def providers(self, role: Role, cell: Cell) -> list[Provider]:
        offers = [self._offer(name, role, cell) for name in cell.algorithms]
        asked = cell.implementation if cell.stack_of(role) == RUSTLS else None
        if asked and all(offer.implementation != asked for offer in offers):
            raise UnsupportedError(f"{asked} has none of this handshake's algorithms")
        return [
            Provider(
                side=role,
                algorithm=offer.algorithm.name,
                implementation=offer.implementation,
                code_path=offer.code_path,
                build=offer.build,
            )
            for offer in offers
        ]

    def exchange_ns(self, role: Role, cell: Cell) -> int:
        """Also checks that both sides get the same secret."""
        return int(self._engine.ask("try_group", group=self.group(cell.kex, role, cell)))

    def identity_name(self, role: Role, cell: Cell) -> str:
        return f"{role} {[_key(name, role, cell) for name in cell.chain]}"

    def identity(self, role: Role, cell: Cell) -> Certificates:
        levels = [self._signature(name, role, cell) for name in cell.chain_of(role)]
        public: Plan = {"kind": cell.chain_kind, "staple": cell.staple} if role == "server" else {}
        name = self.identity_name(role, cell)
        made = self._engine.ask("identity", 120, name=name, role=role, chain=levels, **public)
        return Certificates.model_validate(made)

    def server(self, cell: Cell, client_root: str | None) -> Plan:
        return {
            "stack": self.stack("server", cell),
            "group": self.group(cell.kex, "server", cell),
            "identity": self.identity_name("server", cell),
            "trust": client_root and self.trust("server", cell, [client_root], cell.chain, []),
            "resumption": cell.resumption,
            "payload_bytes": cell.payload_bytes,
        }

    def client(self, cell: Cell, root: str) -> Plan:
        schemes = [codepoints.scheme(name).code for name in reversed(cell.chain)]
        trust = self.trust("client", cell, [root], cell.chain, schemes)
        if cell.chain_kind == "public":
            trust["timestamp_signer"] = self._signature(cell.chain[-1], "client", cell)
        if cell.staple:
            trust["staple_signer"] = self._signature(cell.chain[-2], "client", cell)
        return {
            "stack": self.stack("client", cell),
            "groups": [self.group(cell.kex, "client", cell)],
            "trust": trust | {"merkle": cell.chain_kind == "mtc"},
            "identity": self.identity_name("client", cell) if cell.mutual else None,
            "http_request": _REQUEST if cell.downloads else None,
            "most_body_bytes": cell.payload_bytes,
            "expected": {
                "group": codepoints.group_code(cell.kex),
                "scheme": schemes[0],
                "retry": cell.hello_retry,
                "body_bytes": cell.payload_bytes,
            },
        }

    def stack(self, role: Role, cell: Cell) -> Plan:
        if cell.transport == "quic":
            path = cell.link.model_dump(include={"mtu", "initial_window", "congestion"})
            return {"kind": "quic", **path}
        if cell.stack_of(role) == RUSTLS:
            return {"kind": "rustls"}
        return {"kind": "openssl", "libcrypto": str(self._offer(cell.kex, role, cell).source.file)}

    def group(self, name: str, role: Role, cell: Cell) -> Plan:
        return {"code": codepoints.group_code(name), "parts": self._offer(name, role, cell).parts}

    def trust(
        self,
        role: Role,
        cell: Cell,
        roots: list[str],
        algorithms: Iterable[str],
        offered: Iterable[int],
    ) -> Plan:
        signatures = [self._signature(name, role, cell) for name in dict.fromkeys(algorithms)]
        return {"roots": roots, "signatures": signatures, "offered": list(dict.fromkeys(offered))}

    def _signature(self, name: str, role: Role, cell: Cell) -> Plan:
        return codepoints.scheme(name)._asdict() | {"parts": self._offer(name, role, cell).parts}

    def _offer(self, name: str, role: Role, cell: Cell) -> Offer:
        if isinstance(found := self._offers[_key(name, role, cell)], EngineError):
            raise found
        return found


def _key(name: str, role: Role, cell: Cell) -> _Key:
    if (stack := cell.stack_of(role)) != RUSTLS:
        return name, stack, True
    return name, None if is_classical(name) else cell.implementation, False


def _find(
    key: _Key, algorithm: Algorithm, rivals: list[str], prober: Prober
) -> Offer | EngineError:
    name, library, is_stack = key
    known = prober.libraries.get(library or "")
    if is_stack and (known is None or known.kind != "openssl"):
        return UnsupportedError(f"this agent has no OpenSSL named {library}")
    wanted = [library] if library else []
    if known and _is_source_of_another(known, algorithm, prober):
        # Those that it is compared with come first, so that only its own algorithm differs.
        offers, _ = resolve([algorithm], rivals, prober)
        wanted = [each.implementation for each in offers if not each.source.compiled][:1]
    offers, refusals = resolve([algorithm], wanted, prober)
    if not offers:
        kind = UnsupportedError if refusals[0].row.status == "unsupported" else EngineError
        return kind(refusals[0].row.error or name)
    if offers[0].runtime != "engine":
        return UnsupportedError(f"{library} runs in Python, and handshakes run natively")
    return offers[0]


def _is_source_of_another(library: Library, algorithm: Algorithm, prober: Prober) -> bool:
    """A source folder holds one algorithm, and a handshake needs several."""
    try:
        loaded = prober.load(library)
    except EngineError:
        return False
    names = (algorithm.name, *(algorithm.parts or ()))
    return loaded.compiled is not None and not any(map(loaded.is_source_of, names))
