"""Offers a TLS server everything, and then the same less its choice, until it refuses."""

import ipaddress
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Literal, NamedTuple, TypeVar

from pqlab_core.endpoints import TLS_1_3, Chain, EndpointReport, Gap, Protocol, Version
from pqlab_core.tls.parameters import (
    CURVES,
    GROUPS,
    RARE_SUITES,
    SCHEMES_BY_KEY,
    SSL_3,
    TLS_1_3_SUITES,
    USUAL_SUITES,
    V1_2,
    V1_3,
    VERSIONS,
)
from pqlab_workers.certificates import describe
from pqlab_workers.scan import tls_keys
from pqlab_workers.scan import tls_messages as messages
from pqlab_workers.scan.connection import (
    Connection,
    DeadEndError,
    Dialer,
    Fields,
    SilentError,
    UnclearError,
)
from pqlab_workers.scan.starttls import start_tls
from pqlab_workers.scan.tls_messages import Handshake, Offer, RefusedError, ServerFaultError

T = TypeVar("T")
Suites = dict[str, list[int]]
Role = Literal["key_exchange", "authentication"]

_CODES = {name: code for code, name in GROUPS.items()}
_MONTGOMERY = (_CODES["X25519"], _CODES["X448"])
_NAMED_CURVE = 3
_SIGNED = ("ECDHE_ECDSA", "ECDHE_RSA", "DHE_RSA", "DHE_DSS")


class _Choice(NamedTuple):
    """What a server picked in a version before TLS 1.3."""

    version: int
    family: str
    key_exchange: str
    curve: int | None
    is_static: bool


class TlsScan:
    def __init__(self, dialer: Dialer, host: str, protocol: Protocol) -> None:
        self._dialer, self._protocol = dialer, protocol
        self._server_name = None if _is_address(host) else host
        self._software: str | None = None
        self._has_answered = False
        self._groups: list[int] = []
        self._choices: list[_Choice] = []
        self._gaps: list[Gap] = []
        # As DER, for the caller to verify.
        self.chains: dict[tuple[bytes, ...], Chain] = {}

    def run(self) -> EndpointReport:
        # The small, old hello goes first, so that a silence is the host's and not the hello's.
        with self._settling("TLS 1.2 and earlier", "key_exchange", "authentication"):
            self._find_older_versions()
        with self._settling(f"the groups of {TLS_1_3}", "key_exchange"):
            self._find_groups()
        if self._groups or not self._choices:
            with self._settling(f"the certificates of {TLS_1_3}", "authentication"):
                self._find_certificates()
        if not (versions := self._versions()):
            raise DeadEndError(self._why_nothing())
        preferred, follows = self._preference(versions[0])
        return EndpointReport(
            protocol=self._protocol,
            address=str(self._dialer.address),
            software=self._software,
            versions=versions,
            preferred=preferred,
            follows_client_order=follows,
            chains=list(self.chains.values()),
            gaps=self._gaps,
        )

    @contextmanager
    def _settling(self, subject: str, *roles: Role) -> Iterator[None]:
        try:
            yield
        except UnclearError as error:
            if isinstance(error, SilentError) and not self._has_answered:
                raise
            self._last_error = error
            reason = f"Asked about {subject}, {error}."
            self._gaps += [Gap(role=role, reason=reason) for role in roles]

    def _why_nothing(self) -> str:
        if not self._gaps:
            return "it refused every version, suite, group and signature scheme that pqlab knows"
        hint = "; for PostgreSQL, write postgres:// before it" * (self._protocol == "tls")
        return f"{self._last_error}{hint * ('closed' in str(self._last_error))}"

    def _ask(self, offer: Offer, read: Callable[[Handshake], T]) -> T | None:
        """Null for a clear refusal."""

        def question(connection: Connection) -> T | None:
            self._software = start_tls(self._protocol, connection)
            try:
                return read(Handshake(connection, offer, self._server_name))
            except RefusedError:
                return None

        answer = self._dialer.ask(question)
        self._has_answered = True
        return answer

    def _find_groups(self) -> None:
        while left := [code for code in GROUPS if code not in self._groups]:
            if (group := self._pick(left)) is None:
                return
            self._groups.append(group)

    def _pick(self, groups: list[int]) -> int | None:
        def read(handshake: Handshake) -> int | None:
            if handshake.hello.version != V1_3:
                return None
            if handshake.hello.group not in groups:
                raise UnclearError("the server named no group of those offered")
            return handshake.hello.group

        return self._ask(Offer(V1_3, TLS_1_3_SUITES, groups), read)

    def _find_certificates(self) -> None:
        if not self._groups:
            return
        usable = [name for name in tls_keys.COMPLETABLE if _CODES[name] in self._groups]
        if not usable:
            raise UnclearError(
                "pqlab implements none of its groups, so it could not read the certificate"
            )
        left = SCHEMES_BY_KEY
        while left and (scheme := self._fetch_chain(usable[0], left)) is not None:
            rest = [codes for codes in left if scheme not in codes]
            if rest == left:
                raise UnclearError("the server signed with a scheme that was not offered")
            left = rest
        if left is SCHEMES_BY_KEY:
            raise UnclearError("the server took none of the signature schemes that pqlab knows")

    def _fetch_chain(self, group: str, schemes: list[list[int]]) -> int | None:
        """Gives the scheme that it signed with."""
        code, share = _CODES[group], tls_keys.new_share(*tls_keys.COMPLETABLE[group])

        def read(handshake: Handshake) -> int:
            hello = handshake.hello
            if hello.group != code or not hello.share:
                raise UnclearError(f"the server would not complete {group}")
            transcript = handshake.transcript
            handshake.decrypt = tls_keys.decrypter(share, hello.share, hello.suite, transcript)
            flight = handshake.messages_until(messages.CERTIFICATE_VERIFY)
            self._keep_chain(flight, V1_3)
            return Fields(flight[messages.CERTIFICATE_VERIFY]).number(2)

        offered = [each for codes in schemes for each in codes]
        return self._ask(
            Offer(V1_3, [*tls_keys.SUITES], [code], offered, (code, share.public)), read
        )

    def _keep_chain(self, flight: dict[int, bytes], version: int) -> Chain | None:
        body = flight.get(messages.CERTIFICATE)
        if not body or not (sent := messages.chain_in(body, version)):
            return None
        if sent not in self.chains:
            self.chains[sent] = Chain(certificates=[describe(der) for der in sent])
        return self.chains[sent]

    def _find_older_versions(self) -> None:
        """A server answers in the newest version that it shares, so one hello can rule out many."""
        version = V1_2
        while version >= SSL_3:
            known = len(self._choices)
            for suites in (USUAL_SUITES, RARE_SUITES):
                try:
                    self._find_suites(version, suites)
                except ServerFaultError:
                    # OpenSSL 3 leaves TLS 1.0 and 1.1 on but bans their hashes, so it cannot sign.
                    # Before TLS 1.2 has shown a certificate, the alert may mean that there is none.
                    if version == V1_2 or not self.chains:
                        raise
                    unsigned = {name: suites[name] for name in suites if name not in _SIGNED}
                    with suppress(ServerFaultError):
                        self._find_suites(version, unsigned)
            if not (found := self._choices[known:]):
                return
            version = max(each.version for each in found) - 1

    def _find_suites(self, version: int, left: Suites) -> None:
        while left and (choice := self._choose(version, left, [*CURVES])):
            self._choices.append(choice)
            if choice.curve is not None:
                self._find_curves(choice, {choice.family: left[choice.family]})
            left = {family: codes for family, codes in left.items() if family != choice.family}

    def _find_curves(self, first: _Choice, suites: Suites) -> None:
        # An ECDSA certificate can be used only if its own curve stays in the offer.
        kept: list[int] = []
        while True:
            found = [each.curve for each in self._choices if each.version == first.version]
            left = [code for code in CURVES if code not in found]
            choice = self._choose(first.version, suites, left + kept) if left else None
            if choice and choice.curve in left:
                self._choices.append(choice)
                continue
            if kept or first.family != "ECDHE_ECDSA":
                return
            kept = [code for code in found if code and code not in _MONTGOMERY]
            if not kept:
                return

    def _choose(self, version: int, suites: Suites, curves: list[int]) -> _Choice | None:
        def read(handshake: Handshake) -> _Choice:
            hello = handshake.hello
            family = next((name for name in suites if hello.suite in suites[name]), None)
            if family is None:
                raise UnclearError("the server chose a suite that was not offered")
            flight = handshake.messages_until(messages.HELLO_DONE)
            chain = self._keep_chain(flight, hello.version)
            return _choice(hello.version, family, flight, chain)

        offered = [code for codes in suites.values() for code in codes]
        return self._ask(Offer(version, offered, curves), read)

    def _versions(self) -> list[Version]:
        groups = [GROUPS[code] for code in self._groups]
        found = [Version(name=TLS_1_3, key_exchanges=groups)] if groups else []
        for version in sorted({each.version for each in self._choices}, reverse=True):
            own = [each for each in self._choices if each.version == version]
            names = [*dict.fromkeys(each.key_exchange for each in own)]
            static = [*dict.fromkeys(each.key_exchange for each in own if each.is_static)]
            found.append(Version(name=VERSIONS[version], key_exchanges=names, static=static))
        return found

    def _preference(self, newest: Version) -> tuple[str | None, bool | None]:
        """Its first pick is its own, unless it also takes the first of the reversed offer."""
        first = newest.key_exchanges[0]
        if len(newest.key_exchanges) == 1:
            return first, None
        try:
            if self._groups:
                offer = [code for code in reversed(GROUPS) if code in self._groups]
                follows = self._pick(offer) == offer[0]
            else:
                choice = self._choose(V1_2, dict(reversed(USUAL_SUITES.items())), [*CURVES][::-1])
                follows = choice is not None and choice.key_exchange != first
        except UnclearError:
            return None, None
        return (None, True) if follows else (first, False)


def _choice(version: int, family: str, flight: dict[int, bytes], chain: Chain | None) -> _Choice:
    if family in ("RSA", "RSA_PSK", "DH", "ECDH", "GOST"):
        leaf = chain.certificates[0].key_algorithm if chain else ""
        name = leaf if leaf.startswith(family[:3]) else family.removesuffix("_PSK")
        return _Choice(version, family, name, None, is_static=True)
    fields = Fields(flight.get(messages.SERVER_KEY_EXCHANGE, b""))
    if family.endswith("PSK"):
        fields.vector(2)
    if family.startswith("DH"):
        bits = int.from_bytes(fields.vector(2)).bit_length()
        return _Choice(version, family, f"DH-{bits}", None, is_static=False)
    curve = fields.number(2) if fields.number(1) == _NAMED_CURVE else None
    return _Choice(version, family, CURVES.get(curve or 0, "ECDH"), curve, is_static=False)


def _is_address(host: str) -> bool:
    try:
        return bool(ipaddress.ip_address(host))
    except ValueError:
        return False
