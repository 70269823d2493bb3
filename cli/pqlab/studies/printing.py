"""Studies for a terminal. The verdicts come last, where they stay on the screen."""

import json
import textwrap

from pqlab.tables import print_table
from pqlab.terminal import print_json
from pqlab_core.studies.evaluate import outline
from pqlab_core.studies.presets import PRESETS, preset_text
from pqlab_core.studies.reader import read_study
from pqlab_core.studies.report import ClaimReport, ExhibitReport, StudyCell, StudyReport

_WIDTH = 100


def print_presets(output_format: str) -> None:
    outlines = [outline(read_study(preset_text(name))) for name in PRESETS]
    if output_format == "json":
        print(json.dumps({"studies": [each.model_dump(mode="json") for each in outlines]}))
        return
    rows = [
        [each.name, each.title, *(f"{size.minutes:g} min" for size in each.sizes[1:])]
        for each in outlines
    ]
    print_table(("Study", "Title"), ("Quick size", "Full size"), rows)


def print_report(report: StudyReport, output_format: str) -> None:
    if output_format == "json":
        print_json(report)
        return
    study = report.study
    print(f"{study.title} ({report.size} size)")
    _say(f"Values in [brackets] are published ones, from {study.credit}.")
    _say(study.source and f"Source: {study.source}")
    _say(study.published_on and f"The paper's setup: {study.published_on}")
    if host := report.host:
        server = f" The server ran on {report.server_host.cpu}." if report.server_host else ""
        machine = f"{host.cpu}, {host.cores_text}, {host.os}.{server}"
        _say(f"This run's setup: {machine} {', '.join(report.libraries)}")
    for exhibit in report.exhibits:
        _print_exhibit(exhibit)
    if study.differences:
        print("\nHow this study differs from the paper")
    for difference in study.differences:
        _say(difference, "- ")
    for claim in report.claims:
        _print_claim(claim)
    print(f"\n{report.headline}")
    for caution in report.cautions:
        _say(caution)


def _print_exhibit(exhibit: ExhibitReport) -> None:
    print(f"\n{exhibit.label}: {exhibit.title}")
    if exhibit.why_not:
        _say(f"Not reproduced. {exhibit.why_not}")
        return
    rows = [[row.label, *map(_beside, row.cells)] for row in exhibit.rows]
    print_table([""], exhibit.columns, rows)
    for note in exhibit.notes:
        _say(note)


def _beside(cell: StudyCell) -> str:
    ours = cell.ours.text if cell.ours else "–"
    if cell.ours and cell.ours.evidence != "measured":
        ours += f" ({cell.ours.evidence})"
    return f"{ours} [{cell.published.text}]" if cell.published else ours


def _print_claim(claim: ClaimReport) -> None:
    print()
    _say(f"{_words(claim.verdict).upper()}: {claim.statement}")
    rows = [
        [c.label, _words(c.verdict), _beside(c), (c.ours and c.ours.ci95_text) or "", c.needs]
        for c in claim.checks
    ]
    if any(check.ours for check in claim.checks):
        print_table(("Check", "Verdict"), ("Result [published]", "95% interval", "Must be"), rows)
    reasons = [check.missing or check.doubt for check in claim.checks] or [claim.because]
    for note in dict.fromkeys([*reasons, *claim.notes]):
        _say(note)


def _words(verdict: str) -> str:
    return verdict.replace("_", " ")


def _say(text: str | None, mark: str = "") -> None:
    if text:
        print(textwrap.fill(mark + text, _WIDTH, subsequent_indent=" " * len(mark)))
