"""The form of a study's file. docs/studies.md describes it for people."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from pqlab_core.errors import InputError, quoted
from pqlab_core.model import Name, Request
from pqlab_core.studies.pick import Number, Pick

Size = Literal["tiny", "quick", "full"]
SIZES: tuple[Size, ...] = get_args(Size)
Chart = Literal["bars", "lines", "boxes", "scatter"]
NOT_PUBLISHED = "-"
MOST_ENTRIES = 100


def _on_one_line(given: object) -> object:
    return " ".join(given.split()) if isinstance(given, str) else given


def _dash_is_none(given: object) -> object:
    if isinstance(given, str) and given != NOT_PUBLISHED:
        raise InputError(f'{quoted(given)} is neither a number nor "{NOT_PUBLISHED}"')
    return None if given == NOT_PUBLISHED else given


def _as_list(given: object) -> object:
    return given if isinstance(given, list) else [given]


Slug = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9-]{0,39}$")]
Prose = Annotated[
    str,
    Field(min_length=1, max_length=1000, pattern=r"^[^\x00-\x1f\x7f]*$"),
    BeforeValidator(_on_one_line),
]
Published = Annotated[Number | None, BeforeValidator(_dash_is_none)]
Entries = Annotated[list[Pick], Field(min_length=1, max_length=MOST_ENTRIES)]
SpecFields = dict[str, Any]


class Axis(Request):
    """Named axes, crossed, or entries written in place."""

    names: list[Name] = Field(default=[], max_length=3)
    entries: list[Pick] = Field(default=[], max_length=MOST_ENTRIES)

    @model_validator(mode="before")
    @classmethod
    def _sort_out(cls, given: object) -> object:
        items = given if isinstance(given, list) else [given]
        return {"names" if all(isinstance(each, str) for each in items) else "entries": items}


class Exhibit(Pick):
    """A table, or with `chart` a figure. A cell is this pick, then its row's, then its column's."""

    label: Name
    title: Name
    note: Prose | None = None
    why_not: Prose | None = None
    chart: Chart | None = None
    rows: Axis = Axis.model_construct()
    columns: Axis = Axis.model_construct()
    published: list[list[Published]] | None = None


class Check(Pick):
    across: Axis = Axis.model_construct()
    at_least: Number | None = None
    at_most: Number | None = None
    crossover: bool = Field(default=False, description="Where, along `across`, a ratio passes 1.")
    correlation_with: Pick | None = None
    published: Annotated[list[Published], BeforeValidator(_as_list)] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise InputError("a check needs at_least, at_most or both")
        if self.at_least is not None and self.at_most is not None and self.at_least > self.at_most:
            raise InputError("at_least is more than at_most")
        if self.crossover and self.correlation_with:
            raise InputError("a check is a crossover or a correlation, not both")
        return self


class Claim(Request):
    statement: Prose
    note: Prose | None = None
    why_not: Prose | None = None
    checks: list[Check] = Field(default=[], max_length=20)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.checks) == bool(self.why_not):
            raise InputError("a claim has either checks or why_not")
        return self


class Study(Request):
    format: Literal[1]
    name: Slug
    title: Name
    summary: Prose
    credit: Name = Field(description="Whose the published values are.")
    source: Prose | None = None
    published_on: Prose | None = Field(default=None, description="Their hardware and software.")
    differences: list[Prose] = Field(default=[], max_length=30)
    minutes: dict[Size, Annotated[Number, Field(gt=0, le=7 * 24 * 60)]] = Field(min_length=1)
    runs: dict[Slug, SpecFields] = Field(min_length=1, max_length=20)
    axes: dict[Slug, Entries] = Field(default={}, max_length=50)
    claims: list[Claim] = Field(default=[], max_length=50)
    exhibits: list[Exhibit] = Field(default=[], max_length=50)

    @property
    def sizes(self) -> list[Size]:
        return [size for size in SIZES if size in self.minutes]
