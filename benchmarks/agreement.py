"""Our means against liboqs's own `speed_kem` and `speed_sig`, on the same library and core.

They repeat one operation on one input without a break. A job takes fresh keys, in short blocks.
So the engine is run in both ways, which tells a fault of its timer from the cost of that method.
"""

import random
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean

from benchmarks.liboqs_programs import SpeedPrograms
from benchmarks.report import Result, measure, with_interval
from pqlab_core.catalog import ALGORITHMS
from pqlab_core.inference import ratio_of_pairs
from pqlab_core.primitives.row import MESSAGE_BYTES
from pqlab_core.primitives.spec import PrimitivesSpec
from pqlab_workers.engine import Engine
from pqlab_workers.libraries.probe import Offer, Prober
from pqlab_workers.machine.cores import on_one_core
from pqlab_workers.settings import OperatorSettings

THEIR_MS_PER_OPERATION = 100
TOLERANCE_ON_EQUAL_TERMS = 0.02
# A job's tolerance, alternations enough to judge it, and iterations that last as long as theirs.
SUBJECTS = {
    "ML-KEM-512": (0.03, 160, 4000),
    "ML-KEM-768": (0.05, 80, 4000),
    "ML-DSA-65": (0.05, 80, 1000),
}
Means = dict[str, float]


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        programs = SpeedPrograms(Path(scratch), duration_in_ms=True)
        for algorithm in SUBJECTS:
            yield from _compare(programs, algorithm)


def _compare(programs: SpeedPrograms, algorithm: str) -> Iterator[Result]:
    tolerance, alternations, iterations = SUBJECTS[algorithm]
    spec = PrimitivesSpec(algorithms=[algorithm], iterations=iterations)
    with Prober(OperatorSettings()) as prober:
        offer = prober.offer(ALGORITHMS[algorithm], prober.libraries["liboqs"])

    def their_turn() -> Means:
        with on_one_core():
            return programs.means_ns(algorithm, THEIR_MS_PER_OPERATION)

    theirs, on_equal_terms, in_a_job = _alternate(
        alternations,
        their_turn,
        lambda: _on_their_terms(offer, iterations),
        lambda: {row.operation: row.mean_ns or 0 for row in measure(spec)},
    )
    for how, ours, allowed in (
        ("on equal terms", on_equal_terms, TOLERANCE_ON_EQUAL_TERMS),
        ("in a job", in_a_job, tolerance),
    ):
        for operation in offer.algorithm.operations:
            pairs = [(a[operation], b[operation]) for a, b in zip(ours, theirs, strict=True)]
            ratio = ratio_of_pairs(pairs, "arithmetic")
            yield Result(
                f"{algorithm} {operation} {how}, our mean over {programs.name_for(algorithm)}'s",
                f"{with_interval(ratio)}, {alternations} alternations",
                f"within {allowed:.0%}",
                abs(ratio.ratio - 1) <= allowed,
            )


def _alternate(alternations: int, *sides: Callable[[], Means]) -> list[list[Means]]:
    found: list[list[Means]] = [[] for _ in sides]
    draw = random.Random(1)
    for _ in range(alternations):
        for place in draw.sample(range(len(sides)), len(sides)):
            found[place].append(sides[place]())
    return found


def _on_their_terms(offer: Offer, iterations: int) -> Means:
    operations = offer.algorithm.operations
    blocks = []
    for place in range(len(operations)):
        # One key and one result of it, and then the operation with those that check it.
        for names, count in ((operations, 1), (operations[place:], iterations)):
            phases = {name: {"warmup": 0, "count": count} for name in names}
            blocks.append({"contender": offer.key, "message_bytes": MESSAGE_BYTES} | phases)
    with on_one_core(), Engine("engine", OperatorSettings().hang_seconds) as engine:
        engine.request("open", contender=offer.key, parts=offer.parts)
        loops = engine.request("run", blocks=blocks)[1::2]
    return {name: fmean(loop[name]["ns"]) for name, loop in zip(operations, loops, strict=True)}
