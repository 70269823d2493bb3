"""What the harness adds to a sample: the time it reports for nothing, over ML-KEM-512's."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.liboqs_programs import stand_in
from benchmarks.report import Result, measure
from pqlab_core.primitives.spec import PrimitivesSpec

MOST_SHARE = 0.01
SPEC = PrimitivesSpec(
    algorithms=["ML-KEM-512"], implementations=["liboqs", "empty"], iterations=50_000
)


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        rows = measure(SPEC, empty=stand_in("empty_kem.c", Path(scratch, "empty.so")))
    means = {(row.implementation, row.operation): row.mean_ns or 0 for row in rows}
    for operation in ("keygen", "encaps", "decaps"):
        empty, real = means["empty", operation], means["liboqs", operation]
        yield Result(
            f"An empty {operation} over ML-KEM-512's",
            f"{empty / real:.2%}, {empty:.0f} ns of {real / 1000:.1f} µs",
            f"under {MOST_SHARE:.0%}",
            empty / real < MOST_SHARE,
        )
