"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from pqlab_core.errors import InputError, explain_problem

if TYPE_CHECKING:
    from pqlab_core.primitives.spec import PrimitivesSpec

Command = TypeVar("Command", bound=Callable[..., Any])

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


def primitives_options(command: Command) -> Command:
    """Their values go to `primitives_spec`."""
    for option in (
        click.option("--seed", type=int, help="Sets the order in which contenders alternate."),
        click.option("--max-seconds", type=float, help="The time cap, without --iterations."),
        click.option("--iterations", type=int, help="Samples per row.  [default: until precise]"),
        click.option(
            "--impl", metavar="I,J", multiple=True, help="Implementations to run each on."
        ),
        click.option("--suite", help="quick, standard, vector, bindings or hybrids."),
        click.option("--algorithms", metavar="A,B", multiple=True, help="See `pqlab algorithms`."),
    ):
        command = option(command)
    return command


def primitives_spec(
    algorithms: tuple[str, ...],
    suite: str | None,
    impl: tuple[str, ...],
    iterations: int | None,
    max_seconds: float | None,
    seed: int | None,
) -> "PrimitivesSpec":
    from pydantic import ValidationError

    from pqlab_core.primitives.spec import PrimitivesSpec
    from pqlab_core.primitives.suites import find_suite

    if bool(algorithms) == bool(suite):
        raise InputError("give either --algorithms or --suite")
    fields = find_suite(suite).spec.model_dump() if suite else {"algorithms": names(algorithms)}
    if impl:
        fields["implementations"] = names(impl)
    if iterations is not None or max_seconds is not None:
        fields |= {"iterations": iterations, "max_seconds": max_seconds}
    try:
        return PrimitivesSpec.model_validate(fields | {"seed": seed})
    except ValidationError as error:
        raise InputError(explain_problem(error.errors()[0])[1]) from None


def names(values: tuple[str, ...]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",") if name.strip()]
