"""What one implementation makes, every other one accepts."""

import pytest

from pqlab_core import catalog

LIBOQS = ["liboqs", "liboqs-ref", "liboqs-python"]
CLASSICAL = ["aws-lc", "openssl", "cryptography"]
STANDARD = ["liboqs", "liboqs-ref", "liboqs-python", "aws-lc", "cryptography", "recent-openssl"]


def pairs(*groups):
    """Each implementation with the first of its group, both ways round."""
    return [
        (algorithm, *sides)
        for algorithms, (first, *others) in groups
        for algorithm in algorithms
        for other in others
        for sides in ((first, other), (other, first))
    ]


@pytest.mark.parametrize(
    ("algorithm", "receiver", "sender"),
    pairs(
        (["ML-KEM-768", "ML-KEM-1024"], STANDARD),
        (["X25519MLKEM768", "SecP256r1MLKEM768", "SecP384r1MLKEM1024"], STANDARD),
        (["ML-KEM-512"], [each for each in STANDARD if each != "cryptography"]),
        (["Kyber768", "HQC-128", "FrodoKEM-640-AES", "p384_kyber768"], LIBOQS),
        (["X25519", "ECDH-P256", "ECDH-P384", "ECDH-P521", "RSA-2048"], CLASSICAL),
    ),
)
def test_encapsulate_in_one_and_decapsulate_in_another(scheme, algorithm, receiver, sender):
    receive, send = scheme(algorithm, receiver), scheme(algorithm, sender)
    sent = send("encaps", public_key=receive("keygen")["public_key"])
    secret = receive("decaps", ciphertext=sent["ciphertext"])["shared_secret"]
    assert secret == sent["shared_secret"]
    assert len(secret) == catalog.find(algorithm).shared_secret_bytes


@pytest.mark.parametrize(
    ("algorithm", "signer", "verifier"),
    pairs(
        (["ML-DSA-44", "ML-DSA-65", "ML-DSA-87"], STANDARD),
        (["Dilithium3", "Falcon-512", "SPHINCS+-SHA2-128f-simple"], LIBOQS),
        (["ECDSA-P256", "ECDSA-P384", "ECDSA-P521", "Ed25519", "RSA-2048"], CLASSICAL),
    ),
)
def test_sign_in_one_and_verify_in_another(scheme, algorithm, signer, verifier):
    sign, verify = scheme(algorithm, signer), scheme(algorithm, verifier)
    given = {"public_key": sign("keygen")["public_key"], "context": b""}
    given["signature"] = sign("sign", message=b"signed")["signature"]
    assert verify("verify", message=b"signed", **given) == {"valid": True}
    assert verify("verify", message=b"forged", **given) == {"valid": False}


def test_kyber_is_not_ml_kem(scheme):
    receive, send = scheme("ML-KEM-768", "liboqs"), scheme("Kyber768", "liboqs")
    sent = send("encaps", public_key=receive("keygen")["public_key"])
    assert (
        receive("decaps", ciphertext=sent["ciphertext"])["shared_secret"] != sent["shared_secret"]
    )
