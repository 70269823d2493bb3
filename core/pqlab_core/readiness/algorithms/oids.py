"""Object identifiers of algorithms, each with a name that `identify` reads."""

from pqlab_core.catalog.nist import SLH_DSA_SETS

_NIST = "2.16.840.1.101.3.4"
_IBM = "1.3.6.1.4.1.2.267"
_ML_DSA = ["ML-DSA-44", "ML-DSA-65", "ML-DSA-87"]
_COMPOSITES = """
    MLDSA44-RSA2048-PSS-SHA256 MLDSA44-RSA2048-PKCS15-SHA256 MLDSA44-Ed25519-SHA512
    MLDSA44-ECDSA-P256-SHA256 MLDSA65-RSA3072-PSS-SHA512 MLDSA65-RSA3072-PKCS15-SHA512
    MLDSA65-RSA4096-PSS-SHA512 MLDSA65-RSA4096-PKCS15-SHA512 MLDSA65-ECDSA-P256-SHA512
    MLDSA65-ECDSA-P384-SHA512 MLDSA65-ECDSA-brainpoolP256r1-SHA512 MLDSA65-Ed25519-SHA512
    MLDSA87-ECDSA-P384-SHA512 MLDSA87-ECDSA-brainpoolP384r1-SHA512 MLDSA87-Ed448-SHAKE256
    MLDSA87-RSA3072-PSS-SHA512 MLDSA87-RSA4096-PSS-SHA512 MLDSA87-ECDSA-P521-SHA512
    MLKEM768-RSA2048-SHA3-256 MLKEM768-RSA3072-SHA3-256 MLKEM768-RSA4096-SHA3-256
    MLKEM768-X25519-SHA3-256 MLKEM768-ECDH-P256-SHA3-256 MLKEM768-ECDH-P384-SHA3-256
    MLKEM768-ECDH-brainpoolP256r1-SHA3-256 MLKEM1024-RSA3072-SHA3-256
    MLKEM1024-ECDH-P384-SHA3-256 MLKEM1024-ECDH-brainpoolP384r1-SHA3-256
    MLKEM1024-X448-SHA3-256 MLKEM1024-ECDH-P521-SHA3-256
"""
_HASHES = "SHA-256 SHA-384 SHA-512 SHA-224 SHA-512 SHA-512 SHA-3 SHA-3 SHA-3 SHA-3 SHAKE SHAKE"


def _run(arc: str, first: int, names: list[str]) -> dict[str, str]:
    return {f"{arc}.{number}": name for number, name in enumerate(names, first)}


OIDS = {
    **_run(f"{_NIST}.4", 1, ["ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"]),
    **_run(f"{_NIST}.3", 1, ["DSA"] * 8 + ["ECDSA"] * 4 + ["RSA"] * 4),
    # The pure forms, then the same parameter sets with a pre-hash.
    **_run(f"{_NIST}.3", 17, [*_ML_DSA, *SLH_DSA_SETS] * 2),
    **_run(f"{_NIST}.2", 1, _HASHES.split()),
    f"{_NIST}.1": "AES",
    **_run(f"{_NIST}.1", 1, ["AES-128"] * 8),
    **_run(f"{_NIST}.1", 21, ["AES-192"] * 8),
    **_run(f"{_NIST}.1", 41, ["AES-256"] * 8),
    **_run("1.3.6.1.5.5.7.6", 30, ["RSA", "RSA", "ECDSA", "ECDSA", "XMSS", "XMSS-MT"]),
    **_run("1.3.6.1.5.5.7.6", 37, _COMPOSITES.split()),
    "1.2.840.113549.1.9.16.3.17": "HSS",
    **{f"1.2.840.113549.1.1.{last}": "RSA" for last in (1, 2, 3, 4, 5, 7, *range(10, 17))},
    "1.2.840.113549.1.1.8": "MGF1",
    "1.3.14.3.2.29": "RSA",
    "1.2.840.10040.4.1": "DSA",
    "1.2.840.10040.4.3": "DSA",
    "1.2.840.113549.1.3.1": "DH",
    "1.2.840.10046.2.1": "DH",
    "1.2.840.10045.2.1": "EC",
    "1.2.840.10045.4.1": "ECDSA",
    **_run("1.2.840.10045.4.3", 1, ["ECDSA"] * 4),
    "1.2.840.10045.3.1.7": "EC-P256",
    "1.3.132.0.34": "EC-P384",
    "1.3.132.0.35": "EC-P521",
    "1.3.132.0.10": "EC-secp256k1",
    "1.3.132.1.12": "ECDH",
    "1.3.132.1.13": "MQV",
    "1.2.156.10197.1.301": "SM2",
    "1.2.156.10197.1.501": "SM2",
    **_run("1.3.101", 110, ["X25519", "X448", "Ed25519", "Ed448"]),
    "1.3.14.3.2.26": "SHA-1",
    "1.2.840.113549.2.5": "MD5",
    **_run("1.2.840.113549.2", 7, ["HMAC"] * 5),
    "1.2.840.113549.3.7": "3DES",
    # Experimental arcs, from before the standards.
    f"{_IBM}.7.4.4": "Dilithium2",
    f"{_IBM}.7.6.5": "Dilithium3",
    f"{_IBM}.7.8.7": "Dilithium5",
    f"{_IBM}.8.2.2": "Kyber512",
    f"{_IBM}.8.3.3": "Kyber768",
    f"{_IBM}.8.4.4": "Kyber1024",
    f"{_IBM}.12.4.4": "ML-DSA-44-ipd",
    f"{_IBM}.12.6.5": "ML-DSA-65-ipd",
    f"{_IBM}.12.8.7": "ML-DSA-87-ipd",
    "1.3.9999.2.7.1": "p256_dilithium2",
    "1.3.9999.2.7.3": "p384_dilithium3",
    "1.3.9999.2.7.4": "p521_dilithium5",
    "1.3.9999.3.11": "Falcon-512",
    "1.3.9999.3.14": "Falcon-1024",
    "1.3.9999.3.16": "Falcon-padded-512",
    "1.3.9999.3.19": "Falcon-padded-1024",
    "1.3.9999.6.4.13": "SPHINCS+-SHA2-128f-simple",
    "1.3.9999.6.4.16": "SPHINCS+-SHA2-128s-simple",
}
