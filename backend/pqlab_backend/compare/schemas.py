from pydantic import Field

from pqlab_backend.kit.db import MAX_ID
from pqlab_core.catalog import Kind
from pqlab_core.compare.contender import Measure, Statistic
from pqlab_core.model import Name, Record, Request


class CompareQuery(Request):
    """An empty list leaves that filter open."""

    kind: Kind | None = Field(default=None, description="Null: `kem`, if any is selected.")
    algorithm: list[Name] = Field(default=[], max_length=200)
    implementation: list[Name] = Field(default=[], max_length=200)
    machine: list[Name] = Field(default=[], max_length=200)
    run: int | None = Field(
        default=None, ge=1, le=MAX_ID, description="Only this run, provisional rows included."
    )
    baseline: str | None = Field(
        default=None, max_length=400, description="`algorithm:implementation:machine`"
    )
    measure: Measure | None = None
    statistic: Statistic = "median"


class MeasuredContender(Record):
    algorithm: str
    implementation: str
    machine: str
    kinds: list[Kind]
