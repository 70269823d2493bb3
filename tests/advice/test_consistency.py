"""The advice, the roadmap, the budgets and the summary tell one story."""

from itertools import product

import pytest

from pqlab.tables.readiness import print_assessment
from pqlab_core.readiness.advice.tls import BROWSERS
from pqlab_core.readiness.exports.sheets import exported
from pqlab_core.readiness.inventory import Asset
from tests.advice.support import pasted
from tests.readiness.support import assessor, system

HYBRID = "X25519MLKEM768"
DATED = {"secrecy_years": 2, "migration_years": 1}


def assessed(kex="X25519", auth="ECDSA-P256", policy="nist-ir-8547", use="tls", **facts):
    return assessor(policy).system(system(kex, auth, use=use, **facts))


def advised(found):
    return [each.algorithm for each in found.recommendations]


@pytest.mark.parametrize(
    ("facts", "qualifier", "is_deployed"),
    [
        ({"use": "tls", "exposure": "internet"}, "once browsers accept it", False),
        ({"use": "tls"}, "not for browsers", True),
        ({"use": "vpn"}, "once it is supported", False),
        ({"use": "tls", "exposure": "internal"}, None, True),
        ({"use": "core_and_roaming"}, None, True),
    ],
)
def test_every_view_says_where_a_certificate_cannot_go(facts, qualifier, is_deployed, capsys):
    systems = [system("X25519", "ECDSA-P256", **facts)]
    found = assessor().portfolio(systems)
    advice = found.systems[0].recommendations[1]
    assert (advice.qualifier, bool(advice.limitation)) == (qualifier, bool(qualifier))
    assert ("ML-DSA-65" in found.summary.points[0]) == is_deployed
    assert (BROWSERS in " ".join(found.summary.points)) == ("browsers" in (qualifier or ""))
    print_assessment(found)
    if qualifier:
        assert f"ML-DSA-65 ({qualifier})" in capsys.readouterr().out
        assert advice.limitation in exported("csv", found, systems).decode()


def test_what_a_system_has_added_is_what_it_is_advised():
    found = assessed("SecP256r1MLKEM768, X25519", "ML-DSA-87, RSA-2048", bytes_budget=15_000)
    assert advised(found) == ["SecP256r1MLKEM768", "ML-DSA-87"]
    assert {each.qualifier for each in found.recommendations} == {"added"}


def test_key_sizes_alone_do_not_give_up_the_hybrid():
    # ML-KEM-512 with ML-DSA-44 is estimated at 11,042 bytes.
    found = assessed(bytes_budget=11_500)
    assert advised(found) == [HYBRID, "ML-DSA-65"]
    assert found.roadmap.blockers == ["The replacement is over the bytes budget."]


@pytest.mark.parametrize(
    ("use", "outcome"),
    [
        *((each, "unknown") for each in ("tls", "quic", "ssh", "core_and_roaming", "iot", "other")),
        *((each, "within") for each in ("vpn", "suci", "firmware_signing", "customer_data")),
    ],
)
def test_key_sizes_fail_a_handshakes_budget_but_do_not_pass_it(use, outcome):
    checks = (assessed(use=use, bytes_budget=each).cost.budgets[0] for each in (10**6, 10))
    assert [each.outcome for each in checks] == [outcome, "over"]


@pytest.mark.parametrize(
    ("policy", "software", "kept"),
    [
        ("bsi", "nginx 1.28 on OpenSSL 3.5", HYBRID),
        ("cnsa-2.0", None, HYBRID),
        ("bsi", "Java 27", HYBRID),
        ("nist-ir-8547", "Apache on OpenSSL 4.0", "SecP256r1MLKEM768"),
        ("nist-ir-8547", "nginx on OpenSSL 4.0", "?curveSM2MLKEM768"),
        ("nist-ir-8547", "Go 1.26", "SecP384r1MLKEM1024"),
    ],
)
def test_the_first_stage_keeps_the_hybrids_that_the_software_accepts_unasked(
    policy, software, kept
):
    assert kept in pasted(assessed(policy=policy, software=software).stages.steps[0])[0]


@pytest.mark.parametrize(
    ("policy", "exposure", "whose"),
    [
        ("nist-ir-8547", "internet", "older"),
        ("bsi", "internet", "today's"),
        ("cnsa-2.0", "internet", "today's"),
        ("nist-ir-8547", None, "today's"),
    ],
)
def test_the_last_stage_says_which_browsers_it_locks_out(policy, exposure, whose):
    last = assessed(policy=policy, exposure=exposure).stages.steps[-1]
    assert last.locks_out.endswith(f"That includes {whose} browsers.")


@pytest.mark.parametrize(
    ("old", "needed"),
    [("nginx 1.20", "nginx 1.21.2"), ("Apache 2.4.41", "2.4.52"), ("HAProxy 2.2", "HAProxy 2.6")],
)
def test_a_server_from_before_openssl_3_is_upgraded_first(old, needed):
    assert needed in assessed(software=f"{old} on OpenSSL 3.5").stages.steps[0].upgrade


def test_the_roadmaps_phases_and_the_stages_agree():
    exchanges = (None, "X25519", HYBRID, f"{HYBRID}, X25519", "Kyber768")
    signatures = (None, "RSA-2048", "ML-DSA-65", "ML-DSA-65, RSA-2048")
    half = Asset(name="Leaf", kind="certificate", algorithms=["ML-DSA-44", "ECDSA-P256"])
    for kex, auth, more in product(exchanges, signatures, ([], [half])):
        given = system(kex, auth, use="tls", **DATED)
        found = assessor().system(given.model_copy(update={"assets": given.assets + more}))
        plan, stages = found.roadmap, found.stages
        assert (plan.phase is None) == (stages.next is None)
        if plan.phase not in (None, "inventory"):
            assert (plan.phase == "post_quantum_only") == (stages.next == "remove_fallback")
        phases = {each.phase: each for each in plan.steps}
        for stage in (each for each in stages.steps if not each.done):
            phase = phases["post_quantum_only" if stage.name == "remove_fallback" else "hybrid"]
            assert plan.latest_start <= phase.start < stage.due <= phase.end, (kex, auth)


@pytest.mark.parametrize(
    ("software", "is_ike"),
    [(None, True), ("strongSwan 6", True), ("OpenVPN 2.6", False), ("WireGuard", False)],
)
def test_only_an_ipsec_vpn_is_advised_and_priced_as_ikev2(software, is_ike):
    found = assessed(use="vpn", software=software, link="satellite")
    assert ("IKE_INTERMEDIATE" in found.stages.model_dump_json()) == is_ike
    assert ((found.cost.p95_ns.value or 0) > 600e6) == is_ike


def test_a_gateway_on_a_weak_group_gets_a_sound_one_and_is_told_what_to_keep():
    found = assessed("aes128-sha1-modp1024", policy="cnsa-2.0", use="vpn")
    assert advised(found)[0] == "ECDH-P384+ML-KEM-1024"
    assert found.stages.steps[0].locks_out.startswith("Peers that use DH-1024")
