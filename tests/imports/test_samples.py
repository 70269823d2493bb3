"""Other people's files, which stay outside the repository."""

import json
import re

import pytest

from tests.imports.files import rows_of
from tests.support.samples import SAMPLES

FOLDERS = ("liboqs-speed/", "openssl-speed/", "pqc-leo/")
EXPECTED = json.loads((SAMPLES / "expected.json").read_text()) if SAMPLES.is_dir() else {}
NAMES = [name for name in EXPECTED if name.startswith(FOLDERS)]
ABSENT = pytest.param("", marks=pytest.mark.skip(reason="../shared/samples is absent"))


@pytest.mark.parametrize("name", NAMES or [ABSENT])
def test_a_sample_reads_as_expected(name):
    expected, data = EXPECTED[name], (SAMPLES / name).read_bytes()
    rows = rows_of(data)

    labels = {re.sub(r"^([rd]sa) (\d+) bits$", r"\1\2", row.source.algorithm) for row in rows}
    assert len(labels) == expected["algorithms"]
    lines = {row.source.line for row in rows}
    assert len(lines) == expected.get("measurement_rows", expected.get("public_key_table_rows"))
    assert max(row.source.run for row in rows) == expected.get("runs_per_operation", 1)
    if "liboqs_version" in expected:
        assert {row.build and row.build.version for row in rows} == {expected["liboqs_version"]}
    first = {(row.source.algorithm, row.source.operation): row for row in reversed(rows)}
    for algorithm, operation, microseconds in expected["triples"]:
        assert first[algorithm, operation].mean_ns == pytest.approx(microseconds * 1000, abs=0.5)
    for algorithm, operation, peak in expected.get("maxBytes", []):
        assert first[algorithm, operation].peak_memory_bytes == peak
    for row in rows:
        assert row.evidence == "imported"
        assert (row.median_ns, row.p95_ns, row.p99_ns, row.median_ci95_ns) == (None,) * 4
    assert rows_of(data.replace(b"\n", b"\r\n")) == rows
