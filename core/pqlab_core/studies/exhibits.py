"""Rebuilds a paper's tables and figures from our rows."""

from pqlab_core.catalog import ALGORITHMS
from pqlab_core.measures.figure import NoFigureError, StudyFigure
from pqlab_core.measures.measure import Wanted
from pqlab_core.studies.cells import cell_of, sentence
from pqlab_core.studies.definition import Exhibit
from pqlab_core.studies.layout import entries, numeric_field
from pqlab_core.studies.measures import unit_of
from pqlab_core.studies.pick import SWEEP_TITLES, merged
from pqlab_core.studies.report import ExhibitReport, ExhibitRow
from pqlab_core.studies.results import Results


def rebuild(exhibit: Exhibit, results: Results) -> ExhibitReport:
    report = ExhibitReport(
        **exhibit.model_dump(include={"label", "title", "chart", "why_not"}),
        notes=[exhibit.note] if exhibit.note else [],
        x_title=None,
        columns=[],
        rows=[],
    )
    if exhibit.why_not:
        return report
    study, base = results.study, exhibit.wanted
    rows = entries(study, exhibit.rows, base, results.sweep)
    columns = entries(study, exhibit.columns, base, results.sweep)
    if not rows or not columns:
        report.why_not = sentence(str(results.gap(base)))
        return report
    along = numeric_field(rows)
    report.x_title = along and SWEEP_TITLES[along]
    report.columns = [column["label"] or exhibit.title for column in columns]
    report.families = [_family(column) for column in columns]
    for down, row in enumerate(rows):
        cells = []
        for across, column in enumerate(columns):
            wanted = merged(base, row, column)
            found: StudyFigure | NoFigureError
            try:
                found = results.figure(wanted)
                report.notes += found.notes
            except NoFigureError as error:
                found = error
            published = exhibit.published[down][across] if exhibit.published else None
            cells.append(cell_of(found, unit_of(study, wanted), published))
        x = along and row[along]
        report.rows.append(ExhibitRow(label=row["label"], x=x, family=_family(row), cells=cells))
    _explain_gaps(report)
    return report


def _family(entry: Wanted) -> str | None:
    """A TLS suite goes by its signature."""
    name = entry.get("algorithm") or entry.get("sig") or entry.get("kex")
    return ALGORITHMS[name].family if name else None


def _explain_gaps(report: ExhibitReport) -> None:
    cells = [cell for row in report.rows for cell in row.cells]
    reasons = list(dict.fromkeys(cell.missing for cell in cells if cell.missing))[:3]
    # A point of a scatter takes both of its figures.
    drawn = all if report.chart == "scatter" else any
    if not any(drawn(cell.ours for cell in row.cells) for row in report.rows):
        report.why_not = " ".join(reasons)
    else:
        report.notes += [f"Some values are missing: {reason}" for reason in reasons]
    report.notes = list(dict.fromkeys(report.notes))[:10]
