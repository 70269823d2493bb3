import json
import shutil

import pytest

from pqlab.commands.gate import gate
from pqlab_core.errors import InputError
from pqlab_core.gate import judge
from tests.support.libraries import REAL_LIBOQS
from tests.support.processes import pqlab
from tests.support.rows import timed_row


def arguments(candidate, *more, iterations=400):
    sides = ["--baseline", "liboqs", "--candidate", str(candidate)]
    return [*sides, "--algorithms", "Kyber768", "--iterations", str(iterations), *more]


def exit_code(*given, **options):
    return gate.main(arguments(*given, **options), standalone_mode=False)


def test_the_reference_build_fails_against_the_vector_build(tmp_path):
    output = tmp_path / "rows.json"
    done = pqlab("gate", *arguments("liboqs-ref", "--format", "json", "--output", output))
    if len({row["code_path"] for row in json.loads(output.read_text())["measurements"]}) == 1:
        pytest.skip("liboqs has no vector code for this CPU")
    assert (done.returncode, json.loads(done.stdout)["outcome"]) == (1, "slower")


def test_the_same_build_passes_by_name_and_by_path(tmp_path, capsys):
    for candidate in ("liboqs", shutil.copy(REAL_LIBOQS, tmp_path / "lib oqs.so")):
        assert exit_code(candidate, "--margin", "50%") == 0
        assert "PASS: candidate is at most 50% slower than liboqs" in capsys.readouterr().out


def test_too_little_evidence_and_a_missing_algorithm_are_not_passes():
    assert exit_code("liboqs-ref", iterations=2) == 3
    assert exit_code("aws-lc", iterations=2) == 4


def test_bad_input_names_its_cause():
    with pytest.raises(InputError, match="as in 5%"):
        exit_code("liboqs-ref", "--margin", "0.05")
    with pytest.raises(InputError, match="there is no file"):
        exit_code("build/liboqs.so")


@pytest.mark.parametrize(
    ("factors", "outcome"),
    [
        ([1.03, 1.031, 1.029, 1.03], "pass"),
        ([0.5, 0.6, 0.4, 0.5], "pass"),
        ([1.07, 1.071, 1.069, 1.07], "slower"),
        ([1.0, 1.2, 1.05, 1.15], "unclear"),
        ([0.9, 1.1, 0.92, 1.08], "unclear"),
    ],
)
def test_the_whole_paired_interval_must_clear_the_margin(factors, outcome):
    drifting = [1000, 2000, 1500, 3000]
    candidate = [ns * factor for ns, factor in zip(drifting, factors, strict=True)]
    rows = [
        timed_row("X25519", "keygen", "old", drifting),
        timed_row("X25519", "keygen", "new", candidate),
    ]
    assert judge(rows, "old", "new", 0.05).outcome == outcome
