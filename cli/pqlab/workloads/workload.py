from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from pqlab_core.catalog.own import OwnAlgorithm
    from pqlab_core.primitives.spec import PrimitivesSpec
    from pqlab_core.tls.spec import TlsSpec
    from pqlab_core.workloads import ResultDocument, Spec
    from pqlab_workers.settings import OperatorSettings


def list_option(flag: str, metavar: str, text: str) -> click.Option:
    return click.Option([flag], metavar=metavar, multiple=True, help=text)


def check_implementations(
    spec: "PrimitivesSpec | TlsSpec", settings: "OperatorSettings", _given: dict[str, Any]
) -> "OperatorSettings":
    from pqlab.own_code import warn_of_edits
    from pqlab_core.errors import unknown_name
    from pqlab_workers.libraries.registry import libraries

    known = libraries(settings)
    for name in spec.implementations:
        if name not in known:
            raise unknown_name("implementation", name, known)
    warn_of_edits(spec, settings)
    return settings


def trusting_the_user(settings: "OperatorSettings") -> "OperatorSettings":
    from pqlab_workers.settings import CommandLineSettings

    return settings.model_copy(update={"tls": CommandLineSettings(**dict(settings.tls))})


@dataclass(frozen=True)
class Workload:
    """Its functions import what they need when called, to keep `--help` quick."""

    name: str
    help: str
    options: Sequence[click.Parameter]
    # From the options' values to the spec's fields.
    spec_fields: Callable[..., dict[str, Any]]
    print_results: Callable[["ResultDocument"], None]
    # For `bench` alone: checks the spec against this machine, and gives the settings to run with.
    prepare_here: Callable[[Any, "OperatorSettings", dict[str, Any]], "OperatorSettings"] = (
        lambda _spec, settings, _given: settings
    )
    # The options that `submit` refuses, each with the reason.
    only_here: dict[str, str] = field(default_factory=dict)
    # What `submit --server-agent` sets in the spec.
    two_agent_fields: dict[str, Any] = field(default_factory=dict)

    @property
    def summary(self) -> str:
        """For the list of commands, where Click would cut it short."""
        return self.help.partition("\n")[0]

    def spec(
        self,
        given: dict[str, Any],
        two_agents: bool = False,
        offered: "Callable[[], list[OwnAlgorithm]]" = list,
    ) -> "Spec":
        """`offered` gives the algorithms outside the catalog that it may name."""
        from pydantic import TypeAdapter, ValidationError

        from pqlab_core.errors import InputError, explain_problem
        from pqlab_core.own_algorithms import with_own_algorithms
        from pqlab_core.workloads import Spec

        fields = self.spec_fields(**given) | {"workload": self.name}
        if two_agents:
            fields |= self.two_agent_fields
        try:
            return TypeAdapter[Spec](Spec).validate_python(with_own_algorithms(fields, offered))
        except ValidationError as error:
            raise InputError(explain_problem(error.errors()[0])[1]) from None
