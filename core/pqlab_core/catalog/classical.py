"""The classical baselines. Keys count as raw material, without an ASN.1 wrapping."""

from pqlab_core.catalog.algorithm import Algorithm

# Curve, strength in bits, field bytes, longest DER signature, other names.
_CURVES = [
    ("P256", 128, 32, 72, ("secp256r1", "prime256v1", "nistp256")),
    ("P384", 192, 48, 104, ("secp384r1", "nistp384")),
    ("P521", 256, 66, 139, ("secp521r1", "nistp521")),
]


def _classical(name: str, family: str, standard: str, bits: int, **facts: object) -> Algorithm:
    return Algorithm.model_validate(
        {
            "name": name,
            "family": family,
            "generation": "classical",
            "revision": standard,
            "standard_status": "standard",
            "standard": standard,
            "classical_bits": bits,
            **facts,
        }
    )


ALGORITHMS = [
    _classical(
        "X25519",
        "ECDH",
        "RFC 7748",
        128,
        public_key_bytes=32,
        secret_key_bytes=32,
        ciphertext_bytes=32,
        shared_secret_bytes=32,
        aliases=("curve25519", "ECDH-X25519"),
    ),
    *(
        _classical(
            f"ECDH-{curve}",
            "ECDH",
            "SP 800-56A",
            bits,
            public_key_bytes=1 + 2 * field,
            secret_key_bytes=field,
            ciphertext_bytes=1 + 2 * field,
            shared_secret_bytes=field,
            aliases=(curve, f"ECDHE-{curve}", *others, *(f"ECDH-{other}" for other in others)),
        )
        for curve, bits, field, _, others in _CURVES
    ),
    *(
        _classical(
            f"ECDSA-{curve}",
            "ECDSA",
            "FIPS 186-5",
            bits,
            public_key_bytes=1 + 2 * field,
            secret_key_bytes=field,
            signature_bytes=longest,
            signature_varies=True,
            aliases=(*(f"ECDSA-{other}" for other in others), f"ecdsa_{others[0]}_sha{2 * bits}"),
        )
        for curve, bits, field, longest, others in _CURVES
    ),
    _classical(
        "Ed25519",
        "EdDSA",
        "RFC 8032",
        128,
        public_key_bytes=32,
        secret_key_bytes=32,
        signature_bytes=64,
    ),
    *(
        _classical(
            f"RSA-{modulus}",
            "RSA",
            "RFC 8017",
            bits,
            public_key_bytes=modulus // 8,
            secret_key_bytes=None,
            ciphertext_bytes=modulus // 8,
            shared_secret_bytes=32,
            signature_bytes=modulus // 8,
        )
        for modulus, bits in ((2048, 112), (3072, 128), (4096, 152))
    ),
]
