from pathlib import Path
from typing import Any

import click

from pqlab import options


@click.group()
def bench() -> None:
    """Measure on this machine, with no server."""


@bench.command()
@options.primitives_options
@options.output_format
@click.option(
    "--output",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write the JSON document, with raw samples, to this file.",
)
@click.option("--no-samples", is_flag=True, help="Leave raw samples out of the JSON.")
def primitives(output_format: str, output: Path | None, no_samples: bool, **given: Any) -> int:
    """Time key generation, encapsulation and signing.

    Exits 1 if a row failed, 2 on bad input, and 130 after Ctrl-C, which still prints the
    repetitions that had finished.
    """
    from pqlab import tables
    from pqlab.local_run import check_implementations, run_here
    from pqlab_core.errors import InputError

    spec = options.primitives_spec(**given)
    check_implementations(spec)
    if output and not output.parent.is_dir():
        raise InputError(f"--output: there is no folder {output.parent}")
    document, interrupted = run_here(spec)
    if no_samples:
        for row in document.measurements:
            row.samples = None
    if output_format == "json":
        click.echo(document.model_dump_json())
    else:
        tables.print_results(document)
    if output:
        output.write_text(document.model_dump_json() + "\n", encoding="utf-8")
    if interrupted:
        raise click.Abort
    return int(any(row.status == "failed" for row in document.measurements))
