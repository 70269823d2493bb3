import pytest

from pqlab_core.catalog import ALGORITHMS
from pqlab_core.host import Build
from pqlab_core.readiness.exports import export
from pqlab_core.readiness.pricing import needs
from pqlab_core.readiness.pricing.evidence import Archive
from pqlab_core.readiness.pricing.rows import Origin, add_row
from pqlab_core.resource_use import DeviceUse, Energy, Telemetry
from tests.readiness.support import assessor, handshake_row, system
from tests.support.rows import timed_row

WHERE = {"client_machine": "pi", "server_machine": "xeon", "link": "lte"}
TODAY = handshake_row("X25519", "ML-DSA-65", 50, 60)
HYBRID = handshake_row("X25519MLKEM768", "ML-DSA-65", 52, 70, size=3000, cpu_ms=0.5)
# A million times 2,000 B a day. Each 1,376 B segment and its acknowledgement have 52 B of headers,
# and 0.5% of packets are sent again.
MONTHLY_GB = 60.875 * (1376 + 2 * 52) / 1376 / 0.995


def archive(*rows, client="pi", server="xeon", into=None):
    found = into or Archive(machines=["pi", "xeon"])
    for number, row in enumerate(rows, 1):
        add_row(found, row, Origin(client, server, "job", 7, number))
    return found


def portal(**facts):
    return system("X25519", "ML-DSA-65", **{"use": "tls", "software": "rustls"} | WHERE | facts)


def operations(algorithm, microseconds, library="liboqs"):
    names = ALGORITHMS[algorithm].operations
    rows = [timed_row(algorithm, name, library, [microseconds * 1000]) for name in names]
    build = Build(library=library, version="1.0", sha256="a")
    return [row.model_copy(update={"build": build}) for row in rows]


def outcomes(cost):
    return {each.budget: each.outcome for each in cost.budgets}


def test_tls_costs_the_difference_of_two_measured_handshakes():
    facts = {
        "latency_budget_ms": 15,
        "bytes_budget": 2000,
        "energy_budget_mj": 1,
        "server_cores": 4,
    }
    fleet = {"peak_handshakes": 1000, "daily_handshakes": 10**6, "devices": 80_000}
    prices = {"price_per_gb": 2, "price_per_core_month": 10}
    found = assessor(archive=archive(TODAY, HYBRID)).system(portal(**facts, **fleet, **prices))
    cost = found.cost
    assert (cost.median_ns.value, cost.p95_ns.text, cost.wire_bytes.value) == (
        pytest.approx(2e6),
        "+10.0 ms",
        2000,
    )
    assert [(each.run_id, each.measurement_id) for each in cost.p95_ns.citations] == [
        (7, 2),
        (7, 1),
    ]
    assert (cost.p95_ns.evidence, cost.peak_cores.evidence) == ("measured", "estimated")
    assert cost.peak_cores.value == pytest.approx(0.3)
    assert cost.energy_mj.value is None and "pi" in cost.energy_mj.missing
    assert outcomes(cost) == {
        "latency": "within",
        "bytes": "within",
        "cores": "within",
        "energy": "unknown",
    }
    assert found.fleet.monthly_bytes.value == pytest.approx(MONTHLY_GB * 1e9)
    assert found.fleet.server_cores.value == pytest.approx(0.5)
    assert found.fleet.reconnect_seconds.value == pytest.approx(10)
    assert found.fleet.monthly_money.value == pytest.approx(2 * MONTHLY_GB + 3)
    prices = found.fleet.model_dump(exclude={"currency"}).values()
    assert {price["evidence"] for price in prices} == {"estimated"}


@pytest.mark.parametrize(
    "others",
    [
        archive(TODAY, HYBRID, client="xeon"),
        archive(TODAY, HYBRID, server="pi"),
        archive(TODAY, handshake_row("X25519MLKEM768", "ML-DSA-65", 1, link="ideal")),
        archive(TODAY, HYBRID.model_copy(update={"concurrency": 4})),
        archive(TODAY, HYBRID.model_copy(update={"resumption": True})),
        archive(TODAY, HYBRID.model_copy(update={"chain": ["RSA-2048", "ML-DSA-65"]})),
    ],
)
def test_other_hardware_links_or_handshakes_price_nothing(others):
    judge = assessor(archive=others)
    cost = judge.system(portal(latency_budget_ms=1000)).cost
    assert cost.p95_ns.value is None and "has not been measured" in cost.p95_ns.missing
    assert (cost.wire_bytes.value, cost.wire_bytes.evidence) == (2272, "estimated")
    assert outcomes(cost) == {"latency": "unknown"}
    [need] = needs.runs_for(needs.shortlist(judge.pricing(portal())))
    assert need.spec.kex == ["X25519", "X25519MLKEM768", "SecP256r1MLKEM768"]
    assert len(need.spec.scenarios()) == 1
    assert (need.spec.sig, need.spec.links[0].name) == (["ML-DSA-65"], "lte")
    assert (need.machines, need.server_machine, need.spec.two_agents) == (["pi"], "xeon", True)


@pytest.mark.parametrize(
    "lost",
    [
        {"completed": 990, "timed_out": 10},
        {"status": "failed", "completed": 0, "timed_out": 1000, "full_handshake": None},
    ],
)
def test_timeouts_break_a_budget_and_move_the_choice(lost):
    other = handshake_row("ML-KEM-768", "ML-DSA-65", 51, 61)
    judge = assessor(archive=archive(TODAY, HYBRID.model_copy(update=lost), other))
    ranked = judge.replacements(portal(latency_budget_ms=10_000))
    assert ranked[0].algorithm == "ML-KEM-768"
    [advice] = judge.system(portal(latency_budget_ms=10_000)).recommendations
    assert advice.caveat == "X25519MLKEM768 would come first, but is over the latency budget."
    [check] = next(each for each in ranked if each.algorithm == "X25519MLKEM768").cost.budgets
    assert check.outcome == "over"
    assert f"{lost['timed_out']:,} of 1,000 handshakes timed out" in check.reason


def test_other_uses_are_estimated_from_primitives_and_never_from_tls():
    suci = system("X25519", use="suci", **WHERE)
    only_tls = archive(
        TODAY,
        HYBRID,
        handshake_row("X25519", "ECDSA-P256", 1),
        handshake_row("X25519MLKEM768", "ECDSA-P256", 2),
    )
    unmeasured = assessor(archive=only_tls).system(suci).cost
    assert (unmeasured.server_cpu_ns.value, unmeasured.median_ns.leaves_out) == (None, "CPU time")
    [need] = needs.runs_for(needs.shortlist(assessor(archive=only_tls).pricing(suci)))
    assert (need.spec.workload, need.machines) == ("primitives", ["pi", "xeon"])

    rows = [
        *operations("X25519", 9999, "cryptography"),
        *operations("X25519", 100),
        *operations("X25519MLKEM768", 300),
    ]
    archive(*rows, into=only_tls)
    archive(
        *operations("X25519", 10), *operations("X25519MLKEM768", 40), client="xeon", into=only_tls
    )
    median = assessor(archive=only_tls).system(suci).cost.median_ns
    # One encapsulation, one decapsulation, and 1,088 more bytes at 10 Mbit/s.
    assert median.value == pytest.approx(200_000 + 30_000 + 870_400)
    assert median.evidence == "estimated"


def test_a_stand_in_machine_gives_a_figure_but_passes_no_budget():
    alone = archive(TODAY, HYBRID, server="pi", into=Archive(machines=["pi"]))
    unnamed = portal(client_machine=None, server_machine=None, latency_budget_ms=100)
    cost = assessor(archive=alone).system(unnamed).cost
    assert (cost.p95_ns.value, outcomes(cost)) == (10e6, {"latency": "unknown"})
    assert (
        "names no client machine" in assessor(archive=archive()).system(unnamed).cost.p95_ns.missing
    )


@pytest.mark.parametrize(
    ("budget", "signature", "blockers"),
    [(16_000, "ML-DSA-65", 0), (15_000, "ML-DSA-44", 0), (5000, "ML-DSA-65", 1)],
)
def test_the_whole_handshake_decides_what_fits(budget, signature, blockers):
    found = assessor().system(system("X25519", "ECDSA-P256", use="tls", bytes_budget=budget))
    assert [each.algorithm for each in found.recommendations] == ["X25519MLKEM768", signature]
    assert found.roadmap.blockers == ["The replacement is over the bytes budget."] * blockers
    assert (found.cost.wire_bytes.value > budget) == bool(blockers)


def test_an_unmeasured_choice_never_takes_the_place_of_one_that_is_over():
    judge, tight = assessor(archive=archive(TODAY, HYBRID)), portal(latency_budget_ms=5)
    found = judge.system(tight)
    [advice] = found.recommendations
    assert advice.algorithm == "X25519MLKEM768"
    assert advice.caveat == (
        "X25519MLKEM768 is over the latency budget. "
        "The next choice, ML-KEM-768, has not been measured."
    )
    assert found.roadmap.blockers == ["The replacement is over the latency budget."]
    [need] = needs.runs_for(needs.shortlist(judge.pricing(tight)))
    assert {"X25519", "ML-KEM-768"} <= set(need.spec.kex)


@pytest.mark.parametrize(("today", "hybrid", "outcome"), [(0, 1, "within"), (350, 50, "unknown")])
def test_failures_count_against_a_budget_only_if_there_are_clearly_more(today, hybrid, outcome):
    rows = (
        row.model_copy(update={"completed": 1000 - lost, "timed_out": lost})
        for row, lost in ((TODAY, today), (HYBRID, hybrid))
    )
    found = assessor(archive=archive(*rows)).system(portal(latency_budget_ms=100))
    assert (outcomes(found.cost), found.roadmap.blockers) == ({"latency": outcome}, [])
    assert (
        f"{hybrid} of 1,000 handshakes timed out or failed, against {today}" in found.cost.notes[0]
    )


def test_a_row_with_only_a_mean_never_displaces_a_measured_one():
    imported = [row.model_copy(update={"median_ns": None}) for row in operations("X25519", 5)]
    found = archive(*imported, *operations("X25519", 100))
    assert found.operations["pi", "liboqs", "X25519", "encaps"].median_ns == 100_000


def with_energy(row, gross, net, evidence="measured"):
    facts = {"sensor": None, "leaves_out": "The radio.", "mean_watts": 1, "window_seconds": 1}
    energy = Energy(
        evidence=evidence,
        joules_per_operation=gross,
        net_joules_per_operation=net,
        operations=1,
        **facts,
    )
    server = DeviceUse(side="server", energy=energy.model_copy(update={"joules_per_operation": 99}))
    telemetry = Telemetry(sides=[server, DeviceUse(side="client", energy=energy)])
    return row.model_copy(update={"telemetry": telemetry})


@pytest.mark.parametrize(
    ("after", "millijoules", "evidence", "outcome"),
    [
        ((0.030, 0.004), 3, "measured", "within"),
        ((0.030, None), 10, "measured", "over"),
        ((0.030, None, "estimated"), 10, "estimated", "over"),
    ],
)
def test_energy_is_the_clients_and_never_mixes_net_with_gross(
    after, millijoules, evidence, outcome
):
    rows = with_energy(TODAY, 0.020, 0.001), with_energy(HYBRID, *after)
    ranked = assessor(archive=archive(*rows)).replacements(portal(energy_budget_mj=5))
    [cost] = [each.cost for each in ranked if each.algorithm == "X25519MLKEM768"]
    assert cost.energy_mj.value == pytest.approx(millijoules)
    assert (cost.energy_mj.evidence, outcomes(cost)) == (evidence, {"energy": outcome})


def gateways(*names, rsa_keygen=None):
    rows = [row for name in names for row in operations(name, 50)]
    rows = [row.model_copy(update={"p95_ns": 60_000}) for row in rows]
    if rsa_keygen:
        times = {"keygen": rsa_keygen, "encaps": 20_000, "decaps": 500_000}
        rows += [timed_row("RSA-2048", name, "aws-lc", [ns]) for name, ns in times.items()]
    return assessor(archive=archive(*rows, client="xeon", into=archive(*rows)))


def test_an_rsa_key_is_not_made_anew_for_each_exchange():
    device = system("RSA-2048", "ML-DSA-65", use="iot", **WHERE)
    quick, slow = (gateways("X25519MLKEM768", rsa_keygen=ns).system(device) for ns in (1, 10**8))
    assert quick.cost.median_ns.value == slow.cost.median_ns.value > 0


@pytest.mark.parametrize(("use", "outcome"), [("other", "unknown"), ("iot", "within")])
def test_an_estimate_says_when_tcp_would_add_a_round_trip(use, outcome):
    # Two ML-DSA-65 certificates outgrow ten segments. One at each end does not.
    judge = gateways("X25519", "X25519MLKEM768", "ECDSA-P256", "ML-DSA-65")
    facts = {"use": use, "software": "liboqs 1.0", "latency_budget_ms": 15, "link": "5g"}
    cost = judge.system(system("X25519", "ECDSA-P256", **WHERE | facts)).cost
    assert outcomes(cost) == {"latency": outcome}
    assert ("about 20.0 ms" in (cost.caution or "")) == (use == "other")


@pytest.mark.parametrize(("budget", "outcome"), [(30, "over"), (500, "unknown"), (1100, "within")])
def test_an_estimate_counts_lost_packets_and_passes_only_with_room_for_a_timeout(budget, outcome):
    judge = gateways("X25519", "X25519MLKEM768", "ECDSA-P256", "ML-DSA-65")
    facts = {"use": "iot", "software": "liboqs 1.0", "latency_budget_ms": budget}
    cost = judge.system(system("X25519", "ECDSA-P256", **facts, **WHERE)).cost
    # At 0.5%, one of 16 packets is lost in 8% of handshakes, and one of today's two in 1%.
    assert cost.p95_ns.value - cost.median_ns.value == pytest.approx(50e6)
    assert outcomes(cost) == {"latency": outcome}


@pytest.mark.parametrize(
    ("cores", "outcome"), [(0.3, "over"), (0.4, "over"), (0.7, "unknown"), (0.8, "within")]
)
def test_a_cores_budget_allows_for_drift_between_runs(cores, outcome):
    busy = portal(peak_handshakes=1000, server_cores=cores)
    assert outcomes(assessor(archive=archive(TODAY, HYBRID)).system(busy).cost) == {
        "cores": outcome
    }


def test_the_report_holds_the_fleet_its_cost_and_the_rows_behind_it():
    found = archive(TODAY, HYBRID)
    found.hardware["pi"] = "Cortex-A76"
    fleet = portal(devices=5000, daily_handshakes=120_000)
    report = export("html", assessor(archive=found), [fleet]).decode()
    decision, evidence = report.split("</section>")[0], report.partition("<h2>Evidence")[2]
    # 2,162 metered bytes and 0.3 ms, 120,000 times a day for 30.4375 days.
    for fact in ("Deploy X25519MLKEM768", "5,000 devices", "+7.9 GB", "+18.3 min"):
        assert fact in decision
    assert "+1.58 MB" in report and "10 Mbit/s up" in report
    assert all(fact in evidence for fact in ("Cortex-A76", "50.0 ms", "52.0 ms", "3,300"))


def test_code_from_a_source_folder_gives_no_price():
    rows = operations("ML-KEM-768", 10, library="mine")
    assert archive(*rows).operations
    build = Build(library="mine", version="1", sha256="a", source_sha256="b")
    assert not archive(*(row.model_copy(update={"build": build}) for row in rows)).operations
