from __future__ import annotations

import gc
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click
from pydantic_core import to_json

from pqlab import options
from pqlab_core.errors import InputError, quoted, unknown_name

if TYPE_CHECKING:
    from pqlab_core.readiness.inventory import ParsedInventory
    from pqlab_core.readiness.policies import Policy
    from pqlab_core.readiness.pricing.evidence import Archive

MAX_RESULTS_BYTES = 512 * 2**20
MOST_REASONS = 10
_INPUT = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
_OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)


@click.command(epilog="The exit code is 1 if a --fail-on condition is met, and 2 on bad input.")
@click.argument("files", nargs=-1, type=_INPUT, metavar="FILE...")
@click.option(
    "--policy",
    default="nist-ir-8547",
    show_default=True,
    metavar="NAME|FILE",
    help="The policy to check against: nist-ir-8547, us-federal, cnsa-2.0, eu, eccg, uk-ncsc, bsi, "
    "anssi, asd, canada, or your own TOML or JSON file.",
)
@click.option(
    "--quantum-year",
    type=int,
    metavar="YEAR",
    help="The year in which a quantum computer is assumed to break today's public-key "
    "cryptography.  [default: 2035]",
)
@click.option(
    "--system", metavar="NAME", help="Put the CBOMs, certificates and scans into this one system."
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="HEADING=FIELD",
    help="Read a sheet's column, by heading or letter, as name, algorithms, key_exchange, planned, "
    "ignore or any other field of the template. Can be repeated.",
)
@click.option(
    "--skip-sheet",
    "skipped",
    multiple=True,
    metavar="NAME",
    help="Leave out this sheet of a workbook. Can be repeated.",
)
@click.option(
    "--results",
    multiple=True,
    type=_INPUT,
    help="Price the replacements with this file from `pqlab bench --output`. Can be repeated.",
)
@click.option(
    "--fail-on",
    multiple=True,
    metavar="CONDITION,...",
    help="Exit with 1 if a system is vulnerable, unknown (which includes vulnerable), "
    "non-compliant, not-ready, overdue, over-budget (which includes a budget that could not be "
    "checked) or clearly-over-budget.",
)
@click.option("--report", "html", type=_OUTPUT, help="Write a printable report as one HTML file.")
@click.option("--csv", type=_OUTPUT, help="Write the systems and their results as CSV.")
@click.option("--xlsx", type=_OUTPUT, help="Write the same table as an Excel workbook.")
@click.option("--cbom", type=_OUTPUT, help="Write the inventory as a CycloneDX 1.6 CBOM.")
@click.option("--example", is_flag=True, help="Assess a fictional telecom operator.")
@click.option("--template", type=_OUTPUT, help="Only write an empty .csv or .xlsx to fill in.")
@options.output_format
def readiness(
    files: tuple[Path, ...],
    policy: str,
    quantum_year: int | None,
    system: str | None,
    columns: tuple[str, ...],
    skipped: tuple[str, ...],
    results: tuple[Path, ...],
    fail_on: tuple[str, ...],
    example: bool,
    template: Path | None,
    output_format: str,
    **paths: Path | None,
) -> int:
    """Plan a post-quantum migration from an inventory.

    Each FILE is a scan, a spreadsheet, a CBOM or a certificate, and is recognised by its content.
    The plan says which systems a quantum computer would break, when each must start to migrate,
    and what the replacement costs.
    """
    # The command makes many small objects and no garbage, so collecting would only cost time.
    gc.disable()
    from pqlab_core.readiness import exports
    from pqlab_core.readiness.assessment import Assessor
    from pqlab_core.readiness.example import example as fictional
    from pqlab_core.readiness.gate import CONDITIONS, unchecked_budgets
    from pqlab_core.readiness.merging import merge, notes_of
    from pqlab_core.readiness.wording import listed
    from pqlab_workers.files import write_whole

    outputs = {form: path for form in get_args(exports.Export) if (path := paths.get(form))}
    _check_outputs([*outputs.values(), *filter(None, [template])], (*files, *results))
    if template:
        write = exports.sheets.WRITERS["xlsx" if template.suffix.lower() == ".xlsx" else "csv"]
        write_whole(template, write(exports.sheets.template()))
        return 0
    if not files and not example:
        raise InputError("give a scan, a spreadsheet, a CBOM or a certificate, or try --example")
    conditions = [name.lower().replace("_", "-") for name in options.names(fail_on)]
    if strange := [name for name in conditions if name not in CONDITIONS]:
        raise unknown_name("--fail-on condition", strange[0], CONDITIONS)
    assessor = Assessor(_policy(policy), date.today(), quantum_year, _archive(results))
    readings = _read(files, system, columns, skipped)
    systems = merge([], [*readings, fictional()] if example else readings)
    assessment = assessor.portfolio(systems)
    assessment.notes = notes_of(readings)

    for form, path in outputs.items():
        write_whole(path, exports.export(form, assessor, systems))
    for note in assessment.notes:
        click.echo(note, err=True)
    if output_format == "json":
        # Straight to bytes, since a large inventory's JSON has tens of megabytes.
        click.echo(to_json(assessment), nl=False)
        click.echo()
    else:
        from pqlab.tables.readiness import print_assessment

        print_assessment(assessment)
    met = {each: names for each in conditions if (names := CONDITIONS[each](assessment))}
    for condition, names in met.items():
        click.echo(f"pqlab: --fail-on {condition}: {listed(names)}", err=True)
    if "over-budget" in met:
        unchecked = unchecked_budgets(assessment)
        for sentence in unchecked[:MOST_REASONS]:
            click.echo(sentence, err=True)
        if unchecked[MOST_REASONS:]:
            click.echo("Use --format json to see the outcome of every budget.", err=True)
    # Or Python would search all those objects for cycles as it exits.
    gc.freeze()
    return int(bool(met))


def _read(
    files: tuple[Path, ...], system: str | None, columns: tuple[str, ...], skipped: tuple[str, ...]
) -> list[ParsedInventory]:
    from pqlab.tables.columns import mapping_lines
    from pqlab_core.readiness.layouts import Corrections, SheetError, TableLayout, tables_of
    from pqlab_core.readiness.readers import MAX_FILE_BYTES, read
    from pqlab_core.readiness.sanitising import folded

    corrections = Corrections({}, dict(map(_correction, columns)), frozenset(skipped))

    def show(tables: list[TableLayout]) -> None:
        for line in mapping_lines(tables):
            click.echo(line, err=True)

    try:
        readings = [read(p.name, _bytes(p, MAX_FILE_BYTES), system, corrections) for p in files]
    except SheetError as error:
        show(error.tables)
        raise
    tables = tables_of(readings)
    found = [column for table in tables for column in table.columns]
    known = {key for each in found for key in (folded(each.heading), each.letter)}
    for heading in corrections.by_heading:
        if not {heading, folded(heading)} & known:
            headings = dict.fromkeys(each.heading or each.letter for each in found)
            raise unknown_name("--column heading", heading, headings)
    sheets = dict.fromkeys(each.sheet for each in tables if each.sheet)
    if strange := [name for name in skipped if name not in sheets]:
        raise unknown_name("--skip-sheet name", strange[0], sheets)
    show(tables)
    return readings


def _correction(given: str) -> tuple[str, str]:
    from pqlab_core.readiness.readers.columns import BY_NAME, find_target

    heading, _, field = (each.strip() for each in given.rpartition("="))
    if not heading:
        raise InputError(f"--column {quoted(given)}: write it as HEADING=FIELD")
    if (target := find_target(field)) is None:
        raise unknown_name("--column field", field, BY_NAME)
    return heading, target.name


def _check_outputs(outputs: list[Path], inputs: tuple[Path, ...]) -> None:
    for path in outputs:
        if not path.parent.is_dir():
            raise InputError(f"there is no folder {path.parent}")
        if path.resolve() in {each.resolve() for each in inputs}:
            raise InputError(f"{path} is an input too; writing there would lose it")


def _bytes(path: Path, limit: int) -> bytes:
    """One byte over the limit is enough for the reader to refuse it."""
    with click.open_file(path, "rb") as file:
        return bytes(file.read(limit + 1))


def _policy(name: str) -> Policy:
    from pqlab_core.readiness.policies import MAX_POLICY_BYTES, find_policy, read_policy

    if not name.lower().endswith((".toml", ".json")):
        return find_policy(name)
    if not Path(name).is_file():
        raise InputError(f"--policy: there is no file {name}")
    return read_policy(Path(name).name, _bytes(Path(name), MAX_POLICY_BYTES))


def _archive(paths: tuple[Path, ...]) -> Archive | None:
    if not paths:
        return None
    from pydantic import ValidationError

    from pqlab_core.decoding import decode
    from pqlab_core.errors import explain_problem
    from pqlab_core.readiness.pricing.rows import of_documents
    from pqlab_core.workloads import ResultDocument

    documents = []
    for path in paths:
        if len(data := _bytes(path, MAX_RESULTS_BYTES)) > MAX_RESULTS_BYTES:
            raise InputError(f"{path.name} is over the limit of {MAX_RESULTS_BYTES // 2**20} MiB")
        try:
            documents.append(ResultDocument.model_validate_json(decode(data)[0]))
        except ValidationError as error:
            problem = explain_problem(error.errors()[0])[1]
            raise InputError(f"{path.name} is not a result of `pqlab bench`: {problem}") from None
        documents[-1].check_ended(path.name)
    return of_documents(documents)
