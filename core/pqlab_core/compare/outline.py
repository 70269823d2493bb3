"""The little that a comparison asks of a row that it does not show."""

from statistics import geometric_mean
from typing import NamedTuple

from pqlab_core.measurement import Status, stable_hash
from pqlab_core.primitives.row import PrimitiveRow


class Outline(NamedTuple):
    status: Status
    median_ns: float | None
    mean_ns: float | None
    # Equal for rows whose figures may be set together.
    build: str
    other_tool: bool


def outline_of(row: PrimitiveRow) -> Outline:
    """A pooled median jumps between a machine's fast and slow spells; this follows the pairs."""
    medians = [each.median_ns for each in row.repetitions]
    median = geometric_mean(medians) if medians else row.median_ns
    build = stable_hash(row.build_facts)
    return Outline(row.status, median, row.mean_ns, build, row.source is not None)
