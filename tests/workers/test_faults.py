"""A broken implementation gives a failed row, never a time, and costs no other row."""

import pytest

from pqlab_core.primitives.spec import PrimitivesSpec
from pqlab_workers.bindings.bench import Bench, WrongResultError
from pqlab_workers.bindings.pyca import scheme
from pqlab_workers.context import JobContext
from pqlab_workers.machine import suspend
from pqlab_workers.primitives.repetition import Repetitions
from pqlab_workers.runners import run_spec
from pqlab_workers.sampling.loop import VoidRepetitionError
from pqlab_workers.settings import load_settings
from tests.support.libraries import register_faulty_liboqs
from tests.support.rows import HOST

FIGURES = ("n", "mean_ns", "median_ns", "p95_ns", "p99_ns", "ops_per_second", "median_cycles")


def run(algorithms, iterations=600, after_first_rows=lambda: None):
    rows = {}

    def keep(updates):
        rows.update({update.row.cell: update.row for update in updates})
        if any(update.samples for update in updates):
            after_first_rows()

    spec = PrimitivesSpec(
        algorithms=algorithms, implementations=["faulty", "liboqs"], iterations=iterations
    )
    run_spec(spec, JobContext(HOST, load_settings(), keep, lambda _: None))
    return list(rows.values())


def assert_only_culprit_failed(rows, culprit, reason, status="failed"):
    assert len(rows) == 12
    for row in rows:
        if (row.algorithm, row.implementation) == (culprit, "faulty"):
            assert row.status == status
            assert reason in row.error
            assert [getattr(row, figure) for figure in FIGURES] == [None] * len(FIGURES)
            assert row.repetitions == []
        else:
            assert (row.status, row.n, len(row.repetitions)) == ("ok", 600, 10)


@pytest.mark.parametrize(
    ("fault", "culprit", "reason"),
    [
        ("crash", "ML-KEM-512", "crashed with signal 11"),
        ("crash_on_open", "ML-KEM-512", "crashed with signal 11"),
        ("exit", "ML-KEM-512", "exit code 3; it last printed 'giving up'"),
        ("hang", "ML-KEM-512", "it hung"),
        ("error", "ML-KEM-512", "key generation returned an error"),
        ("no_work", "ML-KEM-512", "wrong result"),
        ("rare_wrong_secret", "ML-KEM-512", "decapsulation gave another secret"),
        ("bad_signature", "ML-DSA-44", "a fresh signature did not verify"),
        ("accepts_all", "ML-DSA-44", "an altered message or signature verified"),
    ],
)
def test_a_fault_fails_its_own_rows_alone(tmp_path, fault, culprit, reason):
    register_faulty_liboqs(tmp_path, fault, hang_seconds=3)
    assert_only_culprit_failed(run([culprit, "ML-KEM-768"]), culprit, reason)


def test_a_late_crash_takes_back_the_times_already_given(tmp_path, monkeypatch):
    mark = tmp_path / "mark"
    monkeypatch.setenv("FAULT_MARK", str(mark))
    register_faulty_liboqs(tmp_path, "crash_once_marked")
    rows = run(["ML-KEM-512", "ML-KEM-768"], after_first_rows=mark.touch)
    assert_only_culprit_failed(rows, "ML-KEM-512", "crashed with signal 6")


def test_another_revision_under_the_same_name_is_not_measured(tmp_path):
    register_faulty_liboqs(tmp_path, "other_revision")
    rows = run(["ML-KEM-512", "ML-KEM-768"])
    assert_only_culprit_failed(rows, "ML-KEM-512", "another revision", status="unsupported")


def statuses(rows):
    return {(row.implementation, row.status) for row in rows}


def test_a_library_that_crashes_on_loading_costs_no_other(tmp_path):
    register_faulty_liboqs(tmp_path, "crash_on_load")
    assert statuses(run(["ML-KEM-768"], 10)) == {("faulty", "failed"), ("liboqs", "ok")}


def test_a_library_that_prints_cannot_forge_a_reply(tmp_path):
    register_faulty_liboqs(tmp_path, "chatter")
    assert statuses(run(["ML-KEM-512"], 10)) == {("faulty", "ok"), ("liboqs", "ok")}


def test_samples_of_two_builds_are_never_pooled(tmp_path):
    library = register_faulty_liboqs(tmp_path, "none")
    rows = run(["ML-KEM-768"], 10, after_first_rows=library.touch)
    assert statuses(rows) == {("faulty", "failed"), ("liboqs", "ok")}


def test_rows_that_span_a_suspend_fail(tmp_path, monkeypatch):
    register_faulty_liboqs(tmp_path, "none")
    slept = suspend.seconds_asleep_since_boot() + 90

    def sleep():
        monkeypatch.setattr(suspend, "seconds_asleep_since_boot", lambda: slept)

    rows = run(["ML-KEM-768"], 10, after_first_rows=sleep)
    assert len(rows) == 6
    assert all("slept for 90 s" in row.error and row.median_ns is None for row in rows)


@pytest.mark.parametrize(
    ("algorithm", "method", "broken", "reason"),
    [
        ("X25519", "decaps", lambda *_: bytes(32), "the same secret twice"),
        ("X25519", "encaps", lambda key: (key, key), "another secret"),
        ("Ed25519", "sign", lambda *_: bytes(64), "did not verify"),
        ("Ed25519", "verify", lambda *_: True, "an altered message or signature verified"),
    ],
)
def test_results_through_python_are_checked_too(algorithm, method, broken, reason):
    faulty = scheme(algorithm)
    setattr(faulty, method, broken)
    sizes = {"public_key": 32, "ciphertext": 32, "shared_secret": 32, "signature": 64}
    names = (
        ("keygen", "encaps", "decaps") if algorithm == "X25519" else ("keygen", "sign", "verify")
    )
    block = {name: {"warmup": 1, "count": 3} for name in names} | {"message_bytes": 32}
    with pytest.raises(WrongResultError, match=reason):
        Bench(faulty, sizes).run(block)


@pytest.mark.parametrize("rsa_crashes", [False, True])
def test_a_large_job_delivers_rows_before_rsa_and_no_repetition_twice(monkeypatch, rsa_crashes):
    quick = [f"ML-KEM-{size}" for size in (512, 768, 1024)]
    quick += ["ML-DSA-44", "X25519", "ECDH-P256", "ECDSA-P256", "Ed25519"]
    deliveries, run_block = [], Repetitions._run

    def crash_rsa(self, batch):
        if batch[0][0].algorithm.family == "RSA":
            raise VoidRepetitionError([batch[0][0]], "it crashed")
        return run_block(self, batch)

    if rsa_crashes:
        monkeypatch.setattr(Repetitions, "_run", crash_rsa)
    spec = PrimitivesSpec(algorithms=["RSA-2048", *quick], iterations=2)
    run_spec(spec, JobContext(HOST, load_settings(), deliveries.append, lambda _: None))

    assert {each.row.algorithm for each in next(filter(None, deliveries))} == set(quick)
    updates = [each for delivery in deliveries for each in delivery]
    for cell, row in {each.row.cell: each.row for each in updates}.items():
        sampled = [e.samples.repetition for e in updates if e.row.cell == cell and e.samples]
        expected = [] if rsa_crashes and row.algorithm == "RSA-2048" else [0, 1]
        assert sampled == [each.index for each in row.repetitions] == expected
        assert row.status == ("ok" if expected else "failed")
