"""Which two handshakes a price comes from, and what is known of its error."""

import re

import numpy as np
import pytest

from pqlab_core.host import Build
from pqlab_core.readiness.exports import export
from pqlab_core.readiness.pricing import needs
from pqlab_core.readiness.pricing.evidence import Archive
from pqlab_core.readiness.pricing.rows import Origin, add_row
from pqlab_core.tls.comparisons import ratio_of
from pqlab_core.tls.row import Provider
from tests.readiness.support import assessor, system
from tests.support.handshakes import HYBRID, as_method_1, handshake_rows

# Each repetition is on a faster or a slower spell of the machine.
DRIFT = np.repeat([1, 1.4, 0.8, 1.2, 0.9, 1.5, 1, 0.7, 1.1, 1.3], 100)


def job(*times_ms, kex=(HYBRID, "X25519"), count=1000, drift=DRIFT, **fields):
    noise = np.random.default_rng(1).lognormal(0, 0.02, (len(times_ms), count))
    times = [time * drift[:count] * own for time, own in zip(times_ms, noise, strict=True)]
    return handshake_rows(times, kex=list(kex), **{"sig": ["ML-DSA-65"]} | fields)


def steady(*times_ms, **fields):
    return job(*times_ms, drift=np.ones(1000), **fields)


def judge_of(*jobs):
    """The newest job comes first."""
    archive = Archive(machines=["lab"])
    for number, rows in enumerate(jobs):
        for row in rows:
            add_row(archive, row, Origin("lab", "lab", number, number))
    return assessor(archive=archive)


def portal(link="ideal", **facts):
    where = {"client_machine": "lab", "server_machine": "lab", "link": link}
    return system("X25519", "ML-DSA-65", use="tls", software="rustls", **where, **facts)


def cost_of(*jobs, **facts):
    ranked = judge_of(*jobs).replacements(portal(**facts))
    return next(each.cost for each in ranked if each.algorithm == HYBRID)


def is_asked_again(*jobs):
    pricing = judge_of(*jobs).pricing(portal())
    if not pricing.total.wanted:
        return False
    [need] = needs.runs_for(needs.shortlist(pricing))
    [scenario] = need.spec.scenarios()
    return {("X25519", "ML-DSA-65"), (HYBRID, "ML-DSA-65")} <= {(c.kex, c.sig) for c in scenario}


def says(cost, words):
    return any(words in note for note in cost.notes)


def test_a_price_is_the_runs_own_paired_difference_and_counts_the_key_share():
    rows = job(1.1, 1, hello_ms=[0.3, 0.1], server_cpu_ms=[0.4, 0.25])
    cost = cost_of(rows)
    for price, found in (
        (cost.median_ns, ratio_of(*rows, "full_handshake")),
        (cost.p95_ns, ratio_of(*rows, "full_handshake", "p95")),
        (cost.server_cpu_ns, ratio_of(*rows, "server_cpu")),
    ):
        assert (price.value, price.ci95) == (found.difference_ns, found.difference_ci95_ns)
    assert cost.median_ns.value == pytest.approx(0.306e6, rel=0.02)
    assert re.fullmatch(r"\+3\d\d µs ± \d\d\.\d µs", cost.median_ns.text)
    assert cost.server_cpu_ns.text == "+150 µs"
    assert says(cost, "from making the key share") and says(cost, "alternated in one run")
    assert not is_asked_again(rows)


def test_a_pair_is_preferred_to_newer_rows_that_were_measured_apart():
    cost = cost_of(steady(5, kex=[HYBRID]), steady(2, kex=["X25519"]), steady(1.1, 1))
    assert cost.median_ns.value == pytest.approx(0.1e6, rel=0.05)
    assert {each.run_id for each in cost.median_ns.citations} == {2}
    assert not cost.median_ns.within_margin


def test_an_older_pair_does_not_hide_newer_failures():
    [failing] = steady(5, kex=[HYBRID])
    failing.attempted += 7
    [check] = cost_of([failing], steady(1.1, 1), latency_budget_ms=100).budgets
    assert (check.outcome, check.reason[:10]) == ("over", "7 of 1,007")


def test_rows_measured_apart_are_widened_and_a_paired_run_is_offered():
    jobs = steady(1.1, kex=[HYBRID]), steady(1, kex=["X25519"])
    cost = cost_of(*jobs)
    assert cost.median_ns.within_margin and says(cost, "measured separately")
    assert is_asked_again(*jobs)


def test_released_rows_give_a_price_by_their_own_clock_until_there_are_new_ones():
    released = [as_method_1(row) for row in steady(3, 1, hello_ms=[5, 0.1])]
    cost = cost_of(released)
    assert cost.median_ns.value == pytest.approx(2e6, rel=0.01)
    assert says(cost, "from ClientHello") and says(cost, "method 1")
    assert is_asked_again(released)
    report = export("html", judge_of(released), [portal()]).decode()
    assert "measured, method 1" in report and "Measure them again" in report

    renewed = cost_of(released, steady(1.5, 1))
    assert renewed.median_ns.value == pytest.approx(0.5e6, rel=0.01)
    assert not says(renewed, "method 1")


def on_build(row, sha256):
    build = Build(library="liboqs", version="0.13.0", sha256=sha256)
    used = {"side": "server", "implementation": "liboqs", "code_path": "avx2", "build": build}
    return row.model_copy(update={"providers": [Provider(algorithm="ML-DSA-65", **used)]})


@pytest.mark.parametrize(
    "unlike",
    [
        lambda new, old: (new, as_method_1(old)),
        lambda new, old: (as_method_1(new), old),
        lambda new, old: (new.model_copy(update={"implementation": "openssl"}), old),
        lambda new, old: (on_build(new, "a"), on_build(old, "b")),
    ],
    ids=["older baseline", "older replacement", "library", "build"],
)
def test_no_difference_is_taken_across_methods_or_libraries(unlike):
    rows = unlike(*steady(1.1, 1))
    cost = cost_of(rows)
    assert (cost.median_ns.value, cost.server_cpu_ns.value) == (None, None)
    assert "different methods or on different libraries" in cost.median_ns.missing
    assert is_asked_again(rows)


def test_a_named_library_is_set_against_itself_and_the_reference_code_is_passed_over():
    rows = steady(9, 2.5, 5, 2, implementations=["liboqs-ref", "aws-lc"])
    cost = cost_of(rows)
    assert cost.median_ns.value == pytest.approx(0.5e6, rel=0.02)
    assert says(cost, "on aws-lc minus X25519 + ML-DSA-65 on aws-lc")


def test_a_budget_within_the_interval_of_p95_is_too_close_to_call():
    # The link's delay makes this difference, so the machine's drift has no part in it.
    rows = steady(60, 50, links=["lte"], server_cpu_ms=[0.2, 0.2])
    low, high = cost_of(rows, link="lte").p95_ns.ci95
    budgets = (0.99 * low, 1.01 * low, 0.99 * high, 1.01 * high)
    found = [cost_of(rows, link="lte", latency_budget_ms=each / 1e6) for each in budgets]
    assert [each.budgets[0].outcome for each in found] == ["over", "unknown", "unknown", "within"]


@pytest.mark.parametrize(("added_ms", "between"), [(1.19, "unknown"), (1.65, "over")])
def test_a_fast_run_does_not_pass_a_budget_that_a_slow_run_would_fail(added_ms, between):
    rows = steady(1 + added_ms, 1)
    found = [cost_of(rows, latency_budget_ms=ms).budgets[0].outcome for ms in (0.7, 1.4, 2.7)]
    assert found == ["over", between, "within"]


@pytest.mark.parametrize(
    ("link", "count", "reason"), [("ideal", 20, "too few"), ("lte", 200, "takes 1,000")]
)
def test_a_p95_from_too_few_handshakes_can_fail_a_budget_but_not_pass_one(link, count, reason):
    rows = steady(60, 50, count=count, links=[link])
    [generous], [tight] = (cost_of(rows, link=link, latency_budget_ms=ms).budgets for ms in (99, 1))
    assert (generous.outcome, tight.outcome) == ("unknown", "over")
    assert reason in generous.reason


def test_a_margin_is_in_its_figures_unit_and_says_when_it_takes_in_zero():
    median = cost_of(steady(10.5, kex=[HYBRID]), steady(10, kex=["X25519"])).median_ns
    assert re.fullmatch(r"\+\d{3} µs ± \d,\d{3} µs", median.text) and median.within_margin


def test_a_lopsided_interval_is_written_out():
    stepped = np.where(np.arange(1000) % 25 == 0, 260, 60) + np.arange(1000) % 7 / 10
    rows = handshake_rows([stepped, 50 + np.arange(1000) % 7 / 10], sig=["ML-DSA-65"])
    assert re.fullmatch(r"\+10\.0 ms \(.* ms to \+\d{3} ms\)", cost_of(rows).p95_ns.text)
