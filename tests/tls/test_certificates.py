"""Public chains, Merkle Tree Certificates and composite signatures."""

import hashlib

import pytest
from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, mldsa

from pqlab_core.catalog import ALGORITHMS
from pqlab_core.tls.spec import TlsSpec
from pqlab_workers.tls.plans import TlsPlans
from tests.support.processes import bench
from tests.tls.runs import our_server, row_of, rows_of

EVERYWHERE = {
    "stacks": ["rustls", "openssl-bundled"],
    "server_stacks": ["rustls", "openssl-bundled"],
    "sig": ["ML-DSA-44"],
}
KEY, SIGNATURE = 1312, 2420
# By RFC 10073: the identifier, the label, the hash of the message, and the two halves.
COMPOSITES = {
    "MLDSA44-ECDSA-P256": (40, "sha256", mldsa.MLDSA44PublicKey, ec.SECP256R1, hashes.SHA256),
    "MLDSA65-ECDSA-P384": (46, "sha512", mldsa.MLDSA65PublicKey, ec.SECP384R1, hashes.SHA384),
}


def sent(**fields):
    rows = rows_of(**EVERYWHERE, **fields)
    assert [row.error for row in rows] == [None] * 4
    return [row.server_bytes for row in rows]


def test_a_public_chain_adds_two_signatures_and_a_staple_one_more_on_every_stack():
    private, public, stapled = sent(), sent(chain="public"), sent(chain="public", staple=True)
    for least, more, most in zip(private, public, stapled, strict=True):
        assert 2 * SIGNATURE < more - least < 2 * SIGNATURE + 200
        assert SIGNATURE < most - more < SIGNATURE + 300


def test_the_client_verifies_the_scts_and_the_staple_of_each_kind_of_key(monkeypatch):
    fields = {"sig": ["RSA-2048", "ML-DSA-44"], "intermediate_sigs": ["ECDSA-P256"]}
    fields |= {"chain": "public", "staple": True, "handshakes": 1}
    fields |= {"stacks": ["rustls", "openssl-bundled"], "transports": ["tcp", "quic"]}
    assert [row.status for row in rows_of(**fields)] == ["ok"] * 6 + ["unsupported"] * 2
    plan = TlsPlans.client

    def with_another_log(plans, cell, root):
        own = plan(plans, cell, root)
        own["trust"]["timestamp_signer"] = own["trust"]["staple_signer"]
        return own

    monkeypatch.setattr(TlsPlans, "client", with_another_log)
    rows = rows_of(**fields | {"sig": ["ML-DSA-44"]})
    assert ["a signature of an SCT is wrong" in row.error for row in rows[:3]] == [True] * 3


def test_a_merkle_tree_certificate_sends_one_key_and_the_proof_on_every_stack():
    for size in sent(chain="mtc", mutual=True):
        assert 0 < size - (KEY + 736 + SIGNATURE) < 800
    row = row_of(sig=["ML-DSA-44"], chain="mtc", transports=["quic"])
    assert (row.chain_kind, row.chain, row.conditions["chain"]) == ("mtc", ["ML-DSA-44"], "mtc")
    assert "model of a draft" in row.notes[0]


def test_the_proof_leads_from_the_certificate_to_the_trees_hash():
    with our_server(sig=["ML-DSA-44"], chain="mtc") as (_, (der, tree), _):
        leaf = x509.load_der_x509_certificate(der)
    node = hashlib.sha256(b"\0" + leaf.tbs_certificate_bytes).digest()
    for start in range(0, 736, 32):
        node = hashlib.sha256(b"\1" + node + leaf.signature[start : start + 32]).digest()
    assert (len(leaf.signature), node) == (736, tree)


def test_a_public_chain_that_outgrows_rustls_is_unsupported():
    row = row_of(sig=["SPHINCS+-SHA2-128f-simple"], chain="public")
    assert row.status == "unsupported" and "rustls holds 65,535" in row.error


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"chain": "public", "intermediates": 0}, "at least one intermediate"),
        ({"chain": "mtc", "root_sig": "ML-DSA-87"}, "has no issuers"),
        ({"chain": "mtc", "staple": True}, "no response to staple"),
        ({"chain": "public", "server": "mine"}, "cannot have a kind of chain"),
    ],
)
def test_a_chain_that_makes_no_sense_is_refused(fields, reason):
    with pytest.raises(ValueError, match=reason):
        TlsSpec(kex=["X25519"], sig=["ML-DSA-44"], **fields)


@pytest.mark.parametrize("name", COMPOSITES)
def test_a_composite_certificate_verifies_by_the_rfc_in_another_library(name):
    number, prehash, ml_dsa, curve, digest = COMPOSITES[name]
    with our_server(sig=[name], intermediates=0) as (_, (der, root), _):
        leaf = x509.load_der_x509_certificate(der)
    assert leaf.signature_algorithm_oid.dotted_string == f"1.3.6.1.5.5.7.6.{number}"
    length, half = ALGORITHMS[name].public_key_bytes, ALGORITHMS[ALGORITHMS[name].parts[0]]
    key = root.partition(b"\x03\x82" + (length + 1).to_bytes(2) + b"\0")[2][:length]
    first = ml_dsa.from_public_bytes(key[: half.public_key_bytes])
    second = ec.EllipticCurvePublicKey.from_encoded_point(curve(), key[half.public_key_bytes :])
    label = f"COMPSIG-{name}-{prehash.upper()}".encode()
    hashed = hashlib.new(prehash, leaf.tbs_certificate_bytes).digest()
    message = b"CompositeAlgorithmSignatures2025" + label + b"\0" + hashed
    first.verify(leaf.signature[: half.signature_bytes], message, label)
    second.verify(leaf.signature[half.signature_bytes :], message, ec.ECDSA(digest()))
    with pytest.raises(InvalidSignature):
        first.verify(leaf.signature[: half.signature_bytes], message)


def test_composite_chains_shake_hands_on_both_libraries_and_transports():
    fields = {"implementations": ["liboqs", "aws-lc"], "transports": ["tcp", "quic"]}
    rows = rows_of(sig=list(COMPOSITES), mutual=True, **fields)
    assert [(row.error, row.completed) for row in rows] == [(None, 3)] * 8
    assert all(not row.is_classical and "private code point" in row.notes[0] for row in rows)


def test_a_composite_is_a_primitive_too():
    arguments = ("--algorithms", "MLDSA44-ECDSA-P256", "--iterations", 3)
    rows = bench(*arguments, "--impl", "liboqs,aws-lc,openssl-bundled,cryptography")["measurements"]
    assert [row["status"] for row in rows] == ["ok"] * 9 + ["unsupported"] * 3
