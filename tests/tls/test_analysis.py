import numpy as np
import pytest

from pqlab_core.errors import InputError
from pqlab_core.measurement import NoiseWarning
from pqlab_core.tls.analysis import analyse
from pqlab_core.tls.row import Emulation
from pqlab_core.tls.timing import timing_of
from pqlab_workers.tls.rows import blank_row
from tests.support.rows import HOST
from tests.tls.runs import MS, spec_of

HYBRID = "X25519MLKEM768"
KEPT_UP = Emulation.model_construct(rtt_ns=None, fell_behind=False)


def rows_with(times, **fields):
    """A row for each cell, with made-up samples in milliseconds."""
    spec, rows = spec_of(**{"kex": [HYBRID, "X25519"], "handshakes": 99} | fields), []
    for position, (cell, samples) in enumerate(zip(spec.cells(), times, strict=True)):
        row = blank_row(cell, position, spec, HOST)
        row.handshake = row.download = timing_of(np.array(samples) * MS)
        row.attempted = row.completed = len(samples)
        row.client_cpu_ns = row.server_cpu_ns = 0.25 * MS
        row.emulation = KEPT_UP if cell.link.is_emulated else None
        rows.append(row)
    return rows


def verdict(rows):
    return analyse(rows).scenarios[0].entries[0].versus_baseline.verdict


def lossy(random, count, extra=0):
    return 200 + extra + random.normal(1, 0.1, count) + 600 * (random.random(count) < 0.1)


def test_the_classical_pairing_is_the_baseline_wherever_it_stands():
    rows = rows_with([[3] * 50, [1] * 50])
    analysis = analyse(rows)
    entry = analysis.scenarios[0].entries[0]
    assert (analysis.baseline.label, analysis.baseline_is_classical) == (
        "X25519 + ECDSA-P256",
        True,
    )
    assert (entry.versus_baseline.ratio, entry.added_ns) == pytest.approx((3, 2 * MS))
    assert "adds 2.00 ms (3.00× the time)" in analysis.scenarios[0].headline
    assert not analyse(rows, baseline=f"{HYBRID} + ECDSA-P256").baseline_is_classical
    with pytest.raises(InputError, match="no pairing"):
        analyse(rows, baseline="other")


def test_the_margin_for_drift_covers_only_what_can_drift():
    assert verdict(rows_with([[1.1] * 50, [1] * 50])) == "no_clear_difference"
    assert verdict(rows_with([[110] * 50, [100] * 50], rtts_ms=[100])) == "slower"
    assert verdict(rows_with([[100.5] * 50, [100] * 50], rtts_ms=[100])) == "equivalent"
    rows = rows_with([[1.5] * 50, [1] * 50])
    assert verdict(rows) == "slower"
    rows[0].warnings = [NoiseWarning(code="busy_machine", evidence="", remedy="")]
    assert verdict(rows) == "no_clear_difference"


def test_under_loss_means_are_compared_and_only_over_enough_handshakes():
    random = np.random.default_rng(1)

    def rows(count, extra):
        return rows_with([lossy(random, count, extra), lossy(random, count)], links=["congested"])

    assert analyse(rows(1000, 0)).scenarios[0].statistic == "mean"
    assert sum(verdict(rows(1000, 0)) in ("slower", "faster") for _ in range(100)) <= 5
    assert (verdict(rows(1000, 60)), verdict(rows(100, 200))) == ("slower", "not_enough_data")
    censored = rows(1000, -100)
    censored[0].attempted = 1100
    assert verdict(censored) == "not_enough_data"


def test_intervals_cover_the_truth():
    random = np.random.default_rng(2)
    timings = [timing_of(random.exponential(MS, 200)) for _ in range(300)]
    for statistic, truth in {"mean": 1, "median": np.log(2), "p95": np.log(20)}.items():
        intervals = [timing.of(statistic)[1] for timing in timings]
        assert sum(low <= truth * MS <= high for low, high in intervals) >= 0.92 * 300


def test_a_box_has_tukeys_whiskers_and_loses_no_sample():
    box = timing_of([1, 2, 3, 4, 5, 6, 7, 8, 100])
    assert (box.q1_ns, box.median_ns, box.q3_ns, box.whiskers_ns) == (3, 5, 7, (1, 8))
    assert (box.outliers, box.max_ns, box.p95_ci95_ns) == (1, 100, None)


def test_a_slow_key_share_is_named_beside_the_handshake_that_leaves_it_out():
    rows = rows_with([[1] * 50, [1] * 50])
    rows[0].hello, rows[1].hello = timing_of([0.05 * MS]), timing_of([0.02 * MS])
    assert "key share" not in analyse(rows).scenarios[0].headline
    rows[0].hello = timing_of([9 * MS])
    assert f"key share takes 9.00 ms with {HYBRID}" in analyse(rows).scenarios[0].headline
    assert "key share" not in analyse(rows, "download").scenarios[0].headline


@pytest.mark.parametrize(
    ("clients", "rates", "saturation"),
    [
        ((1, 4, 10, 20), (1, 3.8, 4, 3.5), 4),
        ((1, 4, 10, 20), (1, 4, 10, 20), None),
        ((1, 4, 10, 20), (100, 95, 115, 98), 1),
        ((1, 4, 10, 20), (100, 103, 97, 118), 1),
        ((20, 21, 22, 23), (20, 21, 22, 23), None),
    ],
)
def test_saturation_is_where_the_rate_stops_rising(clients, rates, saturation):
    rows = rows_with([[1] * 9] * 4, kex=["X25519"], concurrency=list(clients))
    for row, rate in zip(rows, rates, strict=True):
        row.handshakes_per_second = rate
    (sweep,) = analyse(rows).sweeps
    assert (sweep.axis, sweep.lines[0].saturation) == ("concurrency", saturation)


def test_a_disturbed_load_sweep_says_so():
    rows = rows_with([[1] * 9] * 2, kex=["X25519"], concurrency=[1, 4])
    assert "may be noise" not in "".join(analyse(rows).caveats)
    rows[1].warnings = [NoiseWarning(code="busy_machine", evidence="", remedy="")]
    assert "saturation may be noise" in analyse(rows).caveats[0]


def test_a_sweep_varies_one_thing():
    rows = rows_with([[1] * 9] * 4, kex=["X25519"], rtts_ms=[100, 50], losses_percent=[0, 2])
    assert [
        (sweep.label, sweep.statistic, [point.x for point in sweep.lines[0].points])
        for sweep in analyse(rows).sweeps
    ] == [
        ("0% loss, 244 B, 1 client", "median", [50, 100]),
        ("2% loss, 244 B, 1 client", "mean", [50, 100]),
        ("100 ms, 244 B, 1 client", "mean", [0, 2]),
        ("50 ms, 244 B, 1 client", "mean", [0, 2]),
    ]


def test_a_latency_sweep_keeps_the_points_below_the_links_jitter():
    rtts = [0, 50, 100, 200]
    rows = rows_with([[1] * 9] * 4, kex=["X25519"], links=["nb-iot"], rtts_ms=rtts)
    [sweep] = analyse(rows).sweeps
    assert [point.x for point in sweep.lines[0].points] == rtts


def test_links_of_unlike_jitter_have_a_latency_sweep_each():
    links = [{"rtt_ms": 100, "jitter_ms": jitter} for jitter in (0, 20)]
    rows = rows_with([[1] * 9] * 5, kex=["X25519"], links=links, rtts_ms=[0, 50, 100])
    sweeps = analyse(rows).sweeps
    assert [[point.x for point in each.lines[0].points] for each in sweeps] == [[0, 50, 100]] * 2
