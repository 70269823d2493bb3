from pathlib import Path
from typing import Any

import click

from pqlab import options
from pqlab.terminal import print_json
from pqlab.workloads import WORKLOADS
from pqlab.workloads.scan import SCAN
from pqlab.workloads.workload import Workload

_EXIT_CODES = """The exit code is 1 if a measurement failed, 2 on bad input, and 130 after Ctrl-C,
which still prints the results so far."""


@click.group()
def bench() -> None:
    """Measure on this machine, with no server."""


def _add_command(workload: Workload) -> None:
    @bench.command(
        workload.name,
        params=list(workload.options),
        help=workload.help,
        short_help=workload.summary,
        epilog=_EXIT_CODES,
    )
    @options.output_format
    @click.option(
        "--output",
        type=click.Path(dir_okay=False, writable=True, path_type=Path),
        help="Also write the JSON document, with raw samples, to this file.",
    )
    @click.option("--no-samples", is_flag=True, help="Leave raw samples out of the JSON.")
    def command(output_format: str, output: Path | None, no_samples: bool, **given: Any) -> int:
        from pqlab.local_run import run_here
        from pqlab.result_output import saving_result
        from pqlab_workers.libraries.probe import own_algorithms
        from pqlab_workers.settings import load_settings

        spec = workload.spec(given, offered=lambda: own_algorithms(load_settings()))
        settings = workload.prepare_here(spec, load_settings(), given)
        options.check_output(output)
        document, interrupted = run_here(spec, settings)
        if no_samples:
            for row in document.measurements:
                row.samples = None
        with saving_result(document, output, output_format):
            if output_format == "json":
                print_json(document)
            else:
                workload.print_results(document)
        if interrupted:
            raise click.Abort
        return int(any(row.status == "failed" for row in document.measurements))


for each in WORKLOADS:
    if each is not SCAN:
        _add_command(each)
