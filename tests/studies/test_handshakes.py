"""Studies of handshakes: paired ratios, libraries, both methods and the presets' budgets."""

import numpy as np
import pytest

from pqlab_core.errors import InputError
from pqlab_core.reporting.keys import Index
from pqlab_core.studies.evaluate import evaluate
from pqlab_core.studies.layout import entries
from pqlab_core.studies.pick import denominator, merged
from pqlab_core.studies.plan import plan
from pqlab_core.studies.presets import preset_text
from pqlab_core.studies.reader import read_study
from pqlab_core.studies.results import JobResult, Results
from pqlab_core.tls.estimate import estimate
from pqlab_core.workloads import WORKLOADS
from tests.support.handshakes import HYBRID, as_method_1, handshake_rows
from tests.tls.runs import spec_of

DRIFT = np.repeat([1, 1.4, 0.8, 1.2, 0.9, 1.5, 1, 0.7, 1.1, 1.3], 10)
JITTER = np.repeat([1.01, 0.99] * 5, 10)


def study_of(measure="full_handshake.median", run="", pick=""):
    return read_study(f"""
        format = 1
        name = "hybrid"
        title = "What the hybrid costs"
        summary = "The hybrid against X25519."
        credit = "an invented example"
        minutes = {{ quick = 1 }}
        [runs.timing]
        workload = "tls"
        kex = ["{HYBRID}", "X25519"]
        sig = ["ECDSA-P256"]
        {run}
        [[claims]]
        statement = "It is slower."
        [[claims.checks]]
        run = "timing"
        measure = "{measure}"
        kex = "{HYBRID}"
        over.kex = "X25519"
        at_least = 1
        {pick}
    """)


def check_of(study, rows):
    return evaluate(study, "quick", {0: JobResult(rows)}).claims[0].checks[0]


def ten_percent_slower(**fields):
    return handshake_rows([1.1 * DRIFT * JITTER, DRIFT], **fields)


@pytest.mark.parametrize(
    ("measure", "ratio"),
    [
        ("full_handshake.median", 1.1),
        ("established.mean", 1.1),
        ("transfer_rate", 1 / 1.1),
        ("handshake_traffic", 1 / 1.1),
    ],
)
def test_drift_cancels_between_rows_that_alternated(measure, ratio):
    rows = ten_percent_slower()
    low, high = check_of(study_of(measure), rows).ours.ci95
    assert 0.98 * ratio < low < ratio < high < 1.02 * ratio
    rows[1].alternation = "another"
    assert check_of(study_of(measure), rows).verdict == "unclear"


def test_each_measure_keeps_its_own_clock():
    rows = handshake_rows([JITTER, JITTER], hello_ms=[2, 0.5])
    measures = ("handshake.mean", "full_handshake.mean")
    ratios = [check_of(study_of(each), rows).ours.value for each in measures]
    assert ratios == pytest.approx([1, 2])


def test_released_rows_give_their_own_measures_and_are_never_set_against_new_ones():
    new = handshake_rows([2 * JITTER, JITTER])
    old, study = [as_method_1(row) for row in new], study_of("handshake.mean")
    assert check_of(study, old).verdict == "holds"
    assert "Method 1 did not time full_handshake" in check_of(study_of(), old).missing
    mixed = check_of(study, [new[0], old[1]])
    assert (mixed.verdict, "earlier method" in mixed.missing) == ("unclear", True)
    assert check_of(study, old + new).ours == check_of(study, new).ours
    keys = WORKLOADS["tls"].keys
    assert keys.key_of(old[0]) != keys.key_of(new[0])


def test_a_pick_names_its_library_and_a_classical_row_serves_them_all():
    libraries = ["liboqs", "aws-lc"]
    rows = handshake_rows([3 * JITTER, 2 * JITTER, JITTER], implementations=libraries)
    run = f"implementations = {libraries}"
    studies = [study_of(run=run, pick=f'implementation = "{name}"') for name in libraries]
    assert [check_of(each, rows).ours.value for each in studies] == pytest.approx([3, 2])
    with pytest.raises(InputError, match="2 rows of the run timing fit; give implementation"):
        study_of(run=run)


def test_a_run_measures_only_the_combinations_that_it_lists():
    listed = [{"kex": "X25519", "sig": "Ed25519"}, {"kex": HYBRID, "sig": "ML-DSA-65"}]
    spec = spec_of(kex=["X25519", HYBRID], sig=["Ed25519", "ML-DSA-65"], combinations=listed)
    assert [[{"kex": c.kex, "sig": c.sig} for c in each] for each in spec.scenarios()] == [listed]
    assert "combinations" not in spec_of().model_dump()
    with pytest.raises(ValueError, match="outside kex and sig"):
        spec_of(combinations=listed)


@pytest.mark.parametrize("size", ["quick", "full"])
@pytest.mark.parametrize("name", ["web-response", "tls-energy"])
def test_a_preset_compares_only_contenders_that_alternate(name, size):
    study, keys = read_study(preset_text(name)), WORKLOADS["tls"].keys
    scenarios = {}
    for position, run in enumerate(plan(study, size)):
        for key, cell in zip(keys.planned(run.spec), run.spec.cells(), strict=True):
            scenarios.setdefault(run.name, []).append((key, (position, cell.scenario_label)))
    picks = [
        merged(check.wanted, entry)
        for claim in study.claims
        for check in claim.checks
        for entry in entries(study, check.across, check.wanted, Results(study, size, {}).sweep)
    ]
    ratios = [pick for pick in picks if pick.get("over", {}).keys() & {"kex", "sig"}]
    assert len(ratios) >= 12
    for pick in ratios:
        index = Index(scenarios[pick["run"]])
        ours, theirs = ([own for _, own in index.find(each)] for each in (pick, denominator(pick)))
        assert ours == theirs and len(ours) in ((0, 1) if size == "quick" else (1,))


@pytest.mark.parametrize("size", ["tiny", "quick", "full"])
@pytest.mark.parametrize("name", ["web-response", "tls-energy"])
def test_a_preset_is_expected_to_fit_in_its_stated_time(name, size):
    study = read_study(preset_text(name))
    estimates = [(run.name, estimate(run.spec)) for run in plan(study, size)]
    assert sum(each.seconds for _, each in estimates) <= 60 * study.minutes[size]
    # The sweep of file sizes is meant to end where its budget does.
    assert {name for name, each in estimates if each.over_budget} <= {"sizes"}
