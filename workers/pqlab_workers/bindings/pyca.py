"""The `cryptography` package, on the OpenSSL that it carries."""

import os
from typing import Any

import cryptography
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.backends.openssl import backend
from cryptography.hazmat.bindings import _rust
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import (
    ec,
    ed25519,
    mldsa,
    mlkem,
    padding,
    rsa,
    x25519,
)
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from pqlab_workers.bindings.scheme import Scheme, UnsupportedError

_RSA_EXPONENT = 65537
_CURVES = {
    "P256": (ec.SECP256R1(), hashes.SHA256()),
    "P384": (ec.SECP384R1(), hashes.SHA384()),
    "P521": (ec.SECP521R1(), hashes.SHA512()),
}


def describe() -> dict[str, Any]:
    return {
        "version": " ".join(backend.openssl_version_text().split()[:2]),
        "path": _rust.__file__,
        "binding": f"cryptography {cryptography.__version__}",
    }


def scheme(name: str) -> Scheme:
    family, _, size = name.rpartition("-")
    try:
        if family in ("ECDH", "ECDSA"):
            return _NistCurve(*_CURVES[size])
        if family == "RSA":
            return _Rsa(int(size))
        if name in ("X25519", "Ed25519"):
            return _X25519(x25519, name) if name == "X25519" else _Ed25519(ed25519, name)
        if family in ("ML-KEM", "ML-DSA"):
            stem = name.replace("-", "")
            return _MlKem(mlkem, stem) if family == "ML-KEM" else _MlDsa(mldsa, stem)
    except (AttributeError, UnsupportedAlgorithm):
        pass  # This release has no such class, or its OpenSSL has no such algorithm.
    raise UnsupportedError("this library does not offer it")


class _RawKeys(Scheme):
    def __init__(self, module: Any, stem: str) -> None:
        self._private = getattr(module, f"{stem}PrivateKey")
        self._public = getattr(module, f"{stem}PublicKey")
        self._private.generate()

    def keygen(self, empty: Any) -> tuple[bytes, Any]:
        key = self._private.generate()
        return key.public_key().public_bytes_raw(), key

    def sign(self, key: Any, message: bytes) -> bytes:
        signature: bytes = key.sign(message)
        return signature


class _X25519(_RawKeys):
    def encaps(self, public_key: bytes) -> tuple[bytes, bytes]:
        ciphertext, ephemeral = self.keygen(None)
        return ciphertext, self.decaps(ephemeral, public_key)

    def decaps(self, key: Any, ciphertext: bytes) -> bytes:
        secret: bytes = key.exchange(self._public.from_public_bytes(ciphertext))
        return secret


class _MlKem(_RawKeys):
    def encaps(self, public_key: bytes) -> tuple[bytes, bytes]:
        secret, ciphertext = self._public.from_public_bytes(public_key).encapsulate()
        return ciphertext, secret

    def decaps(self, key: Any, ciphertext: bytes) -> bytes:
        secret: bytes = key.decapsulate(ciphertext)
        return secret

    def keygen_from_seed(self, seed: bytes) -> tuple[bytes, Any]:
        key = self._private.from_seed_bytes(seed)
        return key.public_key().public_bytes_raw(), key


class _Ed25519(_RawKeys):
    def verify(self, public_key: bytes, message: bytes, signature: bytes, context: bytes) -> bool:
        return _accepts(self._public.from_public_bytes(public_key), signature, message)


class _MlDsa(_RawKeys):
    def verify(self, public_key: bytes, message: bytes, signature: bytes, context: bytes) -> bool:
        key = self._public.from_public_bytes(public_key)
        return _accepts(key, signature, message, context or None)


class _NistCurve(Scheme):
    def __init__(self, curve: ec.EllipticCurve, digest: hashes.HashAlgorithm) -> None:
        self._curve, self._ecdsa, self._ecdh = curve, ec.ECDSA(digest), ec.ECDH()

    def keygen(self, empty: Any) -> tuple[bytes, Any]:
        key = ec.generate_private_key(self._curve)
        return key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint), key

    def encaps(self, public_key: bytes) -> tuple[bytes, bytes]:
        ciphertext, ephemeral = self.keygen(None)
        return ciphertext, self.decaps(ephemeral, public_key)

    def decaps(self, key: ec.EllipticCurvePrivateKey, ciphertext: bytes) -> bytes:
        return key.exchange(self._ecdh, self._point(ciphertext))

    def sign(self, key: ec.EllipticCurvePrivateKey, message: bytes) -> bytes:
        return key.sign(message, self._ecdsa)

    def verify(self, public_key: bytes, message: bytes, signature: bytes, context: bytes) -> bool:
        return _accepts(self._point(public_key), signature, message, self._ecdsa)

    def _point(self, encoded: bytes) -> ec.EllipticCurvePublicKey:
        return ec.EllipticCurvePublicKey.from_encoded_point(self._curve, encoded)


class _Rsa(Scheme):
    def __init__(self, bits: int) -> None:
        self._bits, self._digest = bits, hashes.SHA256()
        self._oaep = padding.OAEP(padding.MGF1(self._digest), self._digest, label=None)
        self._pss = padding.PSS(padding.MGF1(self._digest), padding.PSS.DIGEST_LENGTH)

    def keygen(self, empty: Any) -> tuple[bytes, Any]:
        key = rsa.generate_private_key(_RSA_EXPONENT, self._bits)
        return key.public_key().public_numbers().n.to_bytes(self._bits // 8), key

    def settle(self, key: Any) -> None:
        self.sign(key, b"first use")

    def encaps(self, public_key: bytes) -> tuple[bytes, bytes]:
        secret = os.urandom(32)
        return self._modulus(public_key).encrypt(secret, self._oaep), secret

    def decaps(self, key: rsa.RSAPrivateKey, ciphertext: bytes) -> bytes:
        return key.decrypt(ciphertext, self._oaep)

    def sign(self, key: rsa.RSAPrivateKey, message: bytes) -> bytes:
        return key.sign(message, self._pss, self._digest)

    def verify(self, public_key: bytes, message: bytes, signature: bytes, context: bytes) -> bool:
        return _accepts(self._modulus(public_key), signature, message, self._pss, self._digest)

    def _modulus(self, encoded: bytes) -> rsa.RSAPublicKey:
        return rsa.RSAPublicNumbers(_RSA_EXPONENT, int.from_bytes(encoded)).public_key()


def _accepts(key: Any, *arguments: Any) -> bool:
    try:
        key.verify(*arguments)
    except InvalidSignature:
        return False
    return True
