from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pqlab import options
from pqlab.terminal import print_json
from pqlab_core.errors import InputError, quoted, unknown_name

if TYPE_CHECKING:
    from pqlab_core.export.bundle import Bundle
    from pqlab_core.export.formats import TextFormat
    from pqlab_core.export.publication.plots import FigureFormat
    from pqlab_core.export.results import RunResults
    from pqlab_core.export.table import Table

_bundle_file = click.argument("file", type=options.FILE)
_run = click.option(
    "--run",
    "number",
    type=click.IntRange(1),
    help="Use only this run of the bundle, counted from 1.",
)
_NEW_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)
_ACROSS = "across"


def _view_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """They choose what the tables and figures for a paper show."""
    for option in (
        click.option(
            "--width",
            type=click.Choice(["column", "page", "one-column"]),
            help="The width in print: one of two columns, both columns, or a one-column page.  "
            "[default: page]",
        ),
        click.option(
            "--statistic",
            type=click.Choice(["median", "mean", "p95"]),
            help="The statistic to show.",
        ),
        click.option("--measure", help="What the ratios compare, such as an operation or `total`."),
        click.option(
            "--baseline",
            metavar="ALGORITHM[:LIBRARY[:MACHINE]]",
            multiple=True,
            help="The baseline of the ratios. Repeat it for the other tables.",
        ),
        click.option(
            "--machines",
            "--machine",
            metavar="A,B",
            multiple=True,
            help="Show only these machines.",
        ),
        click.option(
            "--impl",
            "implementations",
            metavar="A,B",
            multiple=True,
            help="Show only these implementations.",
        ),
        click.option(
            "--algorithms", metavar="A,B", multiple=True, help="Show only these algorithms."
        ),
    ):
        command = option(command)
    return command


@click.group()
def bundle() -> None:
    """Pack runs into a file, and make tables and figures from it.

    A bundle is a ZIP file with the results and raw samples, so that others can verify a paper's
    figures and repeat its runs.
    """


@bundle.command()
@click.argument("results", metavar="[MACHINE=]RESULT...", nargs=-1, required=True)
@click.option("--output", type=_NEW_FILE, required=True, help="The ZIP file to write.")
@click.option("--no-host-names", is_flag=True, help="Make the bundle anonymous, for blind review.")
@_view_options
def make(results: tuple[str, ...], output: Path, no_host_names: bool, **choices: Any) -> None:
    """Make a bundle from result files.

    A RESULT is a result document, another bundle, or any file that `pqlab import` reads. The
    options that choose the tables and figures are stored in the bundle.
    """
    from pqlab.bundles.choices import chosen_view, tables_for
    from pqlab.bundles.inputs import gathered
    from pqlab_core.export.bundle import write_bundle
    from pqlab_core.export.publication.anonymous import without_names
    from pqlab_workers.files import write_whole

    run, kept = gathered(results)
    view = chosen_view(run, kept, **choices)
    if view != kept:
        tables_for(run, view)
    if no_host_names:
        run, view = without_names(run, view)
    write_whole(output, write_bundle(run, view))


@bundle.command()
@_bundle_file
@click.option(
    "--format",
    "kind",
    type=click.Choice(["markdown", "csv", "latex"]),
    default="markdown",
    show_default=True,
    help="The format of the tables.",
)
@click.option(
    "--table",
    help="The table to print. kem, signature and handshake combine all runs and machines for a "
    "paper, and `across` prints all of those. For one run, paper and paper-ratios are formatted "
    "for print, and measurements and comparison have plain numbers.  [default: across for several "
    "runs; for one, measurements and, except in CSV, comparison]",
)
@_run
@click.option(
    "--columns",
    metavar="A,B",
    multiple=True,
    help="Print only these columns, which may be any fields of a row.",
)
@click.option("--rows", metavar="1,3", multiple=True, help="Print only these rows, counted from 1.")
@click.option("--methods", is_flag=True, help="End with the methods paragraph.")
@_view_options
def tables(
    file: Path,
    kind: "TextFormat",
    table: str | None,
    number: int | None,
    columns: tuple[str, ...],
    rows: tuple[str, ...],
    methods: bool,
    **choices: Any,
) -> int:
    """Verify a bundle and print its tables.

    The tables are rebuilt from the bundle's results. The exit code is 1 if a file does not match
    its hash, or if a stored table does not follow from the results.
    """
    from pqlab.bundles.choices import chosen_view, tables_for
    from pqlab_core.export.formats import as_text
    from pqlab_core.export.methods import methods_paragraph
    from pqlab_core.export.publication.text import paper_text

    opened = _open(file)
    run = _one_run(opened.run, number) if number else opened.run
    if _is_across(table, len(run.runs()) > 1, any(choices.values()), bool(columns or rows)):
        if columns or rows:
            raise InputError("choose this table's rows with --algorithms, --impl and --machines")
        view = chosen_view(run, opened.manifest.view, **choices)
        found = tables_for(run, view, None if table in (_ACROSS, "paper") else table)
        if kind == "csv" and len(found) > 1:
            names = ", ".join(each.name for each in found)
            raise InputError(f"a CSV file holds one table; choose with --table from {names}")
        texts = [paper_text(e, kind, view.width, e.methods * methods) for e in found]
    else:
        if any(choices.values()):
            raise InputError(
                f"{table or 'measurements'} lists every row; --algorithms, --width and the like "
                f"are for `--table {_ACROSS}`"
            )
        *first, last = _tables_of_one(_one_run(run, None), table, kind, columns, rows)
        paragraph = methods_paragraph([each.document for each in run.results]) * methods
        texts = [*(as_text(each, kind) for each in first), as_text(last, kind, paragraph)]
    click.echo("\n".join(texts).encode(), nl=False)
    return _report_check(opened)


@bundle.command()
@_bundle_file
@click.option("--output", type=options.FOLDER, required=True, help="The folder to write into.")
@click.option(
    "--format",
    "kinds",
    type=click.Choice(["pdf", "svg", "png"]),
    multiple=True,
    default=["pdf"],
    help="The file format; repeat the option for several. Each PDF comes with the LaTeX that "
    "includes it.  [default: pdf]",
)
@click.option("--table", help="Draw only the figures of kem, signature or handshake.")
@click.option(
    "--figure",
    "names",
    type=click.Choice(["time", "operations", "ratio", "size"]),
    multiple=True,
    help="The figure to draw; repeat the option for several.  [default: all]",
)
@_run
@_view_options
def figures(
    file: Path,
    output: Path,
    kinds: tuple["FigureFormat", ...],
    table: str | None,
    names: tuple[str, ...],
    number: int | None,
    **choices: Any,
) -> int:
    """Verify a bundle and draw its figures for print."""
    from pqlab.bundles.choices import chosen_view, tables_for
    from pqlab_core.export.publication.drawing import drawn
    from pqlab_core.export.publication.plots import plots_of
    from pqlab_workers.files import WriteError, write_whole

    opened = _open(file)
    run = _one_run(opened.run, number) if number else opened.run
    view = chosen_view(run, opened.manifest.view, **choices)
    plots = {
        f"{each.name}-{plot.name}": plot
        for each in tables_for(run, view, table)
        for plot in plots_of(each, view.width)
        if not names or plot.name in names
    }
    if not plots:
        raise InputError(f"these results have nothing for the figure {names[0]}")
    refusals = [f"{stem} is not drawn: {e.refusal}" for stem, e in plots.items() if e.refusal]
    if refusals and (names or len(refusals) == len(plots)):
        raise InputError(refusals[0])
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WriteError(output, error) from None
    for stem, plot in plots.items():
        if plot.refusal:
            continue
        files = {f"{stem}.{kind}": drawn(plot, kind) for kind in kinds}
        if "pdf" in kinds:
            files[f"{stem}.tex"] = plot.latex(stem).encode()
        for name, content in files.items():
            write_whole(output / name, content)
            click.echo(output / name)
    for each in refusals:
        click.echo(f"pqlab: {each}", err=True)
    return _report_check(opened)


@bundle.command()
@_bundle_file
@_run
@options.output_format
@click.option("--output", type=_NEW_FILE, help="Also save the new results as a bundle.")
@click.option("--connect", is_flag=True, help="Allow connections to the sites that the run names.")
def repeat(
    file: Path, number: int | None, output_format: str, output: Path | None, connect: bool
) -> int:
    """Repeat a bundle's run on this machine.

    It uses the same spec and seed, and prints the new figures beside the bundle's.
    """
    from pqlab.bundles.inputs import of_one_machine
    from pqlab.local_run import run_here
    from pqlab.result_output import saving_result
    from pqlab.tables import print_table
    from pqlab.workloads import BY_NAME
    from pqlab_core.export.bundle import write_bundle
    from pqlab_core.export.differences import differences, side_by_side
    from pqlab_core.readiness.wording import listed
    from pqlab_workers.settings import load_settings

    run = _one_run(_open(file).run, number)
    spec = run.results[0].document.spec
    if spec.needs_server_agent:
        raise InputError("this run takes two agents; send its spec.json to POST /api/runs")
    # Someone else may have made the bundle.
    if spec.sites and not connect:
        raise InputError(f"this run connects to {listed(spec.sites)}; allow that with --connect")
    options.check_output(output)
    workload = BY_NAME[spec.workload]
    document, interrupted = run_here(spec, workload.prepare_here(spec, load_settings(), {}))
    packed = write_bundle(of_one_machine(run.title, document)) if output else None
    with saving_result(document, output, output_format, packed):
        if output_format == "json":
            print_json(document)
        else:
            workload.print_results(document)
    for each in run.results:
        what, figures = side_by_side(each.document, document)
        if figures and output_format != "json":
            click.echo(f"\nBeside the bundle's figures from {quoted(each.machine)}:")
            print_table((what,), ("In the bundle", "Here", "95% intervals"), figures)
        found = "; ".join(differences(each.document, document)) or "the same CPU, system and builds"
        click.echo(f"Against {quoted(each.machine)}: {found}.", err=True)
    if interrupted:
        raise click.Abort
    return int(any(row.status == "failed" for row in document.measurements))


def _is_across(table: str | None, of_several: bool, has_choices: bool, has_picks: bool) -> bool:
    if table is None:
        return (of_several or has_choices) and not has_picks
    if table == "paper":
        return of_several
    return table in (_ACROSS, "kem", "signature") or table.startswith("handshake")


def _tables_of_one(
    run: "RunResults", table: str | None, kind: str, columns: tuple[str, ...], rows: tuple[str, ...]
) -> list["Table"]:
    from pqlab_core.export.paper import paper_tables

    plain = run.tables()
    rebuilt = plain | paper_tables(run)
    if table is not None and table not in rebuilt:
        raise unknown_name("table", table, [*rebuilt, _ACROSS, "kem", "signature", "handshake"])
    one = table or ("measurements" if columns or rows or kind == "csv" else None)
    count = len(rebuilt[one].rows) if one else 0
    numbers = options.numbers("--rows", rows, options.whole_number, 1, count)
    return [
        rebuilt[name].chosen(options.names(columns), numbers) for name in ([one] if one else plain)
    ]


def _one_run(run: "RunResults", number: int | None) -> "RunResults":
    runs = run.runs()
    if (number is None and len(runs) > 1) or (number or 1) > len(runs):
        listing = "; ".join(
            f"{place} is {quoted(each.results[0].document.spec.title)} on "
            f"{quoted(each.results[0].machine)}"
            for place, each in enumerate(runs, start=1)
        )
        raise InputError(f"choose one of this bundle's runs with --run: {listing}")
    return runs[(number or 1) - 1]


def _report_check(opened: "Bundle") -> int:
    is_sound, remark = _checked(opened)
    if remark:
        click.echo(f"pqlab: {remark}", err=True)
    return int(not is_sound)


def _checked(opened: "Bundle") -> tuple[bool, str | None]:
    """Whether the bundle is sound, and what its reader should know."""
    from pqlab_core.export.bundle import TABLE_RULES

    if altered := opened.altered_files():
        fate = (
            "has changed since the bundle was made"
            if altered[0] in opened.digests
            else "is missing"
        )
        return False, f"{quoted(altered[0])} {fate}"
    if not (differing := opened.tables_that_differ()):
        return True, None
    rules = opened.manifest.table_rules
    if rules == TABLE_RULES:
        return False, f"{quoted(differing[0])} does not follow from the bundle's results"
    return True, (
        f"this bundle was made under {'older' if rules < TABLE_RULES else 'newer'} table rules "
        f"(version {rules}; this pqlab has version {TABLE_RULES}). Its files match their hashes. "
        "What is printed was rebuilt from its results by this pqlab's rules, so the tables "
        "stored in it differ and were not checked against the results."
    )


def _open(file: Path) -> "Bundle":
    from pqlab.bundles.inputs import content_of
    from pqlab_core.export.bundle import read_bundle

    return read_bundle(content_of(file))
