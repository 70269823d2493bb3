"""The standard suite's wall time and precision, beside the libraries' own speed programs."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.liboqs_programs import SpeedPrograms
from benchmarks.report import Result, bench_document, half_width
from pqlab_core.catalog import ALGORITHMS
from pqlab_core.primitives.suites import find_suite

LEAST_SPEEDUP = 15
SECONDS_FOR_A_ROW_NOT_OFFERED = 3
MOST_HALF_WIDTH = 0.05
# liboqs 0.13 has only their predecessors. Its programs take 3 s an operation, whichever it is.
PREDECESSORS = {
    "SLH-DSA-SHA2-128f": "SPHINCS+-SHA2-128f-simple",
    "HQC-1": "HQC-128",
    "HQC-3": "HQC-192",
    "HQC-5": "HQC-256",
    "FN-DSA-512": "Falcon-512",
    "FN-DSA-1024": "Falcon-1024",
}


def run() -> Iterator[Result]:
    # Once on each side of the other tools, and the worse of the two counts.
    before = _ours()
    timed, not_offered = _their_seconds(), _rows_not_offered()
    theirs = timed + SECONDS_FOR_A_ROW_NOT_OFFERED * not_offered
    runs = [before, _ours()]
    seconds = max(own for own, _ in runs)
    yield Result(
        "The standard suite's wall time, over the speed programs'",
        f"1/{theirs / seconds:.1f}, {seconds:.1f} s against {theirs:.0f} s, of which "
        f"{timed:.0f} s were timed and the rest stand for {not_offered} rows that none offers",
        f"at most 1/{LEAST_SPEEDUP}",
        theirs / seconds >= LEAST_SPEEDUP,
    )
    worse = max((half_widths for _, half_widths in runs), key=median)
    wide = sum(each > MOST_HALF_WIDTH for each in worse)
    yield Result(
        "Its median 95% half-width on paired ratios",
        f"{median(worse):.2%}; {wide} of {len(worse)} are over {MOST_HALF_WIDTH:.0%}",
        f"at most {MOST_HALF_WIDTH:.0%}",
        median(worse) <= MOST_HALF_WIDTH,
    )


def _ours() -> tuple[float, list[float]]:
    started = time.monotonic()
    document = bench_document("primitives", "--suite=standard")
    return time.monotonic() - started, list(map(half_width, document.comparisons))


def _rows_not_offered() -> int:
    """`openssl speed` 3.0 times ECDH's derivation, signing and verification, and nothing else."""
    algorithms = find_suite("standard").spec.measured
    classical = [each for each in algorithms if each.generation == "classical"]
    return sum(len(each.operations) - (2 if "sign" in each.operations else 1) for each in classical)


def _their_seconds() -> float:
    with tempfile.TemporaryDirectory() as scratch:
        programs = SpeedPrograms(Path(scratch))
        started = time.monotonic()
        for name in find_suite("standard").spec.algorithms:
            if ALGORITHMS[name].generation == "classical":
                spelling = "ecdhx25519" if name == "X25519" else name.lower().replace("-", "")
                subprocess.run(["openssl", "speed", spelling], check=True, capture_output=True)
            else:
                programs.means_ns(PREDECESSORS.get(name, name))
        return time.monotonic() - started
