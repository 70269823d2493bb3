from pathlib import Path

import click

from pqlab import options
from pqlab_core.errors import InputError, quoted, unknown_name


@click.command("add-library")
@click.argument("name")
@click.option("--liboqs", type=options.FILE, help="A shared liboqs, 0.13 or later.")
@click.option("--openssl", type=options.FILE, help="A shared libcrypto, 3.0 or later.")
def add_library(name: str, liboqs: Path | None, openssl: Path | None) -> None:
    """Register another liboqs or OpenSSL build as the implementation NAME."""
    from pydantic import ValidationError

    from pqlab_workers.libraries.probe import Prober, survey_library
    from pqlab_workers.settings import OperatorSettings, load_settings, save_library, settings_path

    if bool(liboqs) == bool(openssl):
        raise InputError("give either --liboqs or --openssl")
    entry = {"kind": "liboqs" if liboqs else "openssl", "path": liboqs or openssl}
    try:
        trial = OperatorSettings.model_validate(
            dict(load_settings()) | {"libraries": {name: entry}}
        )
    except ValidationError:
        raise InputError(
            f"the name {quoted(name)} must be up to 40 lower-case letters, digits, dots and dashes"
        ) from None
    with Prober(trial) as prober:
        found = survey_library(prober, prober.libraries[name])
    if found.error:
        raise InputError(f"{entry['path']}: {found.error}")
    save_library(name, trial.libraries[name])
    click.echo(
        f"{name} is {found.version}, with {len(found.algorithms)} algorithms. "
        f"Saved in {settings_path()}; restart a running agent to offer it."
    )


@click.command("remove-library")
@click.argument("name")
def remove_library(name: str) -> None:
    """Forget a registered library. Its measurements stay."""
    from pqlab_workers.settings import load_settings, save_library

    if name not in (registered := load_settings().libraries):
        raise unknown_name("registered library", name, registered)
    save_library(name, None)
