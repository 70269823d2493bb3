import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pqlab_core import stats
from pqlab_core.compare.ratio import verdict_of
from pqlab_core.units import duration

timings = st.lists(st.integers(1, 10**12), min_size=1, max_size=200)
seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)


def test_a_summary_trims_nothing():
    summary = stats.summarise([*range(1, 101), 10_000])
    assert (summary.n, summary.median, summary.p95, summary.p99) == (101, 51, 96, 100)
    assert summary.mean == pytest.approx(15_050 / 101)
    assert summary.maximum == 10_000


def test_the_deviation_is_the_samples_and_needs_two():
    assert stats.summarise([2, 4, 4, 4, 5, 5, 7, 9]).stdev == pytest.approx(math.sqrt(32 / 7))
    assert stats.summarise([5]).stdev is None


def test_an_interval_uses_students_t_and_needs_three_values():
    assert stats.half_width([1, 2, 3]) == pytest.approx(4.303 / math.sqrt(3), rel=1e-3)
    assert stats.half_width([1, 2]) is None


@seeded
@given(timings)
def test_percentiles_are_ordered(samples):
    summary = stats.summarise(samples)
    assert summary.minimum <= summary.median <= summary.p95 <= summary.p99 <= summary.maximum


@seeded
@given(timings)
def test_a_histogram_holds_every_sample(samples):
    edges, counts = stats.histogram(samples)
    assert sum(counts) == len(samples)
    assert len(edges) == len(counts) + 1


def _drifting_pairs(rng, true_ratio):
    drifts = [rng.choice([1, 1, 1.5]) for _ in range(10)]
    return [
        (true_ratio * drift * rng.lognormvariate(0, 0.02), drift * rng.lognormvariate(0, 0.02))
        for drift in drifts
    ]


@pytest.mark.parametrize("estimator", [stats.paired_ratio_of_medians, stats.paired_ratio_of_means])
def test_paired_intervals_cover_the_truth_95_times_in_100_despite_drift(estimator):
    rng = random.Random(1)
    intervals = [estimator(_drifting_pairs(rng, 1.05)).interval for _ in range(1000)]
    assert 930 <= sum(low <= 1.05 <= high for low, high in intervals) <= 970
    assert sum(verdict_of(interval) == "slower" for interval in intervals) >= 950


def test_run_to_run_intervals_cover_the_truth():
    rng, covered = random.Random(2), 0
    for _ in range(1000):
        first, second = ([rng.lognormvariate(0, 0.1) for _ in range(4)] for _ in range(2))
        covered += abs(math.log(first[-1] / second[-1])) <= stats.run_to_run_half_width(
            first, second
        )
    assert covered >= 940


def test_a_ratio_of_means_keeps_the_tail():
    assert stats.paired_ratio_of_means([(1, 1), (1, 1), (10, 1)]).value == 4


@pytest.mark.parametrize(
    ("nanoseconds", "text"),
    [
        (18_460, "18.5 µs"),
        (999.7, "1.00 µs"),
        (999_600, "1.00 ms"),
        (42, "42.0 ns"),
        (2e9, "2.00 s"),
    ],
)
def test_durations_show_three_digits(nanoseconds, text):
    assert duration(nanoseconds) == text
