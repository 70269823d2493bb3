from pathlib import Path
from typing import Any

import click

from pqlab import options
from pqlab.workloads import WORKLOADS
from pqlab.workloads.workload import Workload
from pqlab_core.errors import InputError

_EPILOG = """Put your API token in PQLAB_TOKEN, unless the server is your own and has no accounts.
With --wait, the exit code is 1 if a job or a row failed or the run was cancelled. It is 124 after
--timeout, and the run then continues."""


class _PrimitivesByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0].startswith("-") and args[0] not in ctx.help_option_names:
            named = next((each for each in args if each in self.commands), None)
            others = [each for each in args if each != named]
            args = [named or "primitives", *others]
        return super().parse_args(ctx, args)


@click.group(cls=_PrimitivesByDefault)
def submit() -> None:
    """Submit a run to a server's agents.

    If you name no workload, it is `primitives`.
    """


def _add_command(workload: Workload) -> None:
    @submit.command(
        workload.name,
        params=list(workload.options),
        help=workload.help,
        short_help=workload.summary,
        epilog=_EPILOG,
    )
    @options.server
    @options.ca_file
    @options.agents
    @options.labels
    @click.option(
        "--server-agent", metavar="NAME", help="For handshakes, the agent that acts as the server."
    )
    @click.option("--title", help="The title of the run.")
    @click.option("--wait", is_flag=True, help="Wait for the run, and print its results.")
    @options.timeout
    @options.output_format
    def command(
        server: str,
        ca_file: Path | None,
        agents: tuple[str, ...],
        labels: tuple[str, ...],
        server_agent: str | None,
        title: str | None,
        wait: bool,
        timeout: float | None,
        output_format: str,
        **given: Any,
    ) -> int:
        from pqlab.remote_run import RemoteRun, own_algorithms_on

        for name, reason in workload.only_here.items():
            if given[name]:
                raise InputError(f"--{name.replace('_', '-')} is for `pqlab bench`: {reason}")
        ca = options.read_ca(ca_file)
        spec = workload.spec(given, server_agent is not None, lambda: own_algorithms_on(server, ca))
        request = {
            "spec": spec.model_dump(mode="json"),
            "agents": options.names(agents),
            "labels": options.names(labels),
            "server_agent": server_agent,
            "title": title,
        }
        run = RemoteRun(server, ca, request)
        if not wait:
            run.print_receipt(output_format)
            return 0
        return run.wait_and_print(workload, output_format, timeout)


for each in WORKLOADS:
    _add_command(each)
