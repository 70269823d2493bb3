"""What each column of a table holds, and how a message points at a cell."""

from pqlab_core.errors import InputError, quoted
from pqlab_core.readiness.readers.columns import BY_NAME, RESULT_PREFIX, Column, find_column
from pqlab_core.readiness.readers.tables import Table
from pqlab_core.readiness.text import folded, label, listed

_NAME, _ASSET = BY_NAME["name"], BY_NAME["asset"]


def columns_of(table: Table) -> dict[int, Column]:
    """By index. Those that are not understood go into the table's notes."""
    headings = [label(str(heading or ""), 80) for heading in table.header]
    # Beside a System column, Name is the asset's.
    has_system = any(folded(each) in ("system", "systemname") for each in headings)
    # Name or System comes before a word that only might name it, such as Host.
    naming = min(
        (each for each in headings if find_column(each) is _NAME),
        key=lambda each: (not folded(each).startswith("system"), folded(each) != "name"),
        default=None,
    )
    found: dict[int, Column] = {}
    unknown = []
    for index, heading in enumerate(headings):
        column = _ASSET if has_system and folded(heading) == "name" else find_column(heading)
        if column is None:
            unknown += (
                [quoted(heading)] if heading and not heading.startswith(RESULT_PREFIX) else []
            )
        elif column is _NAME and heading != naming:
            unknown.append(quoted(heading))
        elif twins := [at for at, each in found.items() if each is column]:
            problem = (
                f"column {_letter(twins[0])} gives the {column.title.lower()} already; remove one"
            )
            raise error_at(table, table.header_line, index, problem)
        else:
            found[index] = column
    if unknown:
        table.notes.append(f"These columns were left out: {listed(unknown, 8)}.")
    if _NAME not in found.values():
        return {index: _NAME if each is _ASSET else each for index, each in found.items()}
    return found


def error_at(table: Table, line: int, index: int, problem: str) -> InputError:
    heading = label(str(table.header[index] or ""), 40) if index < len(table.header) else ""
    if table.unit == "system":
        return InputError(f"system {line}, field {heading}: {problem}")
    column = _letter(index) + (f" ({heading})" if heading else "")
    return InputError(f"{table.unit} {line}, column {column}: {problem}")


def _letter(index: int) -> str:
    return (_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
