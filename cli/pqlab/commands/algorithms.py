import json

import click

from pqlab import options


@click.command()
@click.option("--all", "everything", is_flag=True, help="Also those that no library here offers.")
@options.output_format
def algorithms(everything: bool, output_format: str) -> None:
    """List the algorithms, and the libraries here that offer each."""
    from pqlab.tables import print_table
    from pqlab_core.catalog import ALGORITHMS, known_facts
    from pqlab_workers.libraries.probe import survey
    from pqlab_workers.settings import load_settings

    found = survey(load_settings())
    known = ALGORITHMS | {own.name: own.algorithm for each in found for own in each.own_algorithms}
    offers = {
        name: {each.name: each.algorithms[name] for each in found if name in each.algorithms}
        for name in known
    }
    shown = [each for each in known.values() if everything or offers[each.name]]
    if output_format == "json":
        listed = [known_facts(each) | {"implementations": offers[each.name]} for each in shown]
        libraries = [each.model_dump(exclude={"algorithms", "own_algorithms"}) for each in found]
        click.echo(json.dumps({"algorithms": listed, "implementations": libraries}))
        return
    rows = [
        [
            each.name,
            str(each.security_category or "–"),
            "draft" if each.draft else known_facts(each)["standard_status"] or "–",
            ", ".join(offers[each.name]) or "–",
        ]
        for each in shown
    ]
    print_table(("Algorithm", "Category", "Status", "Implementations"), (), rows)
    click.echo()
    for implementation in found:
        click.echo(f"{implementation.name}: {implementation.error or implementation.version}")
