"""What a study found on one machine."""

from typing import Literal

from pydantic import Field

from pqlab_core.host import Host
from pqlab_core.measurement import Evidence
from pqlab_core.model import Record
from pqlab_core.studies.definition import Chart, Size

ClaimVerdict = Literal["holds", "does_not_hold", "unclear", "unmeasurable", "pending"]


class StudyValue(Record):
    value: float | None = Field(description="Null for a crossover beyond what was measured.")
    text: str
    evidence: Evidence
    ci95: tuple[float, float] | None = None
    ci95_text: str | None = Field(default=None, description="Null for an exact value too.")
    box: list[float] | None = Field(default=None, description="Whisker, quartiles and whisker.")


class StudyCell(Record):
    unit: str
    ours: StudyValue | None
    missing: str | None = Field(description="Why `ours` is null.")
    published: StudyValue | None


class ExhibitRow(Record):
    label: str
    x: float | None
    family: str | None = Field(default=None, description="Of the algorithm that it names.")
    cells: list[StudyCell]


class ExhibitReport(Record):
    label: str
    title: str
    chart: Chart | None = Field(description="Null for a table.")
    why_not: str | None = Field(description="Why nothing of it was rebuilt.")
    notes: list[str]
    x_title: str | None = Field(description="Given where the rows are points along a number.")
    columns: list[str]
    families: list[str | None] = Field(default=[], description="Of each column's algorithm.")
    rows: list[ExhibitRow]


class CheckReport(StudyCell):
    label: str
    needs: str
    verdict: ClaimVerdict
    doubt: str | None = Field(description="Why our figure cannot decide it.")


class ClaimReport(Record):
    statement: str
    verdict: ClaimVerdict
    because: str
    notes: list[str]
    checks: list[CheckReport]


class StudySize(Record):
    name: Size
    minutes: float = Field(description="Roughly, or at most where `has_budget`.")
    has_budget: bool
    runs: int
    rows: int


class StudyOutline(Record):
    name: str
    title: str
    summary: str
    credit: str = Field(description="Whose the published values are.")
    source: str | None
    published_on: str | None
    differences: list[str]
    claims: list[str]
    sizes: list[StudySize]
    takes_server: bool = Field(description="A second agent may serve its TLS runs.")


class StudyReport(Record):
    format: Literal[1] = 1
    study: StudyOutline
    size: Size
    host: Host | None
    server_host: Host | None
    libraries: list[str] = Field(description="Those that our rows really used.")
    headline: str
    cautions: list[str] = Field(default=[], description="What puts the verdicts in doubt.")
    claims: list[ClaimReport]
    exhibits: list[ExhibitReport]
