"""Options that several commands share."""

from pathlib import Path

import click

output_format = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "json"]),
    default="table",
    help="json prints one document on standard output.",
)


def _default_data_dir() -> Path:
    import platformdirs

    return platformdirs.user_data_path("pqlab")


data_dir = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="PQLAB_DATA_DIR",
    default=_default_data_dir,
    help="Where the archive is kept.  [default: your user data folder]",
)


def names(values: tuple[str, ...]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",") if name.strip()]
