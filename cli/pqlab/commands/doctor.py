import json
from pathlib import Path

import click

from pqlab import options


@click.command()
@options.output_format
@options.data_dir
@options.agent_home
@click.option(
    "--tls-cert",
    type=options.FILE,
    help="Check when this certificate expires.  [default: the one in the data folder]",
)
@click.option(
    "--ca-file",
    type=options.FILE,
    help="Check when this CA expires.  [default: the one in the data folder]",
)
def doctor(
    output_format: str, data_dir: Path, home: Path, tls_cert: Path | None, ca_file: Path | None
) -> int:
    """Show what this machine can measure, and how to add more.

    It also checks the disks and certificates of a server or an agent on this machine.
    The exit code is 1 if nothing can be measured.
    """
    from pqlab.health_checks import health_checks
    from pqlab_workers.capabilities import capabilities
    from pqlab_workers.libraries.capabilities import library_capabilities
    from pqlab_workers.libraries.probe import survey
    from pqlab_workers.machine.facts import host_facts
    from pqlab_workers.settings import load_settings

    health = list(health_checks(data_dir, home, tls_cert, ca_file))
    settings, host = load_settings(), host_facts()
    implementations = survey(settings)
    found = [*library_capabilities(implementations), *capabilities(settings)]
    if output_format == "json":
        report = {
            "host": host.model_dump(),
            "capabilities": [each.model_dump() for each in found],
            "upkeep": [each.model_dump() for each in health],
        }
        click.echo(json.dumps(report))
    else:
        cpu = f"{host.cpu} ({host.architecture}), {host.cores_text}"
        click.echo(", ".join(filter(None, (host.board, cpu, host.os))) + "\n")
        for each in (*found, *health):
            click.echo(f"{'yes' if each.available else 'NO ':4} {each.title}: {each.detail}")
            if each.remedy and not each.available:
                click.echo(f"     Fix: {each.remedy}")
    return int(not any(each.algorithms for each in implementations))
