"""Turns tables' rows into systems. One bad cell refuses the whole file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic import ValidationError

from pqlab_core.errors import InputError, explain_problem, quoted
from pqlab_core.readiness.algorithms import identify
from pqlab_core.readiness.inventory import (
    COLUMN_KEYS,
    START_FACTS,
    WRITTEN_FACTS,
    Asset,
    System,
    listed_names,
)
from pqlab_core.readiness.readers import cells, row_assets, values
from pqlab_core.readiness.readers.columns import ASSETS_JSON, DETAILS_JSON, IGNORE, Column, words
from pqlab_core.readiness.readers.header import filled
from pqlab_core.readiness.readers.mapping import Mapping, is_exported
from pqlab_core.readiness.readers.mentions import Mentions, mentions
from pqlab_core.readiness.readers.tables import Table, letter
from pqlab_core.readiness.sanitising import folded
from pqlab_core.readiness.wording import counted, listed

_TOTAL = re.compile(r"(?:grand |sub)?totals?:?|sum", re.IGNORECASE)
_RULE = re.compile(r":?[-=]{3,}:?")
_INERT = re.compile(r"'[' ]*[-=+@]")
_STATUS = re.compile(r"(?:\w+ )?(?:status|state)")
_NOT_YET = ("planned", "proposed", "target", "future")
_NO = values.BLANK | {"no", "n", "false", "0"}
_FACTS = frozenset(WRITTEN_FACTS)


class Cell(NamedTuple):
    table: Table
    line: int
    column: int

    def __str__(self) -> str:
        return self.table.cell(self.line, self.column)

    def error(self, problem: str) -> InputError:
        return InputError(f"{self}: {problem}")


@dataclass
class Draft:
    """A system, as far as it has been read."""

    facts: dict[str, Any]
    cells: dict[str, Cell]
    assets: list[Asset] = field(default_factory=list)
    # Cells such as "TBD" in an algorithm column.
    gaps: list[Asset] = field(default_factory=list)
    # Algorithms that are named outside the algorithm columns.
    mentioned: list[tuple[Cell, Mentions]] = field(default_factory=list)

    def system(self) -> System:
        # Alone, a gap is a blank. Beside other algorithms, it keeps them from passing for all.
        roles = {each.role for each in self.assets}
        gaps = [g for g in self.gaps if roles and (g.role is None or roles & {g.role, None})]
        try:
            return System(**self.facts, assets=[*self.assets, *gaps])
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            problem = explain_problem(first)[1].removeprefix(f"{name}: ")
            problem = problem.replace("Input should", "it must").replace("String should", "it must")
            raise self.cells.get(name, self.cells["name"]).error(problem) from None


class TableReader:
    """Adds one table to `drafts`, which all of a file's tables share."""

    def __init__(self, mapping: Mapping, drafts: dict[str, Draft]) -> None:
        self.mapping, self.table, self.drafts = mapping, mapping.table, drafts
        self.is_export = mapping.is_export
        self.read = {at: each for at, each in enumerate(mapping.targets) if each.is_stored}
        self.index_of = {column.name: index for index, column in self.read.items()}
        self.listing = mapping.indexes(*COLUMN_KEYS)
        self.prices = mapping.indexes("price_per_gb", "price_per_core_month")
        self.years = mapping.indexes(*START_FACTS)
        self.carrying = mapping.indexes(ASSETS_JSON.name, DETAILS_JSON.name)
        self.searched = list(filter(self._is_searched, range(len(mapping.targets))))
        self.ticked = {at: found for at in self.searched if (found := self._heading_names(at))}
        self.statuses = [
            at for at in self.searched if _STATUS.fullmatch(words(mapping.headings[at]))
        ]
        typed = {at: each for at, each in self.read.items() if each.kind not in ("text", "choice")}
        given = ((each, cell) for at, each in typed.items() for cell in mapping.cells(at))
        self.conventions = values.Conventions.of(given, self.table.has_decimal_points)
        # Most cells repeat another of their column.
        self.value = lru_cache(maxsize=4096, typed=True)(self._value)
        self.notes: dict[str, None] = {}

    def _is_searched(self, index: int) -> bool:
        target = self.mapping.targets[index]
        if target is IGNORE or target.holds_algorithms or is_exported(self.mapping.headings[index]):
            return False
        # An export's own columns were judged when their values were first imported.
        takes_any_text = target.kind == "text" or target.name == "role"
        return takes_any_text and not (self.is_export and target.is_stored)

    def _heading_names(self, index: int) -> Mentions | None:
        """A column for each algorithm, with a tick or a size for each system that has it."""
        found = mentions(self.mapping.headings[index])
        return found if found.algorithms and index not in self.read else None

    def run(self) -> list[str]:
        """The notes."""
        for index, column in self.read.items():
            if not column.repeats and (first := self.mapping.indexes(column.name)[0]) != index:
                problem = f"column {letter(first)} gives the {column.title.lower()} already"
                raise Cell(self.table, self.table.header_line, index).error(
                    f"{problem}; remove one, or map it to something else"
                )
        unused = 0
        for line, row in self.table.rows:
            if not self._is_not_a_system(line, row):
                unused += not self._add(line, row)
        if unused:
            self.notes[f"Left out: {counted(unused, 'row')} with no name and nothing to read."] = (
                None
            )
        return list(self.notes)

    def _add(self, line: int, row: list[Any]) -> bool:
        for index in range(len(self.table.header), len(row)):
            if filled(row[index : index + 1]):
                problem = "the row has more cells than the header; quote a cell that holds a comma"
                raise Cell(self.table, line, index).error(problem)
        given = {}
        for index in self.read:
            if index < len(row) and row[index] is not None and row[index] != "":
                try:
                    if not isinstance(row[index], str | int | float | date):
                        raise InputError("this is neither text, a number nor a date")
                    if (value := self.value(index, row[index])) is not None:
                        given[index] = value
                except InputError as error:
                    raise Cell(self.table, line, index).error(str(error)) from None
        named = Cell(self.table, line, self.index_of["name"])
        mentioned = list(self._mentioned(line, row, given))
        if named.column not in given:
            if given or mentioned or any(map(filled, (row[at : at + 1] for at in self.carrying))):
                raise named.error("the name is empty")
            return False
        name = given[named.column]
        draft = self.drafts.setdefault(name.casefold(), Draft({"name": name}, {"name": named}))
        draft.mentioned += mentioned
        self._add_assets(draft, line, row, given)
        for index, value in given.items():
            if self.read[index].name in _FACTS:
                self._add_fact(draft, Cell(self.table, line, index), value)
        for index in self.years:
            if index in given and values.is_lower_bound(self.read[index], self._plain(row[index])):
                bounds = {*draft.facts.get("lower_bounds", ()), self.read[index].name}
                draft.facts["lower_bounds"] = [each for each in START_FACTS if each in bounds]
        for index in self.prices:
            if index in given and (named_in := cells.currency_in(row[index])):
                with self._blaming(line, index):
                    known = draft.facts.get("currency")
                    draft.facts["currency"] = values.with_currency(known, named_in)
        return True

    def _is_not_a_system(self, line: int, row: list[Any]) -> bool:
        """A total, a comment, a rule or a section's title."""
        if self.table.unit == "system" or self.is_export:
            return False
        texts = (str(cell).strip() for cell in row if cell not in (None, ""))
        first = next(texts, "")
        if _RULE.fullmatch(first) and all(
            _RULE.fullmatch(str(each).strip()) for each in filled(row)
        ):
            return True
        is_total = _TOTAL.fullmatch(first) and not any(text[:1].isalpha() for text in texts)
        if not (is_total or first.startswith("# ") or line in self.table.titles):
            return False
        kind = "a total" if is_total else "a title" if line in self.table.titles else "a comment"
        names = [name for cell in row for name in mentions(cell).names]
        though = f", though it names {listed(names)}" if names else ""
        self.notes[f"{capitalised(self.table.row(line))} was left out as {kind}{though}."] = None
        return True

    def _value(self, index: int, cell: object) -> Any:
        column, cell = self.read[index], self._plain(cell)
        value = values.value_of(column, cell, self.conventions)
        is_rounded = values.is_estimate(column, cell) and not values.is_lower_bound(column, cell)
        if value is not None and is_rounded:
            self.notes[f"{quoted(str(cell))} in {column.title} was read as {value:g}."] = None
        return value

    def _plain(self, cell: object) -> object:
        """The apostrophe that keeps a spreadsheet from running a cell is no part of it."""
        is_inert = self.table.unit == "line" and isinstance(cell, str) and _INERT.match(cell)
        return str(cell)[1:] if is_inert else cell

    def _mentioned(
        self, line: int, row: list[Any], given: dict[int, Any]
    ) -> Iterator[tuple[Cell, Mentions]]:
        for index in self.searched:
            if index >= len(row) or row[index] is None or row[index] == "":
                continue
            found = mentions(row[index])
            if not found.algorithms and index in self.ticked:
                found = self.ticked[index] if str(row[index]).strip().lower() not in _NO else found
            if not found.algorithms:
                continue
            if index == self.index_of["name"] and not found.is_list:
                found = found._replace(is_doubtful=True)
            if not self._only_describes(index, given):
                yield Cell(self.table, line, index), found

    def _only_describes(self, index: int, given: dict[int, Any]) -> bool:
        """A name or a curve may repeat a part of the row's own algorithms."""
        column = self.mapping.targets[index].name
        own = ", ".join(given[at] for at in self.listing if at in given)
        if not own or column not in ("name", "asset", "key_size"):
            return False
        is_part = folded(given.get(index, "")) in folded(own)
        return column == "name" or is_part or bool(mentions(own).vulnerable)

    def _add_fact(self, draft: Draft, cell: Cell, value: Any) -> None:
        column = self.read[cell.column]
        first = draft.cells.setdefault(column.name, cell)
        if (known := draft.facts.setdefault(column.name, value)) == value:
            return
        if column.name == "notes":
            joined = known if value in known else f"{known}; {value}"
            if len(joined) > column.longest:
                self.notes[f"Notes were cut to {column.longest:,} characters a system."] = None
            draft.facts["notes"] = joined[: column.longest]
        elif self.mapping.bases[cell.column] == "guess":
            draft.facts[column.name] = _cautious(column, known, value)
            kept = "first" if column.kind == "text" else "most cautious"
            heading = quoted(self.mapping.headings[cell.column])
            self.notes[f"Where a system's rows differ in {heading}, the {kept} was kept."] = None
        else:
            raise cell.error(f"{first.table.row(first.line)} gives this system another value")

    def _add_assets(self, draft: Draft, line: int, row: list[Any], given: dict[int, Any]) -> None:
        cells = [(at, self.read[at].name, value) for at, value in given.items()]
        found = [each for each in cells if each[1] in COLUMN_KEYS]
        if sizes := [(at, size) for at, column, size in cells if column == "key_size"]:
            found = row_assets.with_sizes(found, sizes)
            if len(found) == 1 and identify(family := found[0][2]).only_family:
                self.notes[f"{quoted(sizes[0][1])} is not a known size of {family}."] = None
        stated = {column: value for _, column, value in cells}
        statuses = (str(row[at]).strip().lower() for at in self.statuses if at < len(row))
        is_planned = found and any(each in _NOT_YET for each in statuses)
        if is_planned and not any(mentions(text).vulnerable for _, _, text in found):
            stated["incomplete"] = "yes"
            self.notes["A row whose status is planned cannot make its system ready."] = None
        details = None
        for index in self.carrying:
            if filled(row[index : index + 1]):
                with self._blaming(line, index):
                    if self.mapping.targets[index] is DETAILS_JSON:
                        details = row_assets.carried(row[index], dict)
                    else:
                        carried = row_assets.carried(row[index], list)
                        draft.assets += map(row_assets.asset_of, carried)
        name = draft.facts["name"]
        with self._blaming(line, found[0][0] if found else self.index_of["name"]):
            if details is not None:
                draft.assets.append(row_assets.asset_of(details | self._exported(row, stated)))
                return
            draft.assets += row_assets.row_assets(name, found, stated)
            for index in self.listing:
                text = "" if index in given or index >= len(row) else str(row[index]).strip()
                if text.lower() in values.NOT_KNOWN:
                    gap = [(index, self.read[index].name, text)]
                    draft.gaps += row_assets.row_assets(name, gap, {"role": stated.get("role")})

    def _exported(self, row: list[Any], stated: dict[str, Any]) -> dict[str, Any]:
        """No word stands for a blank here: a scanner may well have called something "unknown"."""
        texts = {
            column.name: values.text_of(column, self._plain(row[index]))
            for index, column in self.read.items()
            if filled(row[index : index + 1])
        }
        return {
            "name": texts.get("asset", texts["name"]),
            "algorithms": listed_names(texts.get("algorithms", "")),
            "role": stated.get("role"),
            "incomplete": stated.get("incomplete") == "yes",
        }

    @contextmanager
    def _blaming(self, line: int, index: int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if error.field == "name" and index not in self.carrying:
                index = self.index_of.get("asset", self.index_of["name"])
            raise Cell(self.table, line, index).error(str(error)) from None


def _cautious(column: Column, first: Any, second: Any) -> Any:
    if column.name == "use":
        return "other"
    if column.kind == "choice":
        return min(first, second, key=list(column.choices).index)
    return first if column.kind == "text" else max(first, second)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
