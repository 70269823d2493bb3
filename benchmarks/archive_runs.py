"""Real runs of each kind, and the variations on them that an archive collects."""

import random
import subprocess
from dataclasses import dataclass
from functools import cache

from pydantic import TypeAdapter

from benchmarks.report import PQLAB
from pqlab_core import catalog
from pqlab_core.measurement import stable_hash
from pqlab_core.primitives.row import PrimitiveRow, blank_row
from pqlab_core.workloads import ResultDocument, Row

# What `pqlab bench` is given, and the share of runs. Ten iterations make ten repetitions.
KINDS = {
    "primitives --suite standard --iterations 10": 35,
    "primitives --suite quick --iterations 10": 20,
    "primitives --suite vector --iterations 10": 8,
    "primitives --algorithms ML-KEM-768,X25519 --iterations 10": 20,
    "tls --preset quick --handshakes 40 --concurrency 1,4": 14,
    "polymul --degrees 256,512,821 --iterations 10 --threads 2": 3,
}
BUILDS = 5
VARIANTS = 3
_ROW: TypeAdapter[Row] = TypeAdapter(Row)


@dataclass(frozen=True)
class Shape:
    kind: str
    build: int
    variant: int
    # The number of an algorithm that crashed.
    crashed: int | None


@cache
def measured(arguments: str) -> ResultDocument:
    command = [str(PQLAB), "bench", *arguments.split(), "--format", "json"]
    done = subprocess.run(command, check=True, capture_output=True)
    return ResultDocument.model_validate_json(done.stdout)


@cache
def rows_of(shape: Shape) -> list[Row]:
    draw = random.Random(str(shape))
    found = [
        _ROW.validate_python(row.model_dump(exclude={"samples"}))
        for row in measured(shape.kind).measurements
    ]
    names = list(dict.fromkeys(row.subject["algorithm"] for row in found))
    crashed = None if shape.crashed is None else names[shape.crashed % len(names)]
    return [
        _varied(row, shape.build, draw, crashed) if isinstance(row, PrimitiveRow) else row
        for row in found
    ]


def _varied(
    row: PrimitiveRow, build: int, draw: random.Random, crashed: str | None
) -> PrimitiveRow:
    if row.algorithm == crashed:
        blank = blank_row(catalog.find(row.algorithm), row.operation, row.implementation)
        return blank.model_copy(update={"status": "failed", "error": "The engine crashed."})
    assert row.build
    factor = draw.gauss(1 - 0.03 * build, 0.02)
    repetitions = [
        each.model_copy(
            update={"median_ns": each.median_ns * factor, "mean_ns": each.mean_ns * factor}
        )
        for each in row.repetitions
    ]
    library = {"version": f"0.{13 + build}.0", "sha256": stable_hash([row.build.sha256, build]) * 2}
    return row.model_copy(
        update={"repetitions": repetitions, "build": row.build.model_copy(update=library)}
    )
