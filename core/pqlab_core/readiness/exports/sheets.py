"""The inventory and its results as CSV or xlsx, which read back in, and the empty template."""

import io
import json
from collections.abc import Callable, Sequence
from typing import Literal

from pqlab_core.export.spreadsheet import csv_text
from pqlab_core.readiness.inventory import Asset, System
from pqlab_core.readiness.pricing.cost import Price
from pqlab_core.readiness.readers.columns import (
    ASSET_COLUMNS,
    ASSETS_JSON,
    BY_NAME,
    COLUMNS,
    DETAILS_JSON,
    GUIDE_HEADER,
    RESULT_PREFIX,
)
from pqlab_core.readiness.readers.values import BLANK
from pqlab_core.readiness.results import Assessment, SystemAssessment
from pqlab_core.readiness.uses import ROLE_TITLES, ROLES

Rows = list[list[object]]

# Excel cuts a cell at 32,767 characters, and a table is read up to 200 columns.
_CELL_LENGTH = 30_000
_ASSET_CELLS = 110
_ASSET_FIELDS = ("algorithms", "role", "incomplete")
_NO_PRICE = Price(value=None)
_COSTS = (
    ("added median (ms)", "median_ns", 1e6),
    ("added p95 (ms)", "p95_ns", 1e6),
    ("added bytes", "wire_bytes", 1),
    ("added cores at peak", "peak_cores", 1),
    ("added energy (mJ)", "energy_mj", 1),
)
_FLEET = (
    ("added GB a month", "monthly_bytes", 1e9),
    ("server cores", "server_cores", 1),
    ("seconds to reconnect", "reconnect_seconds", 1),
    ("added money a month", "monthly_money", 1),
)
# These come last, so that the earlier columns keep their places.
_MORE_COSTS = (("added server CPU (ms)", "server_cpu_ns", 1e6),)
_MORE_FLEET = (
    ("added MB a month for a device", "device_monthly_bytes", 1e6),
    ("added server CPU seconds a month", "monthly_cpu_seconds", 1),
)


def template() -> Rows:
    return [[column.title for column in COLUMNS]]


def exported(
    form: Literal["csv", "xlsx"], assessment: Assessment, systems: Sequence[System]
) -> bytes:
    """A row for each system. The assets of other files go in its last cells, or a second sheet."""
    rows = results(assessment, systems)
    by_name = {system.name: _carried(system) for system in systems}
    carried = {each.name: by_name[each.name] for each in assessment.systems}
    if form == "xlsx":
        return as_xlsx(rows, _asset_rows(carried))
    cells = [_asset_cells(assets) for assets in carried.values()]
    width = max([1, *map(len, cells)])
    rows[0] += [ASSETS_JSON.title, *(f"{ASSETS_JSON.title} {n}" for n in range(2, width + 1))]
    for row, own in zip(rows[1:], cells, strict=True):
        row += own + [""] * (width - len(own))
    return as_csv(rows)


def results(assessment: Assessment, systems: Sequence[System]) -> Rows:
    by_name = {system.name: system for system in systems}
    rows = template()
    for number, assessed in enumerate(assessment.systems):
        found = {"policy": assessment.policy.title, "quantum year": assessment.quantum_year}
        found |= _results(assessed)
        if number == 0:
            rows[0] += [RESULT_PREFIX + heading for heading in found]
        system = by_name[assessed.name]
        rows.append([*(_given(system, column.name) for column in COLUMNS), *found.values()])
    return rows


def _given(system: System, column: str) -> object:
    """A scanner's or a certificate's algorithms stay out, or reading back would double them."""
    if column not in ROLES:
        return system.as_written(column)
    typed = (each for each in system.assets if each.column == column and _fits_a_cell(each))
    return ", ".join(dict.fromkeys(name for each in typed for name in each.algorithms))


def _fits_a_cell(asset: Asset) -> bool:
    """Whether the Key exchange or Authentication cell says all that there is to say of it."""
    is_typed = asset.column in ROLES and asset.column == asset.role and not asset.incomplete
    return (
        is_typed and bool(asset.algorithms) and BLANK.isdisjoint(map(str.lower, asset.algorithms))
    )


def _carried(system: System) -> list[Asset]:
    return [each for each in system.assets if not _fits_a_cell(each)]


def _as_json(asset: Asset, *left_out: str) -> str:
    fields = asset.model_dump(mode="json", exclude_defaults=True, exclude=set(left_out))
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def _asset_cells(assets: list[Asset]) -> list[str]:
    texts = [_as_json(each) for each in assets]
    room = max(_CELL_LENGTH, sum(map(len, texts)) // _ASSET_CELLS)
    cells: list[list[str]] = []
    used = room
    for text in texts:
        if (used := used + len(text) + 1) > room:
            cells.append([])
            used = len(text)
        cells[-1].append(text)
    return [f"[{','.join(each)}]" for each in cells]


def _asset_rows(carried: dict[str, list[Asset]]) -> Rows:
    titles = [BY_NAME[name].title for name in ("asset", *_ASSET_FIELDS)]
    rows: Rows = [["System", *titles, DETAILS_JSON.title]]
    for system, assets in carried.items():
        for each in assets:
            cells = [", ".join(each.algorithms), each.role, "yes" if each.incomplete else None]
            rows.append([system, each.name, *cells, _as_json(each, "name", *_ASSET_FIELDS)])
    return rows


def _results(system: SystemAssessment) -> dict[str, object]:
    plan = system.roadmap
    found: dict[str, object] = {"state": system.state, "risk": system.risk, "effort": system.effort}
    for role in ROLES:
        title, verdict = ROLE_TITLES[role].lower(), getattr(system, role)
        advice = next((each for each in system.recommendations if each.role == role), None)
        found |= {
            f"{title} verdict": verdict.state,
            f"{title} in use": ", ".join(verdict.algorithms),
            f"{title} reasons": " ".join(verdict.reasons),
            f"{title} replacement": advice and advice.algorithm,
            f"{title} runner-up": advice and advice.runner_up,
        }
    found |= {
        "exposure (years)": system.mosca.exposure_years,
        "deadline": plan.deadline,
        "latest start": plan.latest_start,
        "next phase": plan.phase,
        "blockers": " ".join(plan.blockers),
    }
    found |= _figures(system.cost, _COSTS) | _figures(system.fleet, _FLEET)
    checks = system.cost.budgets if system.cost else []
    found["budgets"] = ", ".join(f"{each.budget} {each.outcome}" for each in checks)
    notes = [system.cost.caution, *system.cost.notes] if system.cost else []
    found["assumptions"] = " ".join(filter(None, notes))
    found |= _figures(system.cost, _MORE_COSTS) | _figures(system.fleet, _MORE_FLEET)
    limitations = dict.fromkeys(each.limitation for each in system.recommendations)
    return found | {"limitations of the replacements": " ".join(filter(None, limitations))}


def _figures(holder: object, figures: Sequence[tuple[str, str, float]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for heading, field, scale in figures:
        price = getattr(holder, field, None) or _NO_PRICE
        found[heading] = None if price.value is None else float(f"{price.value / scale:.5g}")
        found[f"{heading}, evidence"] = price.evidence or price.missing
    return found


def as_csv(rows: Rows) -> bytes:
    return csv_text(rows).encode()


def as_xlsx(rows: Rows, assets: Rows | None = None) -> bytes:
    from openpyxl import Workbook  # Slow to import.
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    for title, table in (("Inventory", rows), ("Assets", assets), ("Guide", _guide())):
        if table is None:
            continue
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "B2"
        for index in range(len(table[0])):
            longest = max(len(str(row[index] or "")) for row in table[:200] if index < len(row))
            sheet.column_dimensions[get_column_letter(index + 1)].width = min(70, longest + 3)
        for number, row in enumerate(table):
            cells = list(row)
            for index, value in enumerate(row):
                if isinstance(value, str) and (number == 0 or value.startswith(("=", "#"))):
                    cells[index] = cell = WriteOnlyCell(sheet, value)
                    cell.data_type = "s"  # Or it would be a formula, or an error code.
                    cell.font = Font(name="Calibri", size=11, bold=number == 0)
            sheet.append(cells)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def _guide() -> Rows:
    described = (*COLUMNS, *ASSET_COLUMNS)
    rows: Rows = [[each.title, each.meaning, ", ".join(each.choices)] for each in described]
    return [list(GUIDE_HEADER), *rows]


WRITERS: dict[str, Callable[[Rows], bytes]] = {"csv": as_csv, "xlsx": as_xlsx}
