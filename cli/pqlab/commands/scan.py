from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pqlab import options
from pqlab.terminal import print_json
from pqlab.workloads.scan import SCAN
from pqlab_core.errors import InputError

if TYPE_CHECKING:
    from pqlab_core.workloads import ResultDocument

_EXIT_CODES = """The exit code is 1 if an endpoint could not be scanned, and 2 on bad input. After
Ctrl-C it is 130, and the endpoints that had finished are still reported."""


@click.command(params=list(SCAN.options), help=SCAN.help, epilog=_EXIT_CODES)
@options.output_format
@click.option(
    "--output",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Write the result as JSON, which `pqlab readiness` reads. If the file holds an earlier "
    "scan, print what has changed.",
)
def scan(output_format: str, output: Path | None, **given: Any) -> int:
    from pqlab.local_run import run_here
    from pqlab.result_output import saving_result
    from pqlab.tables.scan import print_changes, print_results
    from pqlab_workers.settings import load_settings

    spec = SCAN.spec(given)
    options.check_output(output)
    if output and output.resolve() in {Path(each).resolve() for each in given["targets"]}:
        raise InputError(f"{output} is the list of targets too; writing there would lose it")
    earlier = _earlier_scan(output)
    document, interrupted = run_here(spec, SCAN.prepare_here(spec, load_settings(), given))
    with saving_result(document, output, output_format):
        if output_format == "json":
            print_json(document)
        else:
            print_results(document)
            if earlier:
                print_changes(earlier, document)
    if interrupted:
        raise click.Abort
    return int(any(row.status == "failed" for row in document.measurements))


def _earlier_scan(path: Path | None) -> "ResultDocument | None":
    from pqlab_core.workloads import ResultDocument

    if path is None or not path.is_file():
        return None
    try:
        found = ResultDocument.model_validate_json(path.read_bytes())
    except ValueError:
        return None
    return found if found.spec.workload == SCAN.name else None
