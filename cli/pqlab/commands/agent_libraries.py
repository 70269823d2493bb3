from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from pqlab import options
from pqlab_core.errors import InputError, quoted, unknown_name

if TYPE_CHECKING:
    from pqlab_workers.settings import OperatorSettings


@click.command("add-library")
@click.argument("name")
@click.option("--liboqs", type=options.FILE, help="A shared liboqs, 0.13 or later.")
@click.option("--openssl", type=options.FILE, help="A shared libcrypto, 3.0 or later.")
@click.option(
    "--source",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of C and assembly files with an api.h in the NIST API.",
)
@click.option(
    "--cflags",
    envvar="CFLAGS",
    default="",
    metavar="FLAGS",
    help="For compiling and linking it.  [default: $CFLAGS; with no -O, after -O3 -march=native]",
)
@click.option("--cc", envvar="CC", default="cc", help="The compiler.  [default: $CC, or cc]")
@click.option("--exclude", metavar="GLOB", multiple=True, help="Files or folders to leave out.")
@click.option("--algorithm", metavar="NAME", help="Its name, in place of CRYPTO_ALGNAME.")
def add_library(
    name: str, liboqs: Path | None, openssl: Path | None, source: Path | None, **recipe: Any
) -> None:
    """Register your own code, or another liboqs or OpenSSL.

    It is measured as the implementation NAME. Adding a NAME again replaces it.
    """
    from pydantic import ValidationError

    from pqlab_workers.libraries.registry import libraries
    from pqlab_workers.settings import OperatorSettings, load_settings, settings_path

    paths = {"liboqs": liboqs, "openssl": openssl, "source": source}
    entries = [{"kind": kind, "path": path} for kind, path in paths.items() if path]
    if len(entries) != 1:
        raise InputError("give one of --source, --liboqs and --openssl")
    origin = click.get_current_context().get_parameter_source
    typed = [each for each in recipe if origin(each) == ParameterSource.COMMANDLINE]
    if typed and not source:
        raise InputError(f"--{typed[0]} is for --source")
    settings = load_settings()
    try:
        trial = OperatorSettings.model_validate(dict(settings) | {"libraries": {name: entries[0]}})
    except ValidationError:
        raise InputError(
            f"the name {quoted(name)} must be up to 40 lower-case letters, digits, dots and dashes"
        ) from None
    libraries(trial)  # Refuses a built-in name before anything is compiled.
    if source:
        _add_source(name, settings, {"folder": source, **recipe})
    else:
        _add_shared_library(name, trial)
    click.echo(f"Saved in {settings_path()}.")


def _add_source(name: str, settings: "OperatorSettings", recipe: dict[str, Any]) -> None:
    from pqlab.own_code import described, source_build
    from pqlab_workers.libraries.source_build import Recipe
    from pqlab_workers.own_code.builds import build_source, builds_folder
    from pqlab_workers.settings import RegisteredLibrary, save_library

    earlier = source_build(name, settings)
    path, build = build_source(Recipe(**recipe), settings, builds_folder(name))
    save_library(name, RegisteredLibrary(kind="source", path=path))
    click.echo("\n".join(described(name, build)))
    if earlier and earlier.flags != build.flags:
        click.echo(f"The build that it replaces had other flags: {earlier.flags}")
    if build.finding.fault:
        click.echo(
            f"It fails pqlab's checks, and so will its rows: {build.finding.fault}", err=True
        )


def _add_shared_library(name: str, trial: "OperatorSettings") -> None:
    from pqlab_workers.libraries.probe import Prober, survey_library
    from pqlab_workers.settings import save_library

    with Prober(trial) as prober:
        found = survey_library(prober, prober.libraries[name])
    if found.error:
        raise InputError(f"{trial.libraries[name].path}: {found.error}")
    save_library(name, trial.libraries[name])
    own = len(found.own_algorithms)
    outside = f", {own} of them outside the catalog" if own else ""
    click.echo(f"{name} is {found.version}, with {len(found.algorithms)} algorithms{outside}.")


@click.command("remove-library")
@click.argument("name")
def remove_library(name: str) -> None:
    """Forget a registered library. Its measurements stay."""
    from pqlab_workers.own_code.builds import remove_builds
    from pqlab_workers.settings import load_settings, save_library

    if name not in (registered := load_settings().libraries):
        raise unknown_name("registered library", name, registered)
    save_library(name, None)
    remove_builds(name)
