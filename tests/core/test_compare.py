import pytest

from pqlab_core.compare.build import compare
from pqlab_core.errors import InputError
from pqlab_core.inference import verdict_of
from tests.support.rows import observation

DRIFT = [1.0, 1.3, 1.0, 1.1, 1.0]


def drifting(nanoseconds):
    return [nanoseconds * factor for factor in DRIFT]


def ratio_for(comparison, algorithm):
    entry = next(each for each in comparison.entries if each.algorithm == algorithm)
    return entry.figure(comparison.measure).versus_baseline


@pytest.mark.parametrize(
    ("interval", "verdict"),
    [
        ((0.5, 0.9), "faster"),
        ((1.03, 1.2), "slower"),
        ((0.99, 1.015), "equivalent"),
        ((1.005, 1.015), "equivalent"),
        ((0.9, 1.1), "no_clear_difference"),
        (None, "not_enough_data"),
    ],
)
def test_verdicts(interval, verdict):
    assert verdict_of(interval) == verdict


def test_a_narrow_interval_gets_the_digits_that_tell_its_ends_apart():
    comparison = compare(
        [
            observation("ML-KEM-768", "liboqs", [13_790, 13_800, 13_810]),
            observation("X25519", "aws-lc", [10_000] * 3),
        ],
        "kem",
    )
    assert "95% interval 1.378–1.382×" in comparison.headline


def test_the_answer_is_a_sentence_against_the_classical_baseline():
    comparison = compare(
        [
            observation("ML-KEM-768", "liboqs", drifting(10_000)),
            observation("ECDH-P384", "aws-lc", drifting(100_000)),
            observation("X25519", "aws-lc", drifting(20_000)),
        ],
        "kem",
    )
    assert comparison.headline == (
        "ML-KEM-768 (liboqs) is 2.00× faster than X25519 (aws-lc) for a full key exchange: "
        "32.2 µs against 64.4 µs (sums of medians; 95% interval 2.00–2.00×). "
        "It sends 2,272 bytes instead of 64."
    )
    assert comparison.tally == "Of 2 compared with X25519 (aws-lc): 1 faster, 1 slower."
    assert comparison.caveats[0].endswith("Like for like, it is 10.0× faster than ECDH-P384.")
    assert [each.algorithm for each in comparison.entries] == ["ML-KEM-768", "X25519", "ECDH-P384"]


def test_signatures_leave_out_key_generation_unless_asked():
    found = [
        observation("ML-DSA-44", "liboqs", [9] * 3),
        observation("RSA-2048", "aws-lc", [5] * 3),
    ]
    assert compare(found, "signature").entries[0].figure(
        "without_keygen"
    ).value_ns == pytest.approx(10)
    assert not any("RSA's time" in each for each in compare(found, "signature").caveats)
    assert any(
        "RSA's time" in each for each in compare(found, "signature", measure="total").caveats
    )


def test_only_one_job_gives_a_paired_verdict():
    baseline = observation("X25519", "aws-lc", [100] * 5, job=1)
    paired = compare([baseline, observation("ML-KEM-768", "liboqs", [90] * 5, job=1)], "kem")
    apart = compare([baseline, observation("ML-KEM-768", "liboqs", [90] * 5, job=2)], "kem")
    assert ratio_for(paired, "ML-KEM-768").verdict == "faster"
    ratio = ratio_for(apart, "ML-KEM-768")
    assert (ratio.basis, ratio.verdict) == ("margin", "no_clear_difference")
    assert ratio.ratio == pytest.approx(0.9)
    assert ratio.ci95 == pytest.approx((0.9 / 1.25, 0.9 * 1.25))


def _runs(algorithm, machine, first_job, times, builds="aaa"):
    return [
        observation(algorithm, "aws-lc", [time] * 3, job, machine, build=build)
        for job, (time, build) in enumerate(zip(times, builds, strict=True), first_job)
    ]


@pytest.mark.parametrize(
    ("times", "builds", "basis", "verdict"),
    [
        ((90, 91, 90), "aaa", "run_to_run", "faster"),
        ((60, 130, 90), "aaa", "run_to_run", "no_clear_difference"),
        ((90, 91, 90), "aab", "margin", "no_clear_difference"),
    ],
)
def test_three_runs_of_one_build_give_the_run_to_run_variance(times, builds, basis, verdict):
    found = _runs("X25519", "one", 1, (100, 101, 100)) + _runs(
        "ML-KEM-768", "two", 4, times, builds
    )
    ratio = ratio_for(compare(found, "kem"), "ML-KEM-768")
    assert (ratio.basis, ratio.verdict) == (basis, verdict)


def test_two_repetitions_give_a_ratio_but_no_verdict():
    found = [observation("X25519", "aws-lc", [9, 9]), observation("ML-KEM-768", "liboqs", [3, 3])]
    ratio = ratio_for(compare(found, "kem"), "ML-KEM-768")
    assert (ratio.verdict, ratio.ci95) == ("not_enough_data", None)
    assert ratio.ratio == pytest.approx(1 / 3)


def test_a_job_that_pairs_them_beats_a_later_one_that_does_not():
    found = [
        observation("X25519", "aws-lc", [100] * 3, job=1),
        observation("ML-KEM-768", "liboqs", [50] * 3, job=1),
        observation("X25519", "aws-lc", [150] * 3, job=2),
    ]
    comparison = compare(found, "kem", measure="encaps")
    assert [each.figure("encaps").value_ns for each in comparison.entries] == pytest.approx(
        [50, 100]
    )


def test_a_job_that_pairs_the_lead_beats_a_larger_one_that_does_not():
    found = [
        observation("X25519", "aws-lc", [100] * 3, job=1),
        observation("ML-KEM-768", "liboqs", [50] * 3, job=1),
        *(observation(name, "aws-lc", [9] * 3, 2) for name in ("X25519", "ECDH-P256", "RSA-2048")),
    ]
    assert ratio_for(compare(found, "kem"), "ML-KEM-768").basis == "paired"
    assert "from separate jobs" in compare(found[1:], "kem").headline


def test_the_times_shown_never_contradict_their_ratio():
    # Pooled, both medians are 100, though one side wins four repetitions of five.
    found = [
        observation("X25519", "aws-lc", [70, 70, 100, 130, 130]),
        observation("ML-KEM-768", "liboqs", [60, 60, 100, 110, 110]),
    ]
    lead, baseline = (each.figure("total") for each in compare(found, "kem").entries)
    assert lead.versus_baseline.verdict == "faster"
    assert lead.versus_baseline.ratio == pytest.approx(lead.value_ns / baseline.value_ns)


def test_the_answer_through_python_stands_beside_the_native_one():
    found = [
        observation("X25519", "aws-lc", drifting(26)),
        observation("X25519", "cryptography", drifting(75)),
        observation("ML-KEM-768", "liboqs", drifting(20)),
        observation("ML-KEM-768", "liboqs-python", drifting(25)),
    ]
    comparison = compare(found, "kem")
    assert "(liboqs) is 1.30× faster than X25519 (aws-lc)" in comparison.headline
    assert comparison.caveats[0] == (
        "Through Python, ML-KEM-768 (liboqs-python) is 3.00× faster than X25519 (cryptography)."
    )


def test_a_later_failure_is_shown_beside_the_earlier_time():
    broken = observation("X25519", "aws-lc", [1], job=2, status="failed", error="it crashed")
    comparison = compare([observation("X25519", "aws-lc", [100] * 3), broken], "kem")
    assert comparison.entries[0].figure("keygen").value_ns == pytest.approx(100)
    assert [each.error for each in comparison.unmeasured] == ["it crashed"]


def test_the_speed_up_is_reference_over_optimised_on_one_machine():
    found = [
        observation("Kyber768", "liboqs-ref", drifting(80), code_path="portable"),
        observation("Kyber768", "liboqs", drifting(20), code_path="avx2"),
        observation("Kyber512", "liboqs-ref", drifting(60)),
        observation("Kyber512", "liboqs", drifting(10), job=2, machine="other"),
    ]
    [pair] = compare(found, "kem").speedups
    assert (pair.algorithm, pair.second_code_path) == ("Kyber768", "avx2")
    assert [each.ratio.ratio for each in pair.figures] == pytest.approx([4] * 4)


def test_a_missing_baseline_is_replaced_openly():
    comparison = compare([observation("X25519", "aws-lc", [1] * 3)], "kem", "ECDH-P256:aws-lc:lab")
    assert "is not among these results" in comparison.caveats[0]


def test_a_measure_of_the_other_kind_is_refused():
    with pytest.raises(InputError, match="a kem has no sign"):
        compare([], "kem", measure="sign")


def _on_two_machines():
    """The Pi is four times slower, and on it ML-KEM-768 takes 17 times as long as X25519."""
    return [
        observation("X25519", "aws-lc", [100] * 3, job=1, machine="lab"),
        observation("X25519", "aws-lc", [400] * 3, job=2, machine="pi"),
        observation("ML-KEM-768", "liboqs", [6800] * 3, job=2, machine="pi"),
    ]


@pytest.mark.parametrize("asked", [None, "X25519:aws-lc:lab"])
def test_the_headline_takes_the_baseline_on_the_leads_own_machine(asked):
    comparison = compare(_on_two_machines(), "kem", asked)
    assert comparison.headline.startswith("On pi, ML-KEM-768 (liboqs) is 17.0× slower than X25519")
    assert comparison.baseline == (asked or "X25519:aws-lc:pi")


def test_another_library_of_the_baseline_serves_before_another_machine():
    found = _on_two_machines()
    found[1] = observation("X25519", "openssl", [400] * 3, job=2, machine="pi")
    for asked in (None, "X25519:aws-lc:lab"):
        assert "17.0× slower than X25519 (openssl)" in compare(found, "kem", asked).headline
    alone = compare([found[0], found[2]], "kem").headline
    assert "(liboqs) on pi is 68.0× slower than X25519 (aws-lc) on lab" in alone
