"""Key exchanges that join a classical and a post-quantum half, as TLS 1.3 lays them out."""

from pqlab_core.catalog import classical, nist
from pqlab_core.catalog.algorithm import Algorithm, StandardStatus

_PARTS = {each.name: each for each in (*nist.ALGORITHMS, *classical.ALGORITHMS)}
_SIZES = ("public_key_bytes", "secret_key_bytes", "ciphertext_bytes", "shared_secret_bytes")


def _hybrid(name: str, parts: tuple[str, str], status: StandardStatus, standard: str) -> Algorithm:
    """`parts` is in wire order, which holds for the shares and for the secret."""
    first, second = (_PARTS[part] for part in parts)
    return Algorithm(
        name=name,
        family="Hybrid",
        generation="hybrid",
        revision=standard,
        standard_status=status,
        standard=standard,
        security_category=first.security_category or second.security_category,
        classical_bits=first.classical_bits or second.classical_bits,
        parts=parts,
        **{size: getattr(first, size) + getattr(second, size) for size in _SIZES},
    )


ALGORITHMS = [
    _hybrid("X25519MLKEM768", ("ML-KEM-768", "X25519"), "standard", "RFC 10024"),
    _hybrid("SecP256r1MLKEM768", ("ECDH-P256", "ML-KEM-768"), "standard", "RFC 10024"),
    _hybrid("SecP384r1MLKEM1024", ("ECDH-P384", "ML-KEM-1024"), "standard", "RFC 10024"),
    _hybrid("p384_kyber768", ("ECDH-P384", "Kyber768"), "pre-standard", "oqs-provider 0.8"),
]
