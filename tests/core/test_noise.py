import pytest

from pqlab_core.noise import noise_warnings
from tests.support.rows import HOST, timed_row

STEADY = [1000] * 10


def warnings_of(medians=STEADY, each_repetition=None, host=HOST, varies=False, **fields):
    row = timed_row("ML-KEM-768", "encaps", "liboqs", medians, **fields)
    row.repetitions = [each.model_copy(update=each_repetition) for each in row.repetitions]
    return {warning.code: warning for warning in noise_warnings(row, host, varies)}


def test_a_steady_row_has_no_warning():
    assert warnings_of(each_repetition={"cpu_share": 0.99, "other_load": 0.1}) == {}


@pytest.mark.parametrize(
    ("trouble", "code", "evidence"),
    [
        ({"each_repetition": {"cpu_share": 0.5}}, "shared_core", "only 50% of the time"),
        ({"each_repetition": {"other_load": 1.0}}, "busy_machine", "1.0 cores busy"),
        ({"medians": STEADY[:4], "stop_reason": "time_cap"}, "few_repetitions", "after 4"),
        ({"n": 12}, "few_samples", "n = 12"),
        ({"median_ci95_ns": (900, 1100)}, "wide_interval", "±10%"),
        ({"medians": [1000] * 19 + [1400]}, "drift", "from 1.00 µs to 1.40 µs"),
        ({"max_ns": 501_000, "mean_ns": 1500}, "stall", "33% of the mean"),
    ],
)
def test_each_trouble_gives_its_evidence(trouble, code, evidence):
    found = warnings_of(**trouble)
    assert list(found) == [code]
    assert evidence in found[code].evidence


def test_the_remedy_fits_the_host():
    host = HOST.model_copy(update={"governor": "powersave"})
    assert "`powersave`" in warnings_of([1000] * 19 + [1400], host=host)["drift"].remedy


def test_a_signing_tail_is_not_called_noise():
    assert warnings_of([1000] * 19 + [1400], varies=True, max_ns=501_000) == {}
