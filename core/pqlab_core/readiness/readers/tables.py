"""Finds the table in a CSV file, a workbook or a list of JSON objects."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from pqlab_core.errors import InputError, quoted
from pqlab_core.readiness.inventory import MAX_ASSETS
from pqlab_core.readiness.readers.columns import find_column
from pqlab_core.readiness.text import label

MAX_ROWS = MAX_ASSETS
MAX_COLUMNS = 200
MAX_UNPACKED_BYTES = 64 * 2**20
HEADER_WITHIN = 50
_LAST_EXCEL_ROW = 1_048_576
_FILLED_ROW_ENDS = (b"</v></c></row>", b"</is></c></row>")
_NO_HEADER = (
    f"none of the first {HEADER_WITHIN} rows is a header with a Name or System column; "
    "the template shows the columns"
)

Row = tuple[int, list[Any]]


@dataclass
class Table:
    header: list[Any]
    rows: list[Row]
    header_line: int = 1
    unit: str = "line"
    # With commas between its cells, a file does not group thousands with points.
    has_decimal_points: bool = False
    notes: list[str] = field(default_factory=list)


def from_text(text: str) -> Table:
    delimiters = ",;\t|"
    if hint := re.match(r'"?sep=(.)"?[,;]*\n', text, re.IGNORECASE):
        delimiters = hint[1]
    start = text[:200_000]
    scores = {each: _best_header(_csv_rows(start, each, strict=False)) for each in delimiters}
    delimiter = max(scores, key=lambda each: (scores[each][0], start.count(each) * (each != "|")))
    score, line = scores[delimiter]
    if score <= 1 and (alone := _best_header(_csv_rows(start, "\x1f", strict=False)))[0]:
        delimiter, (score, line) = ",", alone  # One column, so nothing shows the delimiter.
    if not score:
        raise InputError(_NO_HEADER)
    table = _table(_csv_rows(text, delimiter, strict=True), line)
    table.has_decimal_points = delimiter == ","
    return table


def _csv_rows(text: str, delimiter: str, strict: bool) -> Iterator[Row]:
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        yield from io.StringIO(text)
        ended = True

    reader, line = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            if ended and strict:
                raise InputError(f"line {line}: a quotation mark opens a cell and never closes it")
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        if strict:
            limit = csv.field_size_limit()
            raise InputError(
                f"line {line}: a cell is over the limit of {limit:,} characters, or a quotation "
                "mark is never closed"
            ) from None


def _best_header(rows: Iterable[Row]) -> tuple[int, int]:
    """How many columns the likeliest header names, and its line."""
    best = (0, 0)
    for line, cells in islice(rows, HEADER_WITHIN):
        names = {column.name for cell in cells[:MAX_COLUMNS] if (column := find_column(cell))}
        if names & {"name", "asset"} and len(names) > best[0]:
            best = (len(names), line)
    return best


def _table(rows: Iterable[Row], header_line: int) -> Table:
    table = Table([], [], header_line)
    for line, cells in rows:
        if line > _LAST_EXCEL_ROW or len(table.rows) > MAX_ROWS:
            break
        if line < header_line or not _filled(cells):
            continue
        if _filled(cells[MAX_COLUMNS:]):
            raise InputError(f"line {line} is over the limit of {MAX_COLUMNS} columns")
        if line == header_line:
            table.header = cells[:MAX_COLUMNS]
        else:
            table.rows.append((line, cells[:MAX_COLUMNS]))
    else:
        if len(table.rows) <= MAX_ROWS:
            return table
    raise InputError(f"the table is over the limit of {MAX_ROWS:,} rows")


def _filled(cells: list[Any]) -> bool:
    return any(cell is not None and str(cell).strip() for cell in cells)


def from_xlsx(data: bytes) -> Table:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if not any(name.startswith("xl/") for name in archive.namelist()):
                raise InputError("this archive is not an xlsx workbook; save it as xlsx or CSV")
            if sum(each.file_size for each in archive.infolist()) > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES // 2**20
                raise InputError(f"the workbook unpacks to more than the limit of {limit} MiB")
            # Parsing that many rows takes seconds, so they are counted first.
            sheets = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
            for xml in map(archive.read, sheets):
                if sum(map(xml.count, _FILLED_ROW_ENDS)) > MAX_ROWS + HEADER_WITHIN:
                    raise InputError(f"a sheet is over the limit of {MAX_ROWS:,} rows")
        with warnings.catch_warnings(action="ignore"):
            return _best_sheet(data)
    except InputError:
        raise
    except Exception:  # A damaged workbook fails in zip, XML or openpyxl, each in its own way.
        raise InputError("this workbook is damaged; open it and save it again") from None


def _best_sheet(data: bytes) -> Table:
    sheets = _sheets(data, computed=False)
    scores = {title: _best_header(_sheet_rows(sheet)) for title, sheet in sheets.items()}
    title = max(scores, key=lambda each: scores[each][0])
    if not scores[title][0]:
        raise InputError(_NO_HEADER)
    table = _table(_sheet_rows(sheets[title]), scores[title][1])
    if any(_is_formula(cell) for _, cells in table.rows for cell in cells):
        # A formula stands for the value that was saved with it, or else for its own text.
        saved = dict(_table(_sheet_rows(_sheets(data, True)[title]), table.header_line).rows)
        for line, cells in table.rows:
            for index, value in enumerate(saved.get(line, [])[: len(cells)]):
                if value is not None:
                    cells[index] = value
    table.unit = "row"
    table.notes = [
        f"The sheet {quoted(label(other))} was left out; only {quoted(label(title))} was read."
        for other, (score, _) in scores.items()
        if score > 1 and other != title
    ]
    return table


def _is_formula(cell: object) -> bool:
    return cell.startswith("=") if isinstance(cell, str) else hasattr(cell, "ref")


def _sheets(data: bytes, computed: bool) -> dict[str, Any]:
    from openpyxl import load_workbook  # Slow to import. It parses XML through defusedxml.

    book = load_workbook(io.BytesIO(data), read_only=True, data_only=computed, keep_links=False)
    return {sheet.title: sheet for sheet in book.worksheets if sheet.sheet_state == "visible"}


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs write a wrong extent.
    for line, cells in enumerate(sheet.iter_rows(values_only=True, max_col=MAX_COLUMNS + 1), 1):
        yield line, [] if cells.count(None) == len(cells) else list(cells)


def from_objects(systems: list[Any]) -> Table:
    """Each system is a row, and each of its `assets` one more."""
    flat: list[tuple[int, dict[str, Any]]] = []
    for number, system in enumerate(systems, 1):
        if not isinstance(system, dict):
            raise InputError(f"system {number} is not an object")
        assets = system.pop("assets", None) or []
        flat.append((number, system))
        named = {key: value for key, value in system.items() if _names_the_system(key)}
        for asset in assets if isinstance(assets, list) else [assets]:
            given = asset if isinstance(asset, dict) else {"algorithms": asset}
            flat.append((number, {"asset": given.pop("name", None), **given, **named}))
        if len(flat) > 2 * MAX_ROWS:
            raise InputError(f"the list is over the limit of {MAX_ROWS:,} assets")
    header = list(dict.fromkeys(key for _, row in flat for key in row))
    if len(header) > MAX_COLUMNS:
        raise InputError(f"the systems are over the limit of {MAX_COLUMNS} different fields")
    if not _best_header([(1, header)])[0]:
        raise InputError("no system has a name")
    rows = [(number, [_cell(row.get(key)) for key in header]) for number, row in flat]
    return Table(header, rows, unit="system", has_decimal_points=True)


def _names_the_system(key: str) -> bool:
    return (column := find_column(key)) is not None and column.name == "name"


def _cell(value: object) -> object:
    plain = isinstance(value, list) and all(isinstance(each, str) for each in value)
    return ", ".join(value) if isinstance(value, list) and plain else value
