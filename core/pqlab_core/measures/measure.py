from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pqlab_core.measurement import Measurement
from pqlab_core.measures.figure import NoFigureError, StudyFigure

# A pick's given fields, by name. Its `over` is one too.
Wanted = dict[str, Any]


@dataclass(frozen=True)
class Found:
    """The rows that a pick chose: one, or for primitives a contender's operations."""

    rows: list[Any]
    job: int
    wanted: Wanted

    @property
    def row(self) -> Any:
        return self.rows[0]


@dataclass(frozen=True)
class Measure:
    dimension: str
    read: Callable[[Found], StudyFigure]
    # A field that the pick must give as well.
    needs: str | None = None
    has_box: bool = False


def required(row: Measurement, name: str) -> Any:
    if (value := getattr(row, name)) is None:
        raise NoFigureError("unmeasurable", row.missing.get(name, f"The row has no {name}."))
    return value


def warnings_of(*rows: Measurement) -> tuple[str, ...]:
    """Those that put a figure in doubt, in the same words for every row."""
    codes = {warning.code for row in rows for warning in row.warnings}
    return tuple(text for text, causes in _WARNINGS.items() if codes & causes)


DISTURBED = "Other work disturbed the machine during some rows."
THROTTLED = "The machine was throttled or short of power during some rows."
_WARNINGS = {
    DISTURBED: {"shared_core", "busy_machine", "disturbed"},
    THROTTLED: {"throttled", "frequency_capped", "under_voltage"},
    "Some connections failed, and the times leave them out.": {"failures"},
}
