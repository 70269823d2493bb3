from typing import TYPE_CHECKING, Any

from click import Option

from pqlab.options import names
from pqlab.workloads.workload import Workload, check_implementations
from pqlab_core.errors import InputError

if TYPE_CHECKING:
    from pqlab_core.workloads import ResultDocument


def _spec_fields(
    algorithms: tuple[str, ...],
    suite: str | None,
    impl: tuple[str, ...],
    iterations: int | None,
    max_seconds: float | None,
    seed: int | None,
) -> dict[str, Any]:
    from pqlab_core.primitives.suites import find_suite

    if bool(algorithms) == bool(suite):
        raise InputError("give either --algorithms or --suite")
    fields = find_suite(suite).spec.model_dump() if suite else {"algorithms": names(algorithms)}
    if impl:
        fields["implementations"] = names(impl)
    if iterations is not None or max_seconds is not None:
        fields |= {"iterations": iterations, "max_seconds": max_seconds}
    return fields | {"seed": seed}


def _print_results(document: "ResultDocument") -> None:
    from pqlab.tables.primitives import print_results

    print_results(document)


PRIMITIVES = Workload(
    name="primitives",
    help="Time key generation, key exchange and signatures.\n\nGive --algorithms or --suite.",
    options=[
        Option(
            ["--algorithms"],
            metavar="A,B",
            multiple=True,
            help="The algorithms to time. `pqlab algorithms` lists them.",
        ),
        Option(["--suite"], help="A ready-made set: quick, standard, vector, bindings or hybrids."),
        Option(
            ["--impl"], metavar="I,J", multiple=True, help="The libraries to run each algorithm on."
        ),
        Option(
            ["--iterations"],
            type=int,
            help="Samples of each operation.  [default: until the medians are precise]",
        ),
        Option(
            ["--max-seconds"],
            type=float,
            help="When to stop sampling, unless --iterations is given.",
        ),
        Option(["--seed"], type=int, help="Fixes the order in which the algorithms alternate."),
    ],
    spec_fields=_spec_fields,
    print_results=_print_results,
    prepare_here=check_implementations,
)
