"""A price is that of the system's own software, protocol and kind of handshake."""

import numpy as np
import pytest

from pqlab.tables.readiness import print_assessment
from pqlab_core.errors import InputError
from pqlab_core.host import Build
from pqlab_core.readiness.pricing import needs
from pqlab_core.readiness.pricing.evidence import Archive, Installed
from pqlab_core.readiness.readers import read
from pqlab_core.readiness.software import Release, read_software
from pqlab_core.ssh.row import SshRow
from pqlab_core.tls.row import Provider
from tests.readiness.support import assessor, handshake_row, system
from tests.readiness.test_pricing import (
    HYBRID,
    MONTHLY_GB,
    TODAY,
    WHERE,
    archive,
    operations,
    outcomes,
    portal,
)
from tests.support.handshakes import handshake_rows
from tests.support.rows import timed_row

KEM = "X25519MLKEM768"


def on(stack, version, *rows, library="OpenSSL"):
    build = Build(library=library, version=version, sha256=version)
    used = Provider(
        side="server", algorithm="X25519", implementation=stack, code_path="c", build=build
    )
    fields = {"stack": stack, "server_stack": stack, "providers": [used]}
    return [row.model_copy(update=fields) for row in rows]


def pair(added_ms, **fields):
    """Today's row, and the hybrid's."""
    today = handshake_row("X25519", "ML-DSA-65", 50, **fields)
    return today, handshake_row(KEM, "ML-DSA-65", 50 + added_ms, size=3000, cpu_ms=0.5, **fields)


STACKS = [*pair(1), *on("openssl-bundled", "3.6.3", *pair(2)), *on("ours", "3.5.1", *pair(3))]


@pytest.mark.parametrize(
    ("text", "product", "library"),
    [
        ("nginx 1.28 on OpenSSL 3.5", "nginx 1.28", "OpenSSL 3.5"),
        ("Apache/2.4.62 (Debian) OpenSSL/3.0.15", "Apache 2.4.62", "OpenSSL 3.0.15"),
        ("OpenSSH_9.6p1 Ubuntu-3", "OpenSSH 9.6", "None"),
        ("Apache Tomcat 10 on OpenJDK 21", "Java 21", "None"),
        ("Apache Tomcat/10.1", "Java", "None"),
        ("Tomcat 10 on OpenSSL 3.5", "None", "OpenSSL 3.5"),
        ("Google Front End", "None", "None"),
    ],
)
def test_software_is_read_as_people_and_servers_write_it(text, product, library):
    found = read_software(text)
    assert (str(found.product), str(found.library)) == (product, library)


@pytest.mark.parametrize(
    ("software", "added_ms", "outcome"),
    [
        ("nginx 1.28 on OpenSSL 3.5", 3, "within"),
        ("OpenSSL 3.6.0", 2, "within"),
        ("rustls", 1, "within"),
        ("nginx on OpenSSL 3.0", 2, "unknown"),
        ("nginx", 2, "unknown"),
        ("Java 21", 2, "unknown"),
        (None, 2, "unknown"),
    ],
)
def test_its_own_stack_prices_it_and_a_stand_in_can_only_fail_a_budget(software, added_ms, outcome):
    judge = assessor(archive=archive(*STACKS))
    cost = judge.system(portal(software=software, latency_budget_ms=9, bytes_budget=9000)).cost
    assert cost.median_ns.value == pytest.approx(added_ms * 1e6)
    assert outcomes(cost) == {"latency": outcome, "bytes": outcome}
    assert ("OpenSSL 3.6.3 stands in" in (cost.stand_in or "")) == (outcome == "unknown")
    tight = judge.system(portal(software=software, latency_budget_ms=0.5)).cost
    assert outcomes(tight) == {"latency": "over"}


def test_the_run_that_is_offered_is_on_the_best_stack_that_both_machines_have():
    found, able = archive(*pair(1)), frozenset(("X25519", KEM, "SecP256r1MLKEM768", "ML-DSA-65"))
    both = {"openssl-bundled": Installed(Release("OpenSSL", (3, 6, 3)), able)}
    both |= {"ours": Installed(Release("OpenSSL", (3, 5, 1)), able)}
    both |= {"openssl": Installed(Release("OpenSSL", (3, 0, 2)), frozenset(["X25519"]))}
    found.installed = {
        "pi": both,
        "xeon": both | {"new": Installed(Release("OpenSSL", (4, 0)), able)},
    }

    def stack_for(software):
        pricing = assessor(archive=found).pricing(portal(software=software))
        return [need.spec.stacks for need in needs.runs_for([pricing.total])]

    assert stack_for("OpenSSL 3.5") == [["ours"]]
    assert stack_for("OpenSSL 3.0") == stack_for("OpenSSL 4.0") == [["openssl-bundled"]]
    assert stack_for("rustls") == []


def test_resumed_handshakes_are_measured_on_the_stack_of_the_full_ones():
    found, today = archive(*pair(1)), frozenset(("X25519", "ECDSA-P256"))
    able = today | {KEM, "SecP256r1MLKEM768", "ML-DSA-65", "ML-DSA-87"}
    stacks = {"openssl-bundled": Installed(Release("OpenSSL", (3, 6, 3)), able)}
    stacks |= {"openssl": Installed(Release("OpenSSL", (3, 0, 2)), today)}
    found.installed = {"pi": stacks, "xeon": stacks}
    site = system("X25519", "ECDSA-P256", use="tls", software="OpenSSL 3.0", **WHERE)
    pricing = assessor(archive=found).pricing(site.model_copy(update={"resumption_share": 0.6}))
    runs = needs.runs_for(needs.shortlist(pricing))
    assert [each.spec.stacks for each in runs] == [["openssl-bundled"]] * 2


def test_no_difference_is_taken_from_two_stacks_or_two_libraries():
    mixed = archive(TODAY, *on("openssl-bundled", "3.6.3", HYBRID))
    assert assessor(archive=mixed).system(portal()).cost.median_ns.value is None
    rows = [*operations("RSA-2048", 900, "OpenSSL"), *operations("ML-DSA-65", 100, "liboqs")]
    tokens = system(None, "RSA-2048", use="token_signing", **WHERE)
    apart = archive(*rows, client="xeon", into=archive(*rows))
    assert assessor(archive=apart).system(tokens).cost.server_cpu_ns.value is None
    for machine in ("pi", "xeon"):
        archive(*operations("ML-DSA-65", 1000, "OpenSSL"), client=machine, into=apart)
    assert assessor(archive=apart).system(tokens).cost.server_cpu_ns.value == 100_000


@pytest.mark.parametrize(
    ("facts", "added_ms"),
    [
        ({}, 1),
        ({"use": "core_and_roaming"}, 70),
        ({"mutual": True}, 70),
        ({"use": "core_and_roaming", "mutual": False}, 1),
        ({"use": "quic"}, 50),
    ],
)
def test_mutual_tls_and_quic_take_rows_of_their_own_kind(facts, added_ms):
    rows = archive(*pair(1), *pair(70, mutual=True), *pair(50, transport="quic"))
    cost = assessor(archive=rows).system(portal(**facts)).cost
    assert (cost.median_ns.value, cost.median_ns.evidence) == (
        pytest.approx(added_ms * 1e6),
        "measured",
    )


def test_unmeasured_mutual_tls_counts_a_chain_at_each_end():
    found = assessor().system(system("X25519", "ECDSA-P256", use="core_and_roaming"))
    assert found.cost.wire_bytes.value == pytest.approx(29_200, rel=0.01)


def test_ssh_gets_its_own_names_and_rows():
    bastion = system(
        "curve25519-sha256", "ssh-ed25519", use="ssh", software="OpenSSH 10.5", **WHERE
    )
    names = ["mlkem768x25519-sha256", "ssh-mldsa44-ed25519@openssh.com"]
    judge = assessor(archive=archive(*STACKS))
    assert [each.algorithm for each in judge.system(bastion).recommendations] == names
    assert judge.system(bastion).cost.median_ns.value is None
    [need] = needs.runs_for([judge.pricing(bastion).total])
    assert (need.spec.kex[1], need.spec.host_keys[1]) == tuple(names)
    rows = [handshake_row("curve25519-sha256", "ssh-ed25519", 200), handshake_row(*names, 204)]
    rows = on("openssh", "10.5p1", *rows, library="OpenSSH")
    measured = (SshRow(**dict(row) | {"workload": "ssh", "chain": []}) for row in rows)
    cost = assessor(archive=archive(*measured)).system(bastion).cost
    assert (cost.median_ns.value, cost.stand_in) == (pytest.approx(4e6), None)


def test_resumed_handshakes_lower_the_average_but_not_what_a_budget_must_hold():
    today = handshake_row("X25519", "ECDSA-P256", 50, size=1000, cpu_ms=0.2)
    full = handshake_row(KEM, "ML-DSA-65", 100, size=16_000, cpu_ms=1.2)
    resumed = [
        handshake_row(kex, "ECDSA-P256", ms, size=size, cpu_ms=cpu, resumption=True)
        for kex, ms, size, cpu in (("X25519", 50, 500, 0.1), (KEM, 52, 2500, 0.2))
    ]
    facts = {"resumption_share": 0.8, "daily_handshakes": 1000, "software": "rustls"} | WHERE
    shop = system("X25519", "ECDSA-P256", use="tls", **facts)
    judge = assessor(archive=archive(today, full))
    assert [n.spec.resumption for n in needs.runs_for([judge.pricing(shop).total])] == [True]
    judge = assessor(archive=archive(today, full, *resumed))
    cost = judge.system(shop).cost
    figures = (cost.wire_bytes, cost.server_cpu_ns, cost.median_ns, cost.p95_ns)
    assert [each.value for each in figures] == pytest.approx([4600, 0.28e6, 2e6, 50e6])
    limited = judge.system(shop.model_copy(update={"bytes_budget": 5000}))
    assert outcomes(limited.cost) == {"bytes": "over"}


@pytest.mark.parametrize("policy", ["nist-ir-8547", "cnsa-2.0", "asd", "bsi"])
def test_ikev2_adds_ml_kem_and_its_round_trip_before_anything_is_measured(policy):
    facts = {"use": "ipsec_backhaul", "link": "satellite", "latency_budget_ms": 100}
    judge, gateway = assessor(policy), system("ECDH-P384", "RSA-3072", **facts)
    exchanges = [each for each in judge.replacements(gateway) if each.role == "key_exchange"]
    assert all(each.algorithm.startswith("ECDH-P384+ML-KEM") for each in exchanges)
    kex, found = exchanges[0], judge.system(gateway)
    assert 600e6 < kex.cost.median_ns.value < 610e6
    assert outcomes(found.cost) == {"latency": "over"}
    assert any("3 round trips in place of 2" in note for note in found.cost.notes)


def test_ikev2_counts_fragments_and_the_wait_for_a_lost_one():
    def cost(link):
        return assessor().system(system("X25519", "ECDSA-P256", use="vpn", link=link)).cost

    clean, lossy = cost("ideal"), cost("lte")
    # ML-KEM-768's key and ciphertext, and a certificate and a signature of ML-DSA-65 each way.
    content = 1184 + 1088 + 2 * (1952 + 2 * 3309 - 65 - 2 * 72)
    # Three fragments of IKE_INTERMEDIATE, and eight of IKE_AUTH each way in place of one.
    assert clean.wire_bytes.value == content + 17 * 65 + 2 * 8 + 2 * 16
    # At 0.5%, one of 21 packets is lost in 10% of setups, and one of 4 in 2%.
    assert lossy.p95_ns.value - lossy.median_ns.value == pytest.approx(4e9)


def test_ikev2_is_billed_for_headers_and_for_every_exchange_that_is_repeated():
    def monthly(link):
        found = assessor().system(
            system("X25519", "ECDSA-P256", use="vpn", link=link, daily_handshakes=1)
        )
        return found.cost.wire_bytes.value, found.fleet.monthly_bytes.value / 30.4375

    (size, clean), (_, lossy) = monthly("ideal"), monthly("lte")
    assert clean == pytest.approx(size + 17 * 28)
    # IKE_AUTH has most of the bytes, and loses one of its 16 fragments in 7.7% of setups.
    assert lossy / clean == pytest.approx(1.075, abs=0.005)


def test_suci_sends_one_larger_message_and_takes_no_round_trip():
    cost = assessor().system(system("ECIES Profile B", use="suci", link="nb-iot")).cost
    assert cost.wire_bytes.value == 1088 + 32 - 33
    assert cost.median_ns.value == pytest.approx(1087 * 8 / 60_000 * 1e9)


def test_cpu_cores_and_money_carry_intervals():
    noise = np.random.default_rng(1).lognormal(0, 0.05, (2, 1000))
    rows = handshake_rows(noise, sig=["ML-DSA-65"], server_cpu_ms=[0.4, 0.25])
    for row in rows:
        scatter = np.linspace(0.9, 1.1, len(row.by_repetition["server_cpu_ns"]))[
            :: row.position * 2 - 1
        ]
        row.by_repetition["server_cpu_ns"] = list(row.server_cpu_ns * scatter)
    facts = {"peak_handshakes": 10_000, "price_per_core_month": 20, "currency": "eur"}
    found = assessor(archive=archive(*rows)).system(portal(link="ideal", **facts))
    low, high = found.cost.server_cpu_ns.ci95
    assert found.cost.peak_cores.ci95 == pytest.approx((low / 1e5, high / 1e5))
    assert found.fleet.monthly_money.ci95 == pytest.approx((low / 5e3, high / 5e3))
    assert found.fleet.monthly_money.text.startswith("+30.00 EUR ± ")

    varied = [
        timed_row(name, operation, "liboqs", [ns * 0.9, ns, ns * 1.1])
        for name, ns in (("RSA-2048", 9e5), ("ML-DSA-65", 1e5))
        for operation in ("sign", "verify")
    ]
    lab = archive(*varied, server="pi", into=Archive(machines=["pi"]))
    saved = assessor(archive=lab).system(system(None, "RSA-2048", use="token_signing")).cost
    assert saved.server_cpu_ns.ci95[0] < -8e5 < saved.server_cpu_ns.ci95[1] < 0


def test_a_total_keeps_every_known_part_by_currency_and_names_what_is_missing():
    prices = {"price_per_gb": 2, "price_per_core_month": 10, "daily_handshakes": 10**6}
    systems = [
        portal(name="No peak", currency="EUR", **prices),
        portal(name="Whole", currency="EUR", peak_handshakes=1000, **prices),
        portal(name="Abroad", currency="USD", peak_handshakes=1000, **prices),
        portal(name="Blank"),
    ]
    summary = assessor(archive=archive(TODAY, HYBRID)).portfolio(systems).summary
    money = {each.currency: each for each in summary.totals if each.what == "monthly_money"}
    assert money["EUR"].price.value == pytest.approx(2 * 2 * MONTHLY_GB + 3)
    assert money["USD"].price.value == pytest.approx(2 * MONTHLY_GB + 3)
    [point] = [each for each in summary.points if each.startswith("The estimated change")]
    assert "+266 EUR" in point and "+135 USD" in point
    assert "cost of Blank" in point and "the cost of cores for No peak" in point


@pytest.mark.parametrize(
    ("cells", "shares"),
    [("80%;1 %", [0.8, 0.01]), ("0,8;1", [0.8, 1]), ("80;1", [0.8, 0.01]), ("0;12,5", [0, 0.125])],
)
def test_a_resumption_share_is_a_fraction_or_a_percentage(cells, shares):
    rows = (f"S{at};Yes;{cell}" for at, cell in enumerate(cells.split(";")))
    found = read("a.csv", "\n".join(["Name;mTLS;Resumption share", *rows]).encode()).systems
    assert [each.resumption_share for each in found] == pytest.approx(shares)
    assert [each.mutual for each in found] == [True, True]


def test_a_price_may_name_its_currency_but_not_another():
    head = "Name,Price per GB,Price per core-month,Currency\n"
    found = read("a.csv", f"{head}A,€0.05,30,\nB,$1,,cad\nC,1,2,".encode()).systems
    assert [each.currency for each in found] == ["EUR", "CAD", None]
    with pytest.raises(
        InputError, match=r"column C .* is in GBP, but the system's currency is 'EUR'"
    ):
        read("a.csv", f"{head}A,€0.05,£30,".encode())


def test_a_server_that_offers_the_hybrid_is_priced_for_the_peers_that_lack_it():
    both = system("X25519MLKEM768, X25519", "ECDSA-P256", use="tls", **WHERE)
    notes = assessor(archive=archive(TODAY, HYBRID)).system(both).cost.notes
    assert any("a peer that still uses X25519" in note for note in notes)


@pytest.mark.parametrize(("exposure", "kex"), [("internal", "ML-KEM-512"), ("internet", KEM)])
def test_no_budget_moves_a_public_site_off_the_group_that_browsers_offer(exposure, kex):
    today = handshake_row("X25519", "ECDSA-P256", 50, size=1000)
    small = handshake_row("ML-KEM-512", "ML-DSA-44", 50, size=12_100)
    facts = {"bytes_budget": 11_150, "software": "rustls", "exposure": exposure} | WHERE
    site = system("X25519", "ECDSA-P256", use="tls", **facts)
    found = assessor(archive=archive(today, small)).system(site)
    assert found.recommendations[0].algorithm == kex


@pytest.mark.parametrize(("software", "count"), [("OpenSSL 3.5", 0), ("OpenSSL 4.0", 2)])
def test_the_terminal_says_which_figures_are_a_stand_ins(software, count, capsys):
    print_assessment(assessor(archive=archive(*STACKS)).portfolio([portal(software=software)]))
    row = next(each for each in capsys.readouterr().out.split("\n") if each.startswith("Portal"))
    assert (row.count("(measured"), row.count("on a stand-in")) == (2, count)


def test_ikev2_counts_from_the_group_that_the_gateway_has():
    first, *_ = assessor().replacements(system("modp2048", "RSA-3072", use="vpn"))
    assert (first.algorithm, first.replaces) == ("DH-2048+ML-KEM-768", "DH-2048")
