"""An exchange by its messages: the bytes, the round trips, and the wait for lost packets."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from pqlab_core.catalog import ALGORITHMS
from pqlab_core.tls.codepoints import CERTIFICATE_OVERHEAD_BYTES
from pqlab_core.tls.links import HEADER_BYTES, Link

IKEV2_METHOD = (
    "IKEv2 is modelled by its messages. ML-KEM is an additional key exchange, which takes an "
    "IKE_INTERMEDIATE round trip (RFC 9370). Messages are split into fragments of 1,280 bytes "
    "(RFC 7383), and a lost one is sent again after 4 s, as in strongSwan."
)
SUCI_METHOD = (
    "SUCI is modelled by its one message, the registration request, which takes no further round "
    "trip. The radio link sends a lost packet again after one round trip."
)
OTHER_METHOD = (
    "The latency is estimated from the times of the operations and the packets that carry the keys "
    "and signatures. A lost packet is taken to be sent again after one round trip."
)

_IP_AND_UDP_BYTES = 28
_QUIC_DATAGRAM_BYTES = 1200
# The first retransmission timeout of TCP (RFC 6298) and of DTLS 1.3 (RFC 9147).
_TIMEOUT_SECONDS = 1
# For the headers and framing of a protocol that pqlab does not know, in each direction.
_FRAMING_PACKETS = 2
# The marker of port 4500, IKE's header, the fragment's header, and AES-GCM's IV, padding and tag.
_FRAGMENT_OVERHEAD_BYTES = 4 + 28 + 8 + 8 + 1 + 16
_FRAGMENT_BYTES = 1280
_PAYLOAD_HEADER_BYTES = 8
# With a proposal, a nonce, an elliptic-curve share and the usual notifications.
_SA_INIT_BYTES = 300
# ML-KEM's transform, and the notification that IKE_INTERMEDIATE is supported.
_NEGOTIATION_BYTES = 16
# Identities, the child SA's proposal and traffic selectors.
_AUTH_BYTES = 250
_IKE_RETRY_SECONDS = (4, 7.2, 12.96)
# All of a registration request but the scheme's key or ciphertext.
_REGISTRATION_BYTES = 60
# Profile B compresses its point (3GPP TS 33.501, annex C.3.4).
_SUCI_SHARE_BYTES = {"ECDH-P256": 33}


class Datagrams(NamedTuple):
    """One message, as it is sent."""

    is_uplink: bool
    packets: int
    size: int


class Transit(NamedTuple):
    size: int
    datagrams: int
    round_trips: int
    median_ns: float
    p95_ns: float
    # The mean, with packet headers and retransmissions.
    metered_size: float


def ikev2(link: Link, additional: str | None, signatures: Sequence[str], mutual: bool) -> Transit:
    """`signatures` has two names where both are sent side by side."""

    def encrypted(is_uplink: bool, size: int) -> Datagrams:
        room = min(_FRAGMENT_BYTES, link.mtu) - _IP_AND_UDP_BYTES - _FRAGMENT_OVERHEAD_BYTES
        count = math.ceil(size / room)
        return Datagrams(is_uplink, count, size + count * _FRAGMENT_OVERHEAD_BYTES)

    init = _SA_INIT_BYTES + _NEGOTIATION_BYTES * bool(additional)
    exchanges = [[Datagrams(True, 1, init), Datagrams(False, 1, init)]]
    if additional:
        kem = ALGORITHMS[additional]
        sizes = {True: kem.public_key_bytes, False: kem.ciphertext_bytes or 0}
        exchanges.append([encrypted(up, _PAYLOAD_HEADER_BYTES + n) for up, n in sizes.items()])
    # One certificate, and the signature of the AUTH payload.
    proof = sum(
        CERTIFICATE_OVERHEAD_BYTES + each.public_key_bytes + 2 * (each.signature_bytes or 0)
        for each in map(ALGORITHMS.__getitem__, signatures)
    )
    sizes = {True: proof * mutual, False: proof}
    exchanges.append([encrypted(up, _AUTH_BYTES + n) for up, n in sizes.items()])
    return _transit(link, exchanges, _IKE_RETRY_SECONDS)


def suci(link: Link, scheme: str) -> Transit:
    algorithm = ALGORITHMS[scheme]
    shares = (
        _SUCI_SHARE_BYTES.get(name) or ALGORITHMS[name].ciphertext_bytes or 0
        for name in algorithm.parts or (scheme,)
    )
    size = _REGISTRATION_BYTES + sum(shares)
    request = Datagrams(True, math.ceil(size / (link.mtu - _IP_AND_UDP_BYTES)), size)
    return _transit(link, [[request]], (link.rtt_ms / 1e3,) * len(_IKE_RETRY_SECONDS))


def other_protocol(link: Link, uplink_bytes: int, downlink_bytes: int) -> Transit:
    """With the quickest recovery from loss that a protocol could have."""
    sizes = {True: uplink_bytes, False: downlink_bytes}
    flights = [[Datagrams(up, _segments(link, size), size)] for up, size in sizes.items()]
    found = _transit(link, flights, (link.rtt_ms / 1e3,) * 3, HEADER_BYTES)
    return found._replace(metered_size=found.size * metered_per_byte(link))


def slowest_recovery_ns(link: Link, uplink_bytes: int, downlink_bytes: int) -> float:
    """The p95 of the wait for lost packets, if each is sent again only after a timeout."""
    timeout = max(_TIMEOUT_SECONDS, 3 * link.rtt_ms / 1e3)
    counts = tuple(_segments(link, n) + _FRAMING_PACKETS for n in (uplink_bytes, downlink_bytes))
    return 1e9 * _wait(counts, link.loss_percent / 100, (timeout, 2 * timeout, 4 * timeout), 0.95)


def metered_per_byte(link: Link, is_quic: bool = False) -> float:
    """What a metered link counts for each further byte of a handshake, over IPv4.

    A new TCP connection acknowledges every segment. QUIC's own bytes include its acknowledgements.
    """
    if is_quic:
        headers = _IP_AND_UDP_BYTES / _QUIC_DATAGRAM_BYTES
    else:
        headers = 2 * HEADER_BYTES / (link.mtu - HEADER_BYTES)
    return (1 + headers) / (1 - link.loss_percent / 100)


def _segments(link: Link, size: int) -> int:
    return math.ceil(size / (link.mtu - HEADER_BYTES))


def _transit(
    link: Link,
    exchanges: list[list[Datagrams]],
    retries: tuple[float, ...],
    header_bytes: int = _IP_AND_UDP_BYTES,
) -> Transit:
    messages = [message for each in exchanges for message in each]
    seconds = len(exchanges) * link.rtt_ms / 1e3
    for each in messages:
        if rate := link.uplink_kbps if each.is_uplink else link.downlink_kbps:
            seconds += (each.size + each.packets * header_bytes) / (125 * rate)
    counts = tuple(sum(message.packets for message in each) for each in exchanges)
    loss = link.loss_percent / 100
    median, p95 = (1e9 * (seconds + _wait(counts, loss, retries, share)) for share in (0.5, 0.95))
    # A retry repeats the whole exchange, since nothing says which fragment was lost.
    metered = sum(
        (sum(message.size for message in each) + count * header_bytes)
        * (1 + sum(1 - (1 - loss**tries) ** count for tries in range(1, len(retries) + 1)))
        for each, count in zip(exchanges, counts, strict=True)
    )
    size = sum(each.size for each in messages)
    return Transit(size, sum(counts), len(exchanges), median, p95, metered)


@lru_cache(maxsize=1024)
def _wait(counts: tuple[int, ...], loss: float, retries: tuple[float, ...], share: float) -> float:
    """That share's longest wait for retransmissions. A receiver keeps the fragments that it has."""

    def waits(count: int) -> list[tuple[float, float]]:
        done_by = [(1 - loss**tries) ** count for tries in range(1, len(retries) + 1)] + [1]
        chances = (now - before for before, now in zip([0, *done_by], done_by, strict=False))
        return [(sum(retries[:times]), chance) for times, chance in enumerate(chances)]

    outcomes = sorted(
        (sum(wait for wait, _ in each), math.prod(chance for _, chance in each))
        for each in product(*map(waits, counts))
    )
    for wait, chance in outcomes:
        if (share := share - chance) <= 0:
            return wait
    return outcomes[-1][0]
