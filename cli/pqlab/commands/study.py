from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from pqlab import options
from pqlab_core.errors import InputError

_EXIT_CODES = """The exit code is 0 whatever the verdicts are. It is 1 if a measurement failed or
was not saved, 2 on bad input, and 130 after Ctrl-C, which still reports the results so far."""
_SIZES = "tiny only shows that the study runs, quick takes minutes, and full follows the paper."


class _RunByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, *ctx.help_option_names):
            args = ["run", *args]
        return super().parse_args(ctx, args)


@click.group(cls=_RunByDefault)
def study() -> None:
    """Repeat a paper's experiment, and test its claims.

    STUDY is a name from `pqlab study list`, or your own TOML file. `pqlab study STUDY` runs it on
    this machine.
    """


def _seconds(_: click.Context, __: click.Parameter, text: str | None) -> float | None:
    from pqlab_core.units import parse_seconds

    return None if text is None else parse_seconds(text)


def _which_and_how_much(command: Callable[..., Any]) -> Callable[..., Any]:
    sizes = click.Choice(["tiny", "quick", "full"])
    for add in (
        click.option(
            "--budget", metavar="30min", callback=_seconds, help="A limit on the study's time."
        ),
        click.option("--size", type=sizes, default="quick", show_default=True, help=_SIZES),
        click.argument("name", metavar="STUDY"),
    ):
        command = add(command)
    return command


@study.command("list")
@options.output_format
def list_studies(output_format: str) -> None:
    """List the studies that come with pqlab."""
    from pqlab.studies.printing import print_presets

    print_presets(output_format)


@study.command()
@click.argument("name", metavar="STUDY")
def show(name: str) -> None:
    """Check a study and print its file, to start your own from."""
    from pqlab.studies.files import load

    click.echo(load(name)[0].encode(), nl=False)


@study.command(epilog=_EXIT_CODES)
@_which_and_how_much
@click.option("--output", type=options.FOLDER, help="Save every result in this new folder.")
@options.output_format
def run(name: str, size: Any, budget: float | None, output: Path | None, output_format: str) -> int:
    """Run a study on this machine, with no server."""
    from pqlab.studies.files import load
    from pqlab.studies.local import run_study
    from pqlab.studies.printing import print_report

    report, failed, interrupted = run_study(*load(name), size, budget, output)
    print_report(report, output_format)
    if interrupted:
        raise click.Abort
    return int(failed)


@study.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--study", "name", metavar="FILE", help="Test this study file's claims on the saved results."
)
@options.output_format
def report(folder: Path, name: str | None, output_format: str) -> None:
    """Print a saved study's report again, without measuring.

    FOLDER is the one that --output wrote.
    """
    from pqlab.studies.files import load
    from pqlab.studies.printing import print_report
    from pqlab.studies.saved import SavedStudy

    print_report(SavedStudy(folder).report(load(name)[1] if name else None), output_format)


@study.command(
    epilog="""The API token comes from PQLAB_TOKEN. With --wait it exits 1 if a job or a row failed
    or was cancelled, and 124 on --timeout, which leaves the study going."""
)
@_which_and_how_much
@options.server
@options.ca_file
@options.agents
@options.labels
@click.option("--server-agent", metavar="NAME", help="The agent that serves its TLS runs.")
@click.option("--wait", is_flag=True, help="Wait for the study, and print each agent's report.")
@options.timeout
@options.output_format
def submit(name: str, server: str, ca_file: Path | None, output_format: str, **given: Any) -> int:
    """Run a study on a server's agents."""
    from pqlab.studies.files import load
    from pqlab.studies.remote import RemoteStudy

    if given["timeout"] is not None and not given["wait"]:
        raise InputError("--timeout needs --wait")
    request = {
        "definition": load(name)[0],
        "size": given["size"],
        "budget_seconds": given["budget"],
        "agents": options.names(given["agents"]),
        "labels": options.names(given["labels"]),
        "server_agent": given["server_agent"],
    }
    remote = RemoteStudy(server, options.read_ca(ca_file), request)
    if given["wait"]:
        return remote.wait_and_report(output_format, given["timeout"])
    remote.print_receipt(output_format)
    return 0
