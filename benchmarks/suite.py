"""The standard suite's wall time and precision, beside the libraries' own speed programs."""

import math
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.liboqs_programs import SpeedPrograms
from benchmarks.report import Result, bench
from pqlab_core.catalog import ALGORITHMS, OPERATIONS
from pqlab_core.compare.build import compare
from pqlab_core.compare.contender import observations_of_one_job
from pqlab_core.primitives.row import PrimitiveRow
from pqlab_core.primitives.suites import find_suite

LEAST_SPEEDUP = 8
MOST_HALF_WIDTH = 0.05


def run() -> Iterator[Result]:
    # Once on each side of the other tools, and the worse of the two counts.
    before = _ours()
    theirs = _their_seconds()
    runs = [before, _ours()]
    seconds = max(own for own, _ in runs)
    yield Result(
        "The standard suite's wall time, over the speed programs'",
        f"1/{theirs / seconds:.1f}, {seconds:.1f} s against {theirs:.0f} s",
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
    rows = bench("--suite", "standard")
    return time.monotonic() - started, list(_half_widths(rows))


def _half_widths(rows: list[PrimitiveRow]) -> Iterator[float]:
    """Of each operation against the baseline that Compare would choose."""
    observations = observations_of_one_job(rows)
    for kind, operations in OPERATIONS.items():
        for entry in compare(observations, kind).entries:
            for ratio in filter(None, (entry.figure(name).versus_baseline for name in operations)):
                assert ratio.basis == "paired" and ratio.ci95
                yield math.sqrt(ratio.ci95[1] / ratio.ci95[0]) - 1


def _their_seconds() -> float:
    with tempfile.TemporaryDirectory() as scratch:
        programs = SpeedPrograms(Path(scratch))
        started = time.monotonic()
        for name in find_suite("standard").spec.algorithms:
            if ALGORITHMS[name].generation == "classical":
                spelling = "ecdhx25519" if name == "X25519" else name.lower().replace("-", "")
                subprocess.run(["openssl", "speed", spelling], check=True, capture_output=True)
            else:
                programs.means_ns(name)
        return time.monotonic() - started
