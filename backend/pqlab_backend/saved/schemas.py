from datetime import datetime
from typing import Literal

from pydantic import Field

from pqlab_backend.compare.schemas import CompareQuery
from pqlab_backend.runs.schemas import Title
from pqlab_core.compare.result import Comparison
from pqlab_core.model import Record, Request, Text


class SaveRequest(Request):
    title: Title
    notes: Text = ""
    query: CompareQuery = CompareQuery()


class UsedRun(Record):
    id: int
    title: str
    shown: bool = Field(
        description="It gave a contender's figures. The others were read for pairs and variance."
    )
    state: Literal["present", "deleted", "purged"]


class SavedSummary(Record):
    id: str = Field(description="Its page is /compare/saved/{id}.")
    title: str
    notes: str
    headline: str | None
    created_by: str | None
    created_at: datetime
    runs: list[UsedRun]


class SavedView(SavedSummary):
    query: CompareQuery
    comparison: Comparison


class SavedPage(Record):
    saved: list[SavedSummary] = Field(description="Newest first.")
    next_offset: int | None
