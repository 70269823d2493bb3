import json

import click

from pqlab import options


@click.command()
@options.output_format
def doctor(output_format: str) -> int:
    """Say what this machine can measure, and how to fix the rest.

    Exits 1 if it can measure nothing.
    """
    from pqlab_workers.capabilities import capabilities
    from pqlab_workers.libraries.probe import survey
    from pqlab_workers.libraries.summary import library_capabilities
    from pqlab_workers.machine.facts import host_facts
    from pqlab_workers.settings import load_settings

    settings, host = load_settings(), host_facts()
    implementations = survey(settings)
    found = [*library_capabilities(implementations), *capabilities(settings)]
    if output_format == "json":
        listed = [each.model_dump() for each in found]
        click.echo(json.dumps({"host": host.model_dump(), "capabilities": listed}))
    else:
        cpu = f"{host.cpu} ({host.architecture}), {host.logical_cores} logical cores"
        click.echo(", ".join(filter(None, (host.board, cpu, host.os))) + "\n")
        for each in found:
            click.echo(f"{'yes' if each.available else 'NO ':4} {each.title}: {each.detail}")
            if each.remedy and not each.available:
                click.echo(f"     Fix: {each.remedy}")
    return int(not any(each.algorithms for each in implementations))
