"""Key shares, and the key that opens a TLS 1.3 server's certificate. No data depends on them."""

import hashlib
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any, NamedTuple

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, mlkem, x448, x25519
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, ChaCha20Poly1305
from cryptography.hazmat.primitives.kdf.hkdf import HKDF, HKDFExpand
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from pqlab_workers.scan.connection import UnclearError, vector


class Share(NamedTuple):
    public: bytes
    reply_bytes: int
    # From the server's share to the shared secret.
    secret: Callable[[bytes], bytes]


def _montgomery(private: Any, public: Any) -> Share:
    key = private.generate()
    own = key.public_key().public_bytes_raw()
    return Share(own, len(own), lambda peer: key.exchange(public.from_public_bytes(peer)))


def _weierstrass(curve: ec.EllipticCurve) -> Share:
    key, point = ec.generate_private_key(curve), ec.EllipticCurvePublicKey.from_encoded_point
    own = key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return Share(own, len(own), lambda peer: key.exchange(ec.ECDH(), point(curve, peer)))


def _ml_kem(private: Any, ciphertext_bytes: int) -> Share:
    key = private.generate()
    return Share(key.public_key().public_bytes_raw(), ciphertext_bytes, key.decapsulate)


_PARTS: dict[str, Callable[[], Share]] = {
    "X25519": partial(_montgomery, x25519.X25519PrivateKey, x25519.X25519PublicKey),
    "X448": partial(_montgomery, x448.X448PrivateKey, x448.X448PublicKey),
    "ECDH-P256": partial(_weierstrass, ec.SECP256R1()),
    "ECDH-P384": partial(_weierstrass, ec.SECP384R1()),
    "ECDH-P521": partial(_weierstrass, ec.SECP521R1()),
    "brainpoolP256r1tls13": partial(_weierstrass, ec.BrainpoolP256R1()),
    "brainpoolP384r1tls13": partial(_weierstrass, ec.BrainpoolP384R1()),
    "brainpoolP512r1tls13": partial(_weierstrass, ec.BrainpoolP512R1()),
    "ML-KEM-768": partial(_ml_kem, mlkem.MLKEM768PrivateKey, 1088),
    "ML-KEM-1024": partial(_ml_kem, mlkem.MLKEM1024PrivateKey, 1568),
}
# The groups that a scan can complete, the cheapest first, each with its parts in wire order.
COMPLETABLE = {name: (name,) for name in _PARTS} | {
    "X25519MLKEM768": ("ML-KEM-768", "X25519"),
    "SecP256r1MLKEM768": ("ECDH-P256", "ML-KEM-768"),
    "SecP384r1MLKEM1024": ("ECDH-P384", "ML-KEM-1024"),
}
SUITES: dict[int, tuple[hashes.HashAlgorithm, Callable[[bytes], Any], int]] = {
    0x1301: (hashes.SHA256(), AESGCM, 16),
    0x1302: (hashes.SHA384(), AESGCM, 32),
    0x1303: (hashes.SHA256(), ChaCha20Poly1305, 32),
}


def new_share(*parts: str) -> Share:
    shares = [_PARTS[name]() for name in parts]

    def secret(reply: bytes) -> bytes:
        joined = b""
        for each in shares:
            joined += each.secret(reply[: each.reply_bytes])
            reply = reply[each.reply_bytes :]
        return joined

    public = b"".join(each.public for each in shares)
    return Share(public, sum(each.reply_bytes for each in shares), secret)


def decrypter(
    share: Share, reply: bytes, suite: int, transcript: bytes
) -> Callable[[bytes, bytes], bytes]:
    """Opens the server's handshake records in turn (RFC 8446, sections 5.3 and 7.1)."""
    if suite not in SUITES:
        raise UnclearError("the server chose a suite that was not offered")
    try:
        shared = share.secret(reply)
    except ValueError:
        raise UnclearError("the server's key share is not valid") from None
    digest, cipher, key_bytes = SUITES[suite]
    size = digest.digest_size

    def expand(secret: bytes, label: str, length: int, messages: bytes | None = None) -> bytes:
        context = b"" if messages is None else hashlib.new(digest.name, messages).digest()
        info = length.to_bytes(2) + vector(1, f"tls13 {label}".encode()) + vector(1, context)
        return HKDFExpand(digest, length, info).derive(secret)

    early = HKDF.extract(digest, bytes(size), bytes(size))
    handshake = HKDF.extract(digest, expand(early, "derived", size, b""), shared)
    traffic = expand(handshake, "s hs traffic", size, transcript)
    aead, iv = cipher(expand(traffic, "key", key_bytes)), int.from_bytes(expand(traffic, "iv", 12))
    sequence = count()

    def decrypt(header: bytes, record: bytes) -> bytes:
        try:
            return bytes(aead.decrypt((iv ^ next(sequence)).to_bytes(12), record, header))
        except InvalidTag:
            raise UnclearError("the server's handshake messages cannot be decrypted") from None

    return decrypt
