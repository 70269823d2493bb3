"""The inventory and its results as CSV or xlsx, which read back in, and the empty template."""

import io
from collections.abc import Callable, Sequence

from pqlab_core.export.spreadsheet import csv_text
from pqlab_core.readiness.inventory import System
from pqlab_core.readiness.pricing.cost import Price
from pqlab_core.readiness.readers.columns import ASSET_COLUMNS, COLUMNS, RESULT_PREFIX
from pqlab_core.readiness.results import Assessment, SystemAssessment
from pqlab_core.readiness.uses import ROLE_TITLES, ROLES

Rows = list[list[object]]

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
    return (
        ", ".join(system.typed_algorithms(column)) if column in ROLES else getattr(system, column)
    )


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
    return found | _figures(system.cost, _MORE_COSTS) | _figures(system.fleet, _MORE_FLEET)


def _figures(holder: object, figures: Sequence[tuple[str, str, float]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for heading, field, scale in figures:
        price = getattr(holder, field, None) or _NO_PRICE
        found[heading] = None if price.value is None else float(f"{price.value / scale:.5g}")
        found[f"{heading}, evidence"] = price.evidence or price.missing
    return found


def as_csv(rows: Rows) -> bytes:
    return csv_text(rows).encode()


def as_xlsx(rows: Rows) -> bytes:
    from openpyxl import Workbook  # Slow to import.
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    for title, table in (("Inventory", rows), ("Guide", _guide())):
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
    return [["Column", "Meaning", "Choices"], *rows]


WRITERS: dict[str, Callable[[Rows], bytes]] = {"csv": as_csv, "xlsx": as_xlsx}
