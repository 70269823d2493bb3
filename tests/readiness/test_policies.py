"""Each built-in policy against its issuer's rules, and users' policies against their meaning."""

import ssl

import pytest
from click.testing import CliRunner

from pqlab.commands.readiness import readiness
from pqlab_core.errors import InputError
from pqlab_core.readiness.algorithms import identify
from pqlab_core.readiness.assessment import Assessor
from pqlab_core.readiness.findings import judge
from pqlab_core.readiness.policies import Policy, built_in, find_policy, read_policy, with_built_in
from pqlab_core.readiness.readers import read
from tests.readiness.support import TODAY, assessor, certificate, system

RULINGS = {
    "nist-ir-8547": {"passes": "X25519MLKEM768 ML-KEM-512 HashML-DSA-65 XMSS-MT ChaCha20"},
    "us-federal": {"passes": "ML-KEM-768 SLH-DSA-SHA2-128s", "fails": "FrodoKEM-976-AES"},
    "uk-ncsc": {"passes": "ML-KEM-512 ML-DSA-44 X25519MLKEM768 LMS"},
    "asd": {
        "passes": "ML-KEM-1024 SecP384r1MLKEM1024 ML-DSA-87",
        "unknown": "AES SHA-2",
        "fails": "ML-KEM-768 ML-DSA-65 ML-DSA-44 SHA-256 AES-192",
    },
    "cnsa-2.0": {
        "passes": "ML-KEM-1024 ML-DSA-87 AES-256 SHA-384 SHA-512 HMAC PSK",
        "unknown": "AES SHA-2",
        "fails": "HashML-DSA-87 HashML-DSA SLH-DSA HSS XMSS-MT Kyber1024 ECDSA-P384+ML-DSA-87 "
        "AES-128 SHA-256 ChaCha20 SHA-3",
    },
    "bsi": {
        "passes": "SecP256r1MLKEM768 SecP384r1MLKEM1024 brainpoolP384r1+ML-KEM-768 "
        "DH-3072+ML-KEM-768 p384_frodo976aes MLDSA65-RSA3072-PSS-SHA512 "
        "MLDSA65-ECDSA-P256-SHA512 SLH-DSA-SHA2-192s SLH-DSA-SHAKE-256f HSS XMSS",
        "unknown": "SLH-DSA ECDH+ML-KEM-768 RSA+ML-DSA-65",
        "fails": "X25519MLKEM768 X-Wing mlkem768x25519-sha256 MLDSA65-Ed25519-SHA512 "
        "RSA-2048+ML-DSA-65 ML-KEM-768 SLH-DSA-SHA2-128s SLH-DSA-SHAKE-128f",
    },
    "anssi": {
        "passes": "XMSS LMS SLH-DSA x25519_frodo976aes X25519MLKEM768 RSA-3072+ML-DSA-65",
        "fails": "FrodoKEM-976-AES ML-KEM-768 ML-DSA-65 RSA-2048+ML-DSA-65",
    },
    "canada": {"passes": "XMSS^MT XMSS-MT HSS ML-KEM-512 ML-DSA-44"},
    "eu": {"passes": "ML-KEM-512 ML-DSA-44 X25519MLKEM768 SLH-DSA-SHA2-128s", "fails": "Kyber768"},
    "eccg": {
        "passes": "SecP256r1MLKEM768 p384_frodo976aes SLH-DSA-SHA2-192s LMS XMSS",
        "unknown": "X25519MLKEM768 HSS XMSS-MT",
        "fails": "ML-KEM-768 FrodoKEM-976-AES ML-DSA-65 SLH-DSA-SHA2-128s x25519_mlkem512",
    },
}
RELEASED_POLICY = b"""
name = "eccg"
title = "House rules"
checked = 2026-12-01
allowed = ["ML-KEM-1024", "HashML-DSA-87"]
hybrid = "optional"
priority_secrecy_years = 10
deadlines = { key_exchange = 2035-12-31, authentication = 2035-12-31 }
priority_deadlines = { key_exchange = 2030-12-31, authentication = 2030-12-31 }
sources = [{ title = "Security board", grade = "primary" }]
"""


@pytest.mark.parametrize("policy", built_in(), ids=lambda policy: policy.name)
def test_what_each_policy_allows(policy):
    rulings = RULINGS[policy.name].items()
    expected = {name: ruling for ruling, names in rulings for name in names.split()}
    # An inventory stores the canonical name, which must keep the hybrid's classical half.
    stored = {name: identify(identify(name).name) for name in expected}
    assert {name: judge(each, policy).compliance for name, each in stored.items()} == expected
    assert Policy.model_validate(policy.model_dump(mode="json")) == policy


@pytest.mark.parametrize(
    ("kex", "facts", "state"),
    [
        ("SecP384r1MLKEM1024", {"use": "tls"}, "non_compliant"),
        ("SecP384r1MLKEM1024", {"use": "quic"}, "non_compliant"),
        ("ML-KEM-1024", {"use": "tls"}, "ready"),
        ("aes256gcm16-prfsha384-ecp384-ke1_mlkem1024", {"use": "vpn"}, "ready"),
        ("SecP384r1MLKEM1024", {"software": "strongSwan 6.0"}, "ready"),
        ("X25519MLKEM768", {"use": "vpn"}, "non_compliant"),
        ("SecP384r1MLKEM1024", {}, "unknown"),
    ],
)
def test_cnsa_takes_a_hybrid_only_in_ikev2(kex, facts, state):
    assert assessor("cnsa-2.0").system(system(kex, **facts)).key_exchange.state == state


@pytest.mark.parametrize(
    ("name", "read_as"),
    [
        ("HashML-DSA-87", "HashML-DSA-87"),
        ("id-hash-ml-dsa-87-with-sha512", "HashML-DSA-87"),
        ("ML-DSA-87-WITH-SHA512", "HashML-DSA-87"),
        ("ML-DSA-87 (pre-hash)", "HashML-DSA-87"),
        ("2.16.840.1.101.3.4.3.32", "HashML-DSA-44"),
        ("2.16.840.1.101.3.4.3.34", "HashML-DSA-87"),
        ("2.16.840.1.101.3.4.3.19", "ML-DSA-87"),
        ("ML-DSA-87 with SHA-384", "ML-DSA-87"),
    ],
)
def test_hash_ml_dsa_is_told_from_ml_dsa(name, read_as):
    verdict = assessor("cnsa-2.0").system(system(auth=name)).authentication
    assert verdict.algorithms == [read_as]
    assert verdict.state == ("ready" if read_as == "ML-DSA-87" else "non_compliant")


def test_a_certificate_signed_with_hash_ml_dsa_fails_cnsa():
    der = ssl.PEM_cert_to_DER_cert(certificate("firmware-signing.devices.shop.example")[0].decode())
    ecdsa, hash_ml_dsa = "300a06082a8648ce3d040302", "300b0609608648016503040322"
    changed = bytearray(der.replace(bytes.fromhex(ecdsa), bytes.fromhex(hash_ml_dsa)))
    # The certificate holds the longer identifier twice, and its signed part once.
    for at, growth in ((2, 2), (6, 1)):
        assert changed[at - 1] == 0x82
        changed[at : at + 2] = (int.from_bytes(changed[at : at + 2]) + growth).to_bytes(2)
    [found] = read("leaf.der", bytes(changed)).systems
    findings = {f.algorithm: f for a in assessor("cnsa-2.0").assets(found) for f in a.findings}
    assert findings["HashML-DSA-87"].compliance == "fails"


def test_cnsa_warns_of_a_cipher_outside_its_list():
    found = assessor("cnsa-2.0").system(system("ML-KEM-1024, ChaCha20, AES-256", "ML-DSA-87"))
    assert found.warnings == ["CNSA 2.0 also withdraws ChaCha20."]


@pytest.mark.parametrize(("use", "year"), [("vpn", 2030), ("tls", 2031)])
def test_cnsa_dates_vpns_earlier(use, year):
    assert assessor("cnsa-2.0").system(system("X25519", use=use)).roadmap.deadline.year == year


@pytest.mark.parametrize("policy", ["eu", "eccg"])
@pytest.mark.parametrize(
    ("secrecy", "migration", "criticality", "year", "reason"),
    [
        (10, 1, "low", 2030, "secret for at least 10 years."),
        (9.9, 1, "low", 2035, "31 Dec 2035."),
        (1, 8.5, "high", 2030, "takes over 8 years."),
        (1, 8, "high", 2035, "31 Dec 2035."),
        (1, 9, "medium", 2035, "31 Dec 2035."),
        (1, None, "high", 2030, "may take over 8 years."),
        (None, 1, "low", 2035, "at least 10 years, which the inventory does not say."),
    ],
)
def test_high_risk_in_the_eu(policy, secrecy, migration, criticality, year, reason):
    facts = {"secrecy_years": secrecy, "migration_years": migration, "criticality": criticality}
    verdict = assessor(policy).system(system("X25519", **facts)).key_exchange
    assert verdict.deadline.year == year
    assert verdict.reasons[-1].endswith(reason)


def test_a_policy_written_for_the_released_version_keeps_its_meaning():
    own = read_policy("house.toml", RELEASED_POLICY)
    assert find_policy("eccg", [own]) is own
    assert [each.name for each in with_built_in([own])].count("eccg") == 1
    for signature in ("ML-DSA-87", "HashML-DSA-87"):
        given = system("x448_mlkem1024", signature, use="tls", secrecy_years=10)
        found = Assessor(own, TODAY).system(given)
        assert (found.state, found.key_exchange.deadline.year) == ("ready", 2035)


def test_a_hybrid_curve_must_be_a_curve():
    with pytest.raises(InputError, match="is not an elliptic curve"):
        read_policy("house.toml", RELEASED_POLICY + b'hybrid_curves = ["RSA-3072"]')


def test_the_help_lists_every_policy():
    words = CliRunner().invoke(readiness, ["--help"], terminal_width=400).output
    listed = {word.strip(",[]") for word in words.split()}
    assert {policy.name for policy in built_in()} <= listed
