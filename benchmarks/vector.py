"""The tuned path is really the tuned path: optimised liboqs against the reference build."""

from collections.abc import Iterator

from benchmarks.report import Result, bench
from pqlab_core.catalog import OPERATIONS
from pqlab_core.compare.build import compare
from pqlab_core.compare.contender import observations_of_one_job

LEAST_SPEEDUP = 2.5


def run() -> Iterator[Result]:
    arguments = ("--algorithms", "Kyber768,Dilithium3", "--impl", "liboqs,liboqs-ref")
    observations = observations_of_one_job(bench(*arguments, "--iterations", "5000"))
    for pair in (each for kind in OPERATIONS for each in compare(observations, kind).speedups):
        total = pair.figures[-1].ratio
        assert total.ci95
        yield Result(
            f"{pair.algorithm} total, {pair.first_code_path} over {pair.second_code_path}",
            f"{total.ratio:.2f}, 95% interval {total.ci95[0]:.2f} to {total.ci95[1]:.2f}",
            f"at least {LEAST_SPEEDUP}",
            total.ratio >= LEAST_SPEEDUP,
        )
