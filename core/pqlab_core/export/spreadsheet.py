"""CSV in which a user's text stays text."""

import csv
import io
from collections.abc import Iterable


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """With the byte-order mark that makes Excel read it as UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in rows)
    return "\ufeff" + text.getvalue()


def _inert(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    runs = isinstance(cell, str) and cell.lstrip("' \t\r\n").startswith(("=", "+", "-", "@"))
    return f"'{cell}" if runs else cell
