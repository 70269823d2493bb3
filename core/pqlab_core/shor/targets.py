"""The keys that the resource estimator can be asked about."""

import re
from typing import Literal

from pqlab_core.errors import InputError, quoted
from pqlab_core.model import Record

RSA_BITS = range(512, 16_384 + 1)
CURVE_BITS = range(160, 1_024 + 1)

_CURVES = {
    "P-224": (224, ("p224", "secp224r1")),
    "P-256": (256, ("p256", "secp256r1", "prime256v1")),
    "P-384": (384, ("p384", "secp384r1")),
    "P-521": (521, ("p521", "secp521r1")),
    "secp256k1": (256, ("secp256k1",)),
    "Curve25519": (255, ("curve25519", "x25519", "ed25519")),
    "Curve448": (448, ("curve448", "x448", "ed448")),
}


class KeyTarget(Record):
    name: str
    kind: Literal["rsa", "curve"]
    bits: int


def find_target(name: str) -> KeyTarget:
    spelling = re.sub(r"^(ecdsa|ecdh|nist)", "", re.sub(r"[\s_-]", "", name.lower()))
    for curve, (bits, spellings) in _CURVES.items():
        if spelling in spellings:
            return KeyTarget(name=curve, kind="curve", bits=bits)
    if found := re.fullmatch(r"rsa([0-9]{1,9})", spelling):
        bits = _within(int(found[1]), RSA_BITS, "RSA")
        return KeyTarget(name=f"RSA-{bits}", kind="rsa", bits=bits)
    if found := re.fullmatch(r"(?:ecc|brainpoolp)([0-9]{1,9})(?:r1)?", spelling):
        bits = _within(int(found[1]), CURVE_BITS, "curves")
        return KeyTarget(name=f"ECC-{bits}", kind="curve", bits=bits)
    raise InputError(
        f"there is no model for {quoted(name)}; give RSA or a prime curve, such as RSA-2048, "
        "P-256, Curve25519, secp256k1 or ECC-320"
    )


def _within(bits: int, allowed: range, what: str) -> int:
    if bits not in allowed:
        raise InputError(f"the estimator covers {what} of {allowed[0]} to {allowed[-1]:,} bits")
    return bits
