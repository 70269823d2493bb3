import sys
from pathlib import Path
from typing import BinaryIO

import click
from click.core import ParameterSource

from pqlab import options


@click.command("import", epilog="The API token for a server comes from PQLAB_TOKEN.")
@click.argument("file", type=click.File("rb"))
@click.option("--dry-run", is_flag=True, help="Print what the file holds, and store nothing.")
@click.option(
    "--machine",
    help="The machine that the results are from.  "
    "[default: the host name in the file, or else the file's name]",
)
@click.option("--title", help="The title of the run.  [default: the file's name]")
@options.address(
    "--server",
    "PQLAB_SERVER",
    metavar="URL",
    help="Send the file to this server instead of storing it in --data-dir.",
)
@options.ca_file
@options.data_dir
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "json"]),
    help="Print a table or JSON.  [default: table, but json for a --dry-run that is redirected]",
)
def import_file(
    file: BinaryIO,
    dry_run: bool,
    machine: str | None,
    title: str | None,
    server: str | None,
    ca_file: Path | None,
    data_dir: Path,
    output_format: str | None,
) -> None:
    """Add results from a file to the archive.

    It reads pqlab's own documents, the output of liboqs's speed_kem and speed_sig, of
    `openssl speed` and of `bssl speed`, PQC-LEO's CSVs, and a CSV of your own with the columns
    Algorithm, Operation, Time and Unit.
    """
    from pqlab import importing
    from pqlab_core.errors import InputError
    from pqlab_core.imports.detect import read
    from pqlab_core.provenance import MAX_FILE_BYTES

    given = click.get_current_context().get_parameter_source
    if given("data_dir") == ParameterSource.COMMANDLINE:
        if given("server") == ParameterSource.COMMANDLINE:
            raise InputError("give --server or --data-dir, not both")
        server = None
    data = file.read(MAX_FILE_BYTES + 1)
    reading = read(Path(file.name).name, data)
    importing.print_notes(reading)
    if dry_run:
        importing.print_rows(reading, output_format or ("table" if sys.stdout.isatty() else "json"))
        return
    request = importing.request_for(reading, machine, title)
    if server:
        stored = importing.send(server, options.read_ca(ca_file), data, request)
    else:
        stored = importing.store_here(data_dir, reading, request)
    importing.print_receipt(stored, server or str(data_dir), output_format)
