"""The presets' claims on rows with scripted figures, including machines that CI does not have."""

import numpy as np
import pytest

from pqlab_core.measurement import NoiseWarning, RepetitionSummary
from pqlab_core.polymul.row import blank_row
from pqlab_core.resource_use import DeviceUse, Energy, Telemetry
from pqlab_core.stats import summarise
from pqlab_core.studies.claims import verdict_of
from pqlab_core.studies.evaluate import evaluate
from pqlab_core.studies.plan import plan
from pqlab_core.studies.presets import preset_text
from pqlab_core.studies.reader import read_study
from pqlab_core.studies.results import JobResult
from pqlab_core.tls.row import Emulation, TlsRow
from pqlab_core.tls.timing import timing_of
from tests.support.rows import observation, timed_row

KYBER = ("Kyber512", "Kyber768", "Kyber1024")
DRIFT = [1, 1.4, 0.8, 1.2, 0.9, 1.5, 1, 0.7, 1.1, 1.3]
JITTER = [1.01, 0.99] * 5


def report_of(name, rows_of, size="quick"):
    study = read_study(preset_text(name))
    jobs = {at: JobResult(rows_of(run.spec)) for at, run in enumerate(plan(study, size))}
    return evaluate(study, size, jobs)


def claim(report, words):
    [found] = [each for each in report.claims if words in each.statement]
    return found


def exhibit(report, words):
    return next(each for each in report.exhibits if words in each.title)


@pytest.mark.parametrize(
    ("interval", "verdict"),
    [
        ((5, 7), "holds"),
        ((4, 6), "unclear"),
        ((7, 8), "unclear"),
        ((1, 9), "unclear"),
        ((2, 4.4), "does_not_hold"),
        ((7.6, 9), "does_not_hold"),
    ],
)
def test_a_verdict_takes_the_whole_interval(interval, verdict):
    assert verdict_of(interval, 4.5, 7.5) == verdict


def speed_ups(factors, code_path="avx2"):
    vector = [1000 * drift for drift in DRIFT[: len(factors)]]
    reference = [time * factor for time, factor in zip(vector, factors, strict=True)]
    sides = [("liboqs", vector, code_path), ("liboqs-ref", reference, "portable")]
    rows = [
        row
        for name in KYBER
        for library, times, path in sides
        for row in observation(name, library, times, code_path=path).rows.values()
    ]
    return report_of("kyber-dilithium", lambda _: rows)


@pytest.mark.parametrize(
    ("factors", "verdict"),
    [
        ([6 * each for each in JITTER], "holds"),
        ([3 * each for each in JITTER], "does_not_hold"),
        ([3, 12] * 5, "unclear"),
        ([6, 6], "unclear"),
    ],
    ids=["six, under drift that pairing cancels", "three", "six but scattered", "no interval"],
)
def test_the_same_speed_up_is_judged_by_its_interval(factors, verdict):
    found = claim(speed_ups(factors), "AVX2 makes Kyber")
    assert found.verdict == verdict
    assert [check.published.value for check in found.checks] == [5.77, 5.91, 6.26]
    assert {check.published.evidence for check in found.checks} == {"published"}


def test_neon_fills_the_table_but_cannot_test_a_claim_about_avx2():
    report = speed_ups([2] * 10, "neon")
    found = claim(report, "AVX2 makes Kyber")
    assert (found.verdict, "ran neon" in found.because) == ("unmeasurable", True)
    total = exhibit(report, "Kyber's times").rows[3]
    assert total.label == "Kyber512, total"
    reference, vector, speed_up = (cell.ours.value for cell in total.cells)
    assert vector == pytest.approx(0.003 * 1.06, rel=0.01)
    assert reference / vector == pytest.approx(2) == speed_up


def five_cores(level_at):
    """Karatsuba takes 100 ns, and the pool as long at the load `level_at`."""

    def row(method, threads, load, cost):
        times = [cost * each for each in (JITTER if threads > 1 else [1] * 10)]
        figures = {"repetitions": timed_row("X25519", "keygen", "aws-lc", times).repetitions}
        return blank_row(method, 512, threads, load, 4).model_copy(
            update=figures | {"cost_ns": cost}
        )

    def rows(spec):
        return [
            each
            for load in spec.loads
            for each in (
                row("karatsuba", 1, load, 100),
                row("toom3-parallel", 5, load, 100 + (load - level_at) / 2),
            )
        ]

    return claim(report_of("toom-cook", rows), "512, Toom-Cook on five cores beats Karatsuba")


@pytest.mark.parametrize(
    ("level_at", "verdict", "load", "interval"),
    [
        (20, "holds", 25, (15, 25)),
        (35, "unclear", 45, (25, 45)),
        (65, "does_not_hold", 70, (60, 70)),
        (-20, "does_not_hold", 0, (0, 0)),
        (120, "does_not_hold", None, (90, 100)),
    ],
)
def test_five_cores_give_the_load_at_which_the_pool_loses(level_at, verdict, load, interval):
    found = five_cores(level_at)
    crossover = found.checks[1].ours
    assert (found.verdict, crossover.value, crossover.ci95) == (verdict, load, interval)


def tls_row(cell, milliseconds, count=None, **fields):
    count = count or cell.handshakes
    samples = [milliseconds * 1e6 * JITTER[index % 10] for index in range(count)]
    timing = timing_of(
        samples, [summarise(part) for part in np.array_split(samples, min(count, 4))]
    )
    return TlsRow(
        **{name: getattr(cell, name) for name in ("kex", "sig", "link", "concurrency")},
        **fields,
        status="ok",
        method_version=1,
        payload_bytes=cell.payload_bytes,
        attempted=count,
        completed=count,
        handshake=timing_of([1] * count, []),
        established=timing,
        download=timing,
    )


def with_energy(joules_of, side="server", evidence="measured", error_watts=0.01, spread=1.0):
    def row(cell):
        latency = cell.concurrency * (
            100 + 300 * ("SPHINCS" in cell.sig) + 30 * ("HQC" in cell.kex)
        )
        energy = Energy(
            evidence=evidence,
            sensor="PMIC",
            leaves_out="",
            joules_per_operation=joules_of(latency / cell.concurrency),
            net_joules_per_operation=1e-6,
            mean_watts=2,
            standard_error_watts=error_watts,
            readings=20,
            window_seconds=1,
            operations=10,
        )
        client = DeviceUse(side="client", energy=energy.model_copy(update={"mean_watts": 9}))
        sides = [*[client] * (side == "server"), DeviceUse(side=side, energy=energy)]
        repetitions = [RepetitionSummary(index=i, n=1, mean_ns=1, median_ns=1) for i in range(3)]
        rates = {"handshakes_per_second": [10 * spread**i for i in range(3)]}
        fields = {"repetitions": repetitions, "by_repetition": rates}
        return tls_row(cell, latency, telemetry=Telemetry(sides=sides), **fields)

    return report_of("tls-energy", lambda spec: [row(cell) for cell in spec.cells()])


def test_with_a_sensor_energy_is_the_servers_and_gross_and_its_claims_are_computed():
    report = with_energy(lambda latency: latency / 500)
    for words in ("Energy follows", "more to energy", "more to latency"):
        assert claim(report, words).verdict == "holds"
    assert claim(report, "twice the energy").verdict == "does_not_hold"
    cell = exhibit(report, "energy per connection").rows[0].cells[0]
    assert (cell.ours.text, cell.published.text) == ("200 mJ", "176 mJ")
    assert exhibit(report, "mean power").rows[0].cells[0].ours.text == "2,000 mW"

    falling = with_energy(lambda latency: 1 - latency / 500)
    assert claim(falling, "Energy follows").verdict == "does_not_hold"


def test_the_interval_of_an_energy_follows_the_power_readings_and_the_rate():
    def first_cell(error_watts, spread=1.0):
        report = with_energy(lambda latency: latency / 500, error_watts=error_watts, spread=spread)
        verdict = claim(report, "more to energy").verdict
        return exhibit(report, "energy per connection").rows[0].cells[0].ours.ci95, verdict

    # Student's t for 20 readings is 2.093, and the standard error is 40% of the power.
    assert first_cell(0.8) == (pytest.approx((86.6, 462), rel=0.01), "unclear")
    # For three repetitions it is 4.303, and the window's rate varies by 1% as theirs do.
    assert first_cell(0, spread=1.01) == (pytest.approx((191.6, 208.7), rel=0.001), "holds")
    assert first_cell(None) == (None, "unclear")


def test_energy_of_both_ends_says_so_and_an_estimate_tests_nothing():
    report = with_energy(lambda latency: latency / 500, "both_ends", "estimated")
    table = exhibit(report, "energy per connection")
    assert "both ends" in table.notes[0]
    assert table.rows[0].cells[0].ours.evidence == "estimated"
    found = claim(report, "Energy follows")
    assert (found.verdict, "estimate" in found.because) == ("unmeasurable", True)


@pytest.mark.parametrize(
    ("ratio", "count", "verdicts"),
    [
        (0.8, 1000, ["holds", "holds"]),
        (1.05, 1000, ["holds", "does_not_hold"]),
        (1.5, 1000, ["does_not_hold", "does_not_hold"]),
        (0.8, 100, ["unclear", "unclear"]),
    ],
)
def test_under_loss_a_verdict_takes_a_thousand_handshakes(ratio, count, verdicts):
    figures = dict.fromkeys(Emulation.model_fields, 0)

    def rows(spec):
        return [
            tls_row(cell, 400 * (1 if cell.kex == "X25519" else ratio), count, emulation=figures)
            for cell in spec.cells()
        ]

    report = report_of("web-response", rows)
    claims = [claim(report, f"handshakes are {words}") for words in ("under 10%", "faster")]
    assert [each.verdict for each in claims] == verdicts
    assert claims[0].checks[0].ours.value == pytest.approx(ratio)
    left_out = claim(report, "download is faster")
    assert (left_out.verdict, "quick size leaves" in left_out.because) == ("unclear", True)


def without_a_sensor(size, **fields):
    def row(cell):
        return tls_row(cell, 100 + 900 * ("SPHINCS" in cell.sig), kernel_rtt_ns=20, **fields)

    return report_of("tls-energy", lambda spec: [row(cell) for cell in spec.cells()], size)


def test_a_scatter_with_no_point_of_ours_is_not_called_rebuilt():
    report = without_a_sensor("quick")
    assert "no telemetry" in exhibit(report, "Energy against latency").why_not
    assert "loopback" in exhibit(report, "round-trip time").notes[0]
    assert exhibit(report, "Retransmissions by").families == ["ECDH", "ECDH", "ML-KEM", "HQC"]
    assert exhibit(report, "Mean latency").rows[-1].family == "SPHINCS+"


def test_doubts_about_the_verdicts_stand_beside_the_tally():
    assert without_a_sensor("quick").cautions == []
    busy = NoiseWarning(code="busy_machine", evidence="", remedy="")
    [caution] = without_a_sensor("quick", warnings=[busy]).cautions
    assert "Other work disturbed" in caution
    tiny = without_a_sensor("tiny")
    assert "tiny size only shows" in tiny.cautions[0]
    because = claim(tiny, "Energy follows").because
    assert "no telemetry" in because
    assert "40 clients: The tiny size leaves this out" in because
