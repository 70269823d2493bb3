from datetime import date

import pytest

from pqlab_core.errors import InputError
from pqlab_core.readiness.inventory import Asset, System
from pqlab_core.readiness.policies import built_in, read_policy
from tests.readiness.support import TODAY, assessor, system


@pytest.mark.parametrize(
    ("kex", "policy", "state", "reason"),
    [
        ("ML-KEM-768", "nist-ir-8547", "ready", "allows ML-KEM-768"),
        ("ML-KEM-768", "cnsa-2.0", "non_compliant", "it allows ML-KEM-1024"),
        ("X25519MLKEM768", "cnsa-2.0", "non_compliant", "does not allow ML-KEM-768"),
        ("ML-KEM-768", "bsi", "non_compliant", "only in a hybrid"),
        ("SecP256r1MLKEM768", "bsi", "ready", "meets the hybrid rule"),
        ("Kyber768", "nist-ir-8547", "non_compliant", "pre-standard"),
        ("p384_kyber768", "bsi", "non_compliant", "pre-standard"),
        ("ML-KEM-768", "asd", "non_compliant", "only until 31 Dec 2030"),
        ("ML-KEM", "cnsa-2.0", "unknown", "only some sets"),
        ("X25519MLKEM768, X25519", "nist-ir-8547", "vulnerable", "fall back"),
        ("ML-KEM-768, Homebrew", "nist-ir-8547", "unknown", "not an algorithm that pqlab"),
        ("AES-256", "nist-ir-8547", "unknown", "names no algorithm"),
        (None, "nist-ir-8547", "unknown", "names no algorithm"),
    ],
)
def test_key_exchange_under_a_policy(kex, policy, state, reason):
    verdict = assessor(policy).system(system(kex, "ML-DSA-87")).key_exchange
    assert verdict.state == state
    assert reason in " ".join(verdict.reasons)


def test_the_two_verdicts_are_apart_and_the_worse_one_counts():
    found = assessor().system(system("X25519MLKEM768", "RSA-2048"))
    assert (found.key_exchange.state, found.authentication.state) == ("ready", "vulnerable")
    assert (found.state, found.roadmap.phase) == ("vulnerable", "hybrid")
    assert found.mosca.exposure_years == 0


def test_an_asset_that_names_nothing_keeps_a_system_from_ready():
    known = system("ML-KEM-768", "ML-DSA-65")
    assert assessor().system(known).state == "ready"
    vague = System(name="A", assets=[*known.assets, Asset(name="TLS", kind="protocol")])
    assert assessor().system(vague).state == "unknown"


def test_stateful_signatures_pass_cnsa_only_for_code():
    firmware = assessor("cnsa-2.0").system(system(auth="LMS", use="firmware_signing"))
    assert (firmware.state, firmware.key_exchange.state) == ("ready", "not_applicable")
    assert assessor("cnsa-2.0").system(system(auth="LMS", use="tls")).state == "non_compliant"


@pytest.mark.parametrize(
    ("policy", "facts", "years"),
    [
        ("nist-ir-8547", {}, (2035, 2035)),
        ("us-federal", {"criticality": "high"}, (2030, 2031)),
        ("us-federal", {}, (2035, 2035)),
        ("cnsa-2.0", {}, (2031, 2031)),
        ("eu", {"secrecy_years": 11}, (2030, 2030)),
        ("uk-ncsc", {"criticality": "high"}, (2031, 2031)),
        ("bsi", {}, (2031, 2035)),
        ("anssi", {}, (2030, 2030)),
        ("asd", {}, (2030, 2030)),
    ],
)
def test_deadlines(policy, facts, years):
    found = assessor(policy).system(system("X25519", "Ed25519", **facts))
    assert (found.key_exchange.deadline.year, found.authentication.deadline.year) == years


@pytest.mark.parametrize(
    ("year", "exposure", "start", "overdue"),
    [(2035, 5, date(2022, 1, 1), True), (2045, 0, date(2032, 1, 1), False)],
)
def test_mosca_follows_the_quantum_year(year, exposure, start, overdue):
    found = assessor(year=year).system(system("X25519", secrecy_years=10, migration_years=3))
    assert (found.mosca.exposure_years, found.mosca.latest_start) == (exposure, start)
    assert (found.roadmap.latest_start, found.roadmap.overdue) == (start, overdue)


def test_missing_years_give_no_exposure_but_a_floor():
    found = assessor().system(system("X25519", secrecy_years=20)).mosca
    assert (found.exposure_years, found.latest_start, found.least_exposure_years) == (
        None,
        None,
        12,
    )


def test_the_policy_sets_the_start_when_it_comes_before_the_quantum_computer():
    plan = (
        assessor("asd", 2060)
        .system(system("X25519", "Ed25519", secrecy_years=1, migration_years=2))
        .roadmap
    )
    assert plan.latest_start == plan.steps[0].start == date(2028, 12, 31)
    assert [step.phase for step in plan.steps] == ["pilot", "hybrid", "post_quantum_only"]
    assert (plan.steps[-1].end, plan.blockers) == (date(2030, 12, 31), [])


def test_a_late_vendor_delays_the_plan_and_blocks_it():
    late = system("X25519", secrecy_years=20, migration_years=2, vendor_date=date(2035, 6, 1))
    plan = assessor().system(late).roadmap
    assert (plan.steps[0].start, plan.steps[2].start) == (TODAY, date(2035, 6, 1))
    assert plan.blockers == [
        "It waits for the vendor, until 1 Jun 2035.",
        "It would miss the policy's deadline by 0.7 years.",
    ]


def test_the_portfolio_is_ordered_by_risk():
    found = assessor().portfolio(
        [
            system("ML-KEM-768", "ML-DSA-65", name="Done"),
            system("X25519", name="Brief", secrecy_years=0, migration_years=1),
            system("X25519", name="Lasting", secrecy_years=25, migration_years=1),
        ]
    )
    assert [each.name for each in found.systems] == ["Lasting", "Brief", "Done"]
    assert found.summary.headline.startswith("2 of 3 systems rely on")


@pytest.mark.parametrize(
    ("policy", "kex", "auth"),
    [
        ("nist-ir-8547", "X25519MLKEM768", "ML-DSA-65"),
        ("cnsa-2.0", "ML-KEM-1024", "ML-DSA-87"),
        ("bsi", "SecP256r1MLKEM768", "MLDSA65-ECDSA-P384"),
        ("asd", "ML-KEM-1024", "ML-DSA-87"),
    ],
)
def test_first_choices(policy, kex, auth):
    found = assessor(policy).system(system("X25519", "RSA-2048", use="tls"))
    assert [each.algorithm for each in found.recommendations] == [kex, auth]
    first = ":".join(dict.fromkeys([kex.replace("-", ""), "X25519MLKEM768"]))
    assert found.recommendations[0].configuration.startswith(f"Groups = *{first}/*X25519:P-256")


def test_every_replacement_would_make_the_system_ready_under_its_policy():
    for policy in built_in():
        judge = assessor(policy.name)
        offered = judge.replacements(system("X25519", "RSA-2048", use="firmware_signing"))
        assert {each.role for each in offered} == {"key_exchange", "authentication"}
        for each in offered:
            after = judge.system(system(each.algorithm, each.algorithm, use="firmware_signing"))
            assert getattr(after, each.role).state == "ready"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'name = "a"\ntitle = "A"', "checked: Field required"),
        (b"name = ", "not valid TOML"),
        pytest.param(b"a = " + b"[" * 20_000, "nested deeper", id="deep"),
        pytest.param(b"#" * 70_000, "limited to 64 KiB", id="large"),
    ],
)
def test_a_bad_policy_file_is_refused(data, message):
    with pytest.raises(InputError, match=f"ours.toml: .*{message}"):
        read_policy("ours.toml", data)


def test_a_wait_that_brings_exposure_is_a_blocker_even_within_the_deadline():
    facts = {"secrecy_years": 2, "migration_years": 2, "vendor_date": date(2033, 1, 1)}
    blockers = assessor().system(system("X25519", "Ed25519", **facts)).roadmap.blockers
    assert blockers[-1] == "Because of that wait, it ends 1.5 years after it is due."
