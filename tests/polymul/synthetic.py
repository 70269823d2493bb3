"""A made-up machine of four cores, whose crossovers are known."""

from pqlab_core.measurement import RepetitionSummary
from pqlab_core.polymul.methods import is_parallel
from pqlab_core.polymul.row import blank_row

DEGREES = (256, 512, 1024, 2048, 4096, 8192)
LOADS = (0, 25, 50, 75, 100)
METHODS = ("schoolbook", "karatsuba", "toom4-parallel")


def cost(method, degree, load, wake_ns=20_000):
    """Karatsuba passes schoolbook at 512. The pool pays from about 1,000, never past 67% load."""
    karatsuba = 10_000 * (degree / 512) ** 1.585
    if method == "schoolbook":
        return 10_000 * (degree / 512) ** 2
    return karatsuba if method == "karatsuba" else wake_ns + karatsuba * (1 / 3 + load / 100)


def row(method, degree, load, ns, threads=4, loaded_cores=3):
    """Five repetitions, which wobble by 1% out of step between pools and the rest."""
    parallel = is_parallel(method)
    wobble = [1.01, 0.99, 1, 0.99, 1.01] if parallel else [0.99, 1.01, 1, 1.01, 0.99]
    made = blank_row(method, degree, threads if parallel else 1, load, loaded_cores)
    made.cost_ns = made.mean_ns = made.median_ns = ns
    made.repetitions = [
        RepetitionSummary(index=index, n=10, mean_ns=ns * each, median_ns=ns * each)
        for index, each in enumerate(wobble)
    ]
    return made


def rows(degrees=DEGREES, loads=LOADS, methods=METHODS, **machine):
    return [
        row(method, degree, load, cost(method, degree, load, **machine))
        for degree in degrees
        for load in loads
        for method in methods
    ]
