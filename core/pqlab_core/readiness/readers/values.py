"""A cell's value, by its column's kind. The form's fields are read here too."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any

from pqlab_core.errors import InputError, either, quoted
from pqlab_core.readiness.inventory import START_FACTS, currency_code
from pqlab_core.readiness.readers import cells
from pqlab_core.readiness.readers.columns import BY_NAME, Column
from pqlab_core.readiness.sanitising import PRIVATE_KEY, folded, one_line

NOT_KNOWN = {"?", "tbd", "tbc", "unknown"}
BLANK = NOT_KNOWN | {"", "-", "–", "—", "n/a", "na", "#n/a", "nan", "null", "none"}
_AT_LEAST = r"[>≥]=?|over|more than|at least"
_BOUND = re.compile(rf"(?:{_AT_LEAST}|[<≤~]=?|about|up to)? ?(.+?) ?\+?( ?[a-z]*) ?\+?")
_LOWER_BOUND = re.compile(rf"^(?:{_AT_LEAST})|\+[ a-z]*$")
_ABOVE_ONE = re.compile(r"(?!1(?:[.,]0*)?$)[1-9]\d*(?:[.,]\d*)?")
_RANGE = re.compile(r"\d[\d.,]* ?(?:-|–|to) ?(\d.*)")


@dataclass(frozen=True)
class Conventions:
    """How one table, or one form, writes its numbers and dates."""

    decimal_mark: str | None = None
    day_first: bool | None = None
    # With commas between its cells, a file does not group thousands with points.
    has_decimal_points: bool = False
    # A share above 1 shows that those with no sign are all percentages.
    has_percentages: bool = False

    @classmethod
    def of(cls, given: Iterable[tuple[Column, object]], decimal_points: bool) -> "Conventions":
        texts: dict[str, set[str]] = {"number": set(), "count": set(), "date": set()}
        percentages = False
        for column, cell in given:
            percentages |= "%" in column.units and bool(_ABOVE_ONE.fullmatch(str(cell).strip()))
            if column.kind in texts and isinstance(cell, str) and len(cell) < 100:
                texts[column.kind].add(cell)
        numbers, counts, dates = ([one_line(each) for each in kind] for kind in texts.values())
        mark = cells.decimal_mark(numbers, counts)
        return cls(mark, cells.day_first(dates), decimal_points, percentages)


def value_of(column: Column, cell: object, conventions: Conventions) -> Any:
    """None for a blank."""
    text = text_of(column, cell)
    if column.kind == "choice" and (choice := choices_of(column.name).get(folded(text))):
        return choice
    if not text or (text.lower() in BLANK and column.name != "name"):
        return None
    try:
        return _typed(column, cell, text, conventions)
    except InputError as error:
        raise InputError(f"{quoted(text)} {error}") from None


def text_of(column: Column, cell: object) -> str:
    if not isinstance(cell, str | int | float | date):
        raise InputError("this is neither text, a number nor a date")
    text = str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
    if PRIVATE_KEY.search(text):
        raise InputError("this holds a private key; remove it")
    if len(text) > column.longest:
        raise InputError(f"this is over the limit of {column.longest:,} characters")
    return one_line(text.replace("\n", ", ") if column.holds_algorithms else text)


def is_estimate(column: Column, cell: object) -> bool:
    """Years are often given as "10+" or "5-10"."""
    if "years" not in column.units or not isinstance(cell, str):
        return False
    return _without_bounds(text := one_line(cell).lower()) != text


def is_lower_bound(column: Column, cell: object) -> bool:
    return is_estimate(column, cell) and bool(_LOWER_BOUND.search(one_line(str(cell)).lower()))


def _without_bounds(text: str) -> str:
    """A range stands for its upper end, which gives the earlier dates."""
    if found := _RANGE.fullmatch(text):
        text = found[1]
    found = _BOUND.fullmatch(text)
    return found[1] + found[2] if found else text


def _typed(column: Column, cell: object, text: str, conventions: Conventions) -> object:
    if column.kind == "text":
        return currency_code(text) if column.name == "currency" else text
    if column.kind == "choice":
        if column.name == "role":
            return role_of(text)
        raise InputError(f"is not one of {either(list(column.choices))}")
    if column.kind == "date":
        return cells.calendar_date(cell if isinstance(cell, date) else text, conventions.day_first)
    whole = column.kind == "count"
    if "%" in column.units and conventions.has_percentages and not text.endswith("%"):
        text += "%"
    if text.isascii() and text.isdigit() and len(text) < 20:
        return int(text)
    mark = conventions.decimal_mark if isinstance(cell, str) else "."
    if mark is None and conventions.has_decimal_points and "," not in text:
        mark = "."
    if "years" in column.units:
        text = _without_bounds(text.lower())
    value = cells.number(text, mark, whole, column.units)
    if whole and abs(value - round(value)) > 1e-6:
        raise InputError("is not a whole number")
    return round(value) if whole else value


def with_currency(known: object, named: str) -> str:
    """A system has one currency, from its own field or from a sign beside a price."""
    if not isinstance(known, str) or not known.strip():
        return named
    if named in (
        code := currency_code(known.strip()),
        "$" * code.endswith("D"),
        "¥" * code.endswith("Y"),
    ):
        return code
    raise InputError(f"this price is in {named}, but the system's currency is {quoted(code)}")


def role_of(text: str) -> str | None:
    """None stands for both roles, which is also the cautious reading of any other words."""
    roles = {choices_of("role").get(folded(part)) for part in re.split(r"[,;/&]| and ", text)}
    return roles.pop() if len(roles) == 1 else None


@cache
def choices_of(column: str) -> dict[str, str]:
    return {
        folded(spelling): value
        for value, others in BY_NAME[column].choices.items()
        for spelling in (value, *others.split(","))
        if spelling
    }


def read_form(form: dict[str, Any]) -> dict[str, Any]:
    """Numbers and dates that were typed as text, as they would be read in a sheet."""
    typed = [
        (column, text)
        for name, text in form.items()
        if (column := BY_NAME.get(name))
        and column.kind in ("number", "count", "date")
        and isinstance(text, str)
    ]
    conventions, read = Conventions.of(typed, decimal_points=False), dict(form)
    for column, text in typed:
        try:
            read[column.name] = value_of(column, text, conventions)
            if named := cells.currency_in(text):
                read["currency"] = with_currency(read.get("currency"), named)
        except InputError as error:
            raise InputError(str(error), column.name) from None
    years = {
        column.name: is_lower_bound(column, text)
        for column, text in typed
        if column.name in START_FACTS
    }
    if years and isinstance(given := form.get("lower_bounds", []), list):
        read["lower_bounds"] = [each for each in START_FACTS if years.get(each, each in given)]
    return read
