from pathlib import Path

import click

from pqlab import options


@click.group()
def archive() -> None:
    """The stored results as a whole."""


@archive.command()
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, resolve_path=True, path_type=Path),
    help="An embedded data folder, or a backup file.  [default: --data-dir]",
)
@click.option("--to", "target", metavar="URL", help="[default: PQLAB_DATABASE_URL]")
@options.data_dir
def move(source: Path | None, target: str | None, data_dir: Path) -> None:
    """Copy an embedded archive, whole, into an empty PostgreSQL database."""
    from pqlab.moving import move_archive
    from pqlab_backend.settings import Settings

    click.echo(
        move_archive(source or data_dir, target or Settings.from_environment(data_dir).database_url)
    )
