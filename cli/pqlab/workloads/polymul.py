import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import Option

from pqlab.options import names, numbers, whole_number
from pqlab.workloads.workload import Workload, list_option
from pqlab_core.errors import InputError, explain_problem
from pqlab_core.polymul import methods as known

if TYPE_CHECKING:
    from pqlab_core.polymul.rules import RuleTable
    from pqlab_core.workloads import ResultDocument

_MAX_RULES_FILE_BYTES = 256 * 2**20


def _spec_fields(
    degrees: tuple[str, ...],
    methods: tuple[str, ...],
    load: tuple[str, ...],
    threads: tuple[str, ...],
    load_cores: tuple[str, ...],
    iterations: int | None,
    repetitions: int,
    rules: Path | None,
    seed: int | None,
) -> dict[str, Any]:
    fields: dict[str, Any] = {"iterations": iterations, "repetitions": repetitions, "seed": seed}
    loads = tuple(each.replace("%", "") for each in load)
    for field, option, given, least, most in (
        ("degrees", "--degrees", degrees, known.MIN_DEGREE, known.MAX_DEGREE),
        ("loads", "--load", loads, 0, known.MAX_LOAD_PERCENT),
        ("threads", "--threads", threads, known.MIN_THREADS, known.MAX_THREADS),
        ("load_cores", "--load-cores", load_cores, 0, known.MAX_CORE),
    ):
        if given:
            fields[field] = numbers(option, given, whole_number, least, most)
    if methods or rules:
        fields["methods"] = names(methods) if methods else list(known.METHODS)
    return fields | {"rules": rules and _read_rules(rules)}


def _read_rules(path: Path) -> "RuleTable":
    """From a table, from the orchestrator's reply that holds one, or fitted on a run's results."""
    from pydantic import ValidationError

    from pqlab_core.polymul.fitting import fit
    from pqlab_core.polymul.row import PolymulRow
    from pqlab_core.polymul.rules import RuleTable
    from pqlab_core.workloads import ResultDocument

    if path.stat().st_size > _MAX_RULES_FILE_BYTES:
        raise InputError(f"--rules: {path} is over the limit of 256 MiB")
    try:
        given = json.loads(path.read_bytes())
        if not isinstance(given, dict) or not given.keys() & {"measurements", "rules", "bands"}:
            raise InputError("it is neither a rule table nor the result of a run")
        if "measurements" not in given:
            return RuleTable.model_validate(given.get("rules", given))
        rows = ResultDocument.model_validate(given).rows_of(PolymulRow)
        if table := fit(rows):
            return table
        raise InputError("it has no time for a sequential multiplication to fit rules on")
    except ValidationError as error:
        problem = explain_problem(error.errors()[0])[1]
    except InputError as error:
        problem = str(error)
    except (ValueError, RecursionError) as error:
        problem = f"it is not JSON ({error})"
    raise InputError(f"--rules: {path}: {problem}")


def _print_results(document: "ResultDocument") -> None:
    from pqlab.tables.polymul import print_results

    print_results(document)


POLYMUL = Workload(
    name="polymul",
    help="Time polynomial multiplication under background load.\n\nThe rings are those of NTRU.",
    options=[
        list_option(
            "--degrees",
            "N,M",
            f"The polynomials' degrees, up to {known.MAX_DEGREE}.  "
            f"[default: {','.join(map(str, known.DEFAULT_DEGREES))}]",
        ),
        list_option(
            "--methods",
            "A,B",
            "Any of schoolbook, karatsuba, toom3 and toom4, each also with the suffix -parallel, "
            "and ntt and auto.  [default: all but auto]",
        ),
        list_option(
            "--load", "P,Q", "The background load on each loaded core, in percent.  [default: 0]"
        ),
        list_option(
            "--threads",
            "T,U",
            "The numbers of threads for the parallel methods.  "
            f"[default: every core, up to {known.MAX_THREADS}]",
        ),
        list_option("--load-cores", "C,D", "The cores to put under load.  [default: all but one]"),
        Option(
            ["--iterations"],
            type=int,
            help="Samples of each method.  [default: as many as fit in a fixed time]",
        ),
        Option(
            ["--repetitions"],
            default=known.DEFAULT_REPETITIONS,
            show_default=True,
            help="How often to repeat each measurement, each time in a fresh process.",
        ),
        Option(
            ["--rules"],
            type=click.Path(exists=True, dir_okay=False, path_type=Path),
            help="For auto: a rule table, or an earlier run's JSON to fit one on.",
        ),
        Option(["--seed"], type=int, help="Sets the order in which methods alternate."),
    ],
    spec_fields=_spec_fields,
    print_results=_print_results,
)
